"""Spots records whose excerpt would give away a person's account name."""

import re

_HOME = re.compile(rb"[/\\](?:home|Users|root)[/\\]")
_WEB_ADDRESS = re.compile(rb"https?://[^\s\"'\\,]+")


def holds_home_path(record: bytes) -> bool:
    return bool(_HOME.search(record) and _HOME.search(_WEB_ADDRESS.sub(b"", record)))
