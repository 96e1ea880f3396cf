"""How a run is cited. A citation names the log size in place of an access date: `asOf` gives that state again."""

from dataclasses import dataclass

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
_URL = str.maketrans({character: f"%{ord(character):02X}" for character in "{}\\ \n"})


@dataclass(frozen=True)
class Cited:
    digest: str
    title: str
    source: str | None
    observed_on: str  # YYYY-MM-DD
    result: str | None
    url: str | None
    log_size: int

    @property
    def key(self) -> str:
        return f"run-{self.digest[7:19]}"

    @property
    def note(self) -> str:
        parts = (self.result, f"observed {self.observed_on}", self.digest, f"as of log size {self.log_size}")
        return ", ".join(filter(None, parts))


def as_text(run: Cited) -> str:
    return " ".join(". ".join(filter(None, (run.source, run.title, run.note, run.url))).split())


def as_bibtex(run: Cited) -> str:
    entries = {
        "author": run.source and f"{{{_latex(run.source)}}}",
        "title": f"{{{_latex(run.title)}}}",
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
        "title": run.title,
        "author": run.source and [{"literal": run.source}],
        "issued": {"date-parts": [[int(part) for part in run.observed_on.split("-")]]},
        "note": run.note,
        "URL": run.url,
    }
    return orjson.dumps([{name: value for name, value in item.items() if value}]).decode()


def _latex(text: str) -> str:
    return " ".join(text.split()).translate(_LATEX)
