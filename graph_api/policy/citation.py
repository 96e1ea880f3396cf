"""How a run is cited. A citation names the log size in place of an access date: `asOf` gives that state again."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import orjson

_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_"}
    | {
        "\\": r"\textbackslash{}",
        "{": r"\textbraceleft{}",  # BibTeX counts `\{` as a brace
        "}": r"\textbraceright{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
    }
)
_COMMIT = re.compile("/[0-9a-f]{40}(?:/|$)")
_LINE = re.compile("#L[0-9]+$")
_URL = str.maketrans({character: f"%{ord(character):02X}" for character in "{}\\ \n"})


@dataclass(frozen=True)
class Cited:
    digest: str
    title: str
    source: str | None
    sender: str | None  # unless the operator imported it too
    observed_on: str  # YYYY-MM-DD
    result: str | None
    url: str | None
    log: str
    log_index: int
    log_size: int
    retracted: bool
    superseded_by: str | None

    @property
    def key(self) -> str:
        return f"run-{self.digest[7:19]}"

    @property
    def author(self) -> str | None:
        return self.source or self.sender

    @property
    def note(self) -> str:
        parts = (
            self.result,
            f"observed {self.observed_on}",
            self.sender and f"sent by {self.sender}",
            self.digest,
            f"entry {self.log_index} of log {self.log}",
            f"as of log size {self.log_size}",
            "retracted" if self.retracted else None,
            self.superseded_by and f"superseded by {self.superseded_by}",
        )
        return ", ".join(filter(None, parts))

    @property
    def marked_title(self) -> str:
        """Many styles of bibliography drop the note."""
        return ("[RETRACTED] " if self.retracted else "[SUPERSEDED] " if self.superseded_by else "") + self.title


def closest_link(urls: Sequence[str], permalinks: Sequence[str]) -> str | None:
    """The record's own line at a commit, else the run's permalink, a page at a commit, or any page."""
    urls, permalinks = sorted(urls), sorted(permalinks)  # whatever order the files came in
    pinned = [url for url in urls if _COMMIT.search(url)]
    return next(chain((url for url in pinned if _LINE.search(url)), permalinks, pinned, urls), None)


def as_text(run: Cited) -> str:
    return " ".join(". ".join(filter(None, (run.author, run.marked_title, run.note, run.url))).split())


def as_bibtex(run: Cited) -> str:
    entries = {
        "author": run.author and f"{{{_latex(run.author)}}}",
        "title": f"{{{_latex(run.marked_title)}}}",
        "year": run.observed_on[:4],
        "note": _latex(run.note),
        "url": run.url and run.url.translate(_URL),
    }
    lines = "".join(f",\n  {name} = {{{value}}}" for name, value in entries.items() if value)
    return f"@misc{{{run.key}{lines}\n}}"


def as_csl_json(run: Cited) -> str:
    item = {
        "id": run.key,
        "type": "dataset",
        "title": run.marked_title,
        "author": run.author and [{"literal": run.author}],
        "issued": {"date-parts": [[int(part) for part in run.observed_on.split("-")]]},
        "note": run.note,
        "URL": run.url,
    }
    return orjson.dumps([{name: value for name, value in item.items() if value}]).decode()


def _latex(text: str) -> str:
    return " ".join(text.split()).translate(_LATEX)
