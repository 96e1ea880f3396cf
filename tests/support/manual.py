"""Reads the README and the docs: their examples, commands, links and tables."""

import re
import shlex
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8")
    for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
}

_FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
_COMMAND = re.compile(r"""(?<![\w/-])graph-api ((?:'[^']*'|"[^"]*"|\\\n|[^\n#<>|;&)])+)""")


def fences(page, *languages):
    return [text for language, text in _FENCE.findall(PAGES[page]) if language in languages]


def shell_fences(page):
    return fences(page, "sh", "bash", "shell", "console")


def openssl_recipe():
    return "".join(text for text in shell_fences("docs/byte-formats.md") if text.startswith("openssl "))


def prose(text):
    return _FENCE.sub("", text)


def quoted(text):
    return re.findall(r"`([^`]+)`", prose(text))


def commands(script):
    """The arguments of each `graph-api` command."""
    return [shlex.split(arguments.replace("\\\n", " ")) for arguments in _COMMAND.findall(script)]


def relative_links(text):
    return [link for link in re.findall(r"\]\(([^)\s]+)\)", prose(text)) if "://" not in link]


def anchors(text):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.+)", prose(text), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def rows(page, first_column):
    """The rows of the tables whose first column has this heading: by that cell, what the row has in backticks."""
    tables = re.findall(rf"^\| {first_column} \|.*\n\|-.*\n((?:\|.*\n)+)", PAGES[page], re.MULTILINE)
    lines = "".join(tables).splitlines()
    return {name: set(quoted(line)) for line in lines for name in quoted(line.split("|")[1])}
