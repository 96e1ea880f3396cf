"""Keeps users' text from acting on the terminal."""

import json
import re

import click

_CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Control and direction characters as `\\uXXXX`, which JSON reads back as they were. Line feeds stay."""
    return _CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def one_line(text: str) -> str:
    """For text that must not pass for a line of ours."""
    return printable(text).replace("\n", "\\n")


def echo_json(document: object) -> None:
    click.echo(printable(json.dumps(document, indent=2, ensure_ascii=False)))
