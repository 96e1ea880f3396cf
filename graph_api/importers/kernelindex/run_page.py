"""A run page of kernelindex.com saved as text: a run record, with the site's own words before and after it.

Those words are kept only as claims. Its rank and shortened comparison key are the site's at the time, never ours.
"""

import re
from collections.abc import Iterator
from datetime import date

from graph_api.errors import ExpectedError
from graph_api.importers.files import UpstreamFile
from graph_api.importers.importer import FileImporter, refusal
from graph_api.importers.kernelindex.documents import starts_as_data
from graph_api.importers.kernelindex.records import KERNELINDEX, RunRecord, RunRecords, native, origin_of
from graph_api.importers.links import run_url
from graph_api.importers.options import ImportOptions
from graph_api.importers.outcomes import Outcome
from graph_api.importers.syntax.json_nodes import JsonNode, JsonScanner
from graph_api.importers.syntax.nodes import decoded
from graph_api.ledger.facts import SourceFact

MAX_PAGE_BYTES = 4 * 2**20
_MAX_CLAIM_LENGTH = 500

_RECORD_START = re.compile(rb'\{(?:\s|\xc2\xa0)*"(?:run|protocol|environment)"\s*:\s*\{')
_INDENT = re.compile(rb"^(?: |\xc2\xa0)+", re.MULTILINE)
_LABELS = ("implementation", "project", "revision", "workload", "comparison key", "source", "external id")
_CLAIMED = ("implementation", "project", "revision", "workload", "comparison key", "source")
_RANK = re.compile(r"Rank ([0-9]{1,9}) in its comparison group\b")
_FOOTER = re.compile(r"Published (\d{4}-\d\d-\d\d) · ([^\n]{1,1000}?)\s*(?:All results for ([^\n→]{1,500})|$)", re.M)


def _recognises(file: UpstreamFile, head: bytes) -> bool:
    record = _RECORD_START.search(head)
    if record is None or b"kernelindex.dev" not in head:
        return False
    return not starts_as_data(head) or bool(re.search(rb"^[ \t]*+Canonical manifest", head[: record.start()], re.M))


def _read(file: UpstreamFile, options: ImportOptions) -> Iterator[Outcome]:
    data = file.content(MAX_PAGE_BYTES)
    decoded(data)
    # Browsers copy indentation as no-break spaces. Blanking them byte for byte keeps every span right.
    data = _INDENT.sub(lambda indent: b" " * len(indent[0]), data)
    scanner, records = JsonScanner(data), RunRecords()
    end = 0
    found = _RECORD_START.search(data)
    while found:  # pages may have been pasted one after another
        node = scanner.node_at(found.start())
        before, end = data[end : node.start], node.span[1]
        found = _RECORD_START.search(data, end)
        after = data[end : found.start() if found else None]
        try:
            record = records.parse(node.value())
        except ExpectedError as error:
            yield refusal(file, f"line {node.line}", error)
        else:
            above = _lines(before)
            said = _identity(above, record.run.metadata.get("title", "")) | _rank(above) | _footer(_lines(after))
            yield from _facts(file, node, records, record, said)


def _facts(
    file: UpstreamFile, node: JsonNode, records: RunRecords, record: RunRecord, said: dict[str, str]
) -> Iterator[Outcome]:
    claims = {key: text for key, text in said.items() if text and text != "unknown" and len(text) <= _MAX_CLAIM_LENGTH}
    source_name, published = claims.pop("source", None), claims.pop("published", None)
    source = native(record.run, "source")
    yield KERNELINDEX
    if source:
        yield SourceFact(source, name=source_name, license=claims.get("license"))
    origin = origin_of(
        file,
        node,
        source=source,
        external_id=native(record.run, "externalId"),
        url=run_url(record.run, record.protocol, None, None),
        published_at=published,
        claims=claims or None,
    )
    yield from records.facts(record, origin)


def _lines(data: bytes) -> list[str]:
    return [words for line in data.decode("utf-8-sig").splitlines() if (words := " ".join(line.split()))]


def _identity(lines: list[str], run_title: str) -> dict[str, str]:
    """The "Identity" table, where a value follows its label with or without a break."""
    if "Identity" not in lines:
        # The shortest layout has only the page's heading, which is the implementation's name.
        is_heading = len(lines) == 1 and lines[0] in run_title.split(" · ")
        return {"implementation": lines[0]} if is_heading else {}
    rest = lines[lines.index("Identity") + 1 :][: 2 * len(_LABELS)]
    table = {}
    for label in _LABELS:
        if rest and rest[0].startswith(label):
            table[label] = rest.pop(0).removeprefix(label).strip() or (rest.pop(0) if rest else "")
    return {label: table[label] for label in _CLAIMED if label in table}


def _rank(lines: list[str]) -> dict[str, str]:
    return next(({"rank": found[1]} for line in lines if (found := _RANK.match(line))), {})


def _footer(lines: list[str]) -> dict[str, str]:
    footer = _FOOTER.search("\n".join(lines))
    if footer is None:
        return {}
    source, _, licence = footer[2].partition(" · ")
    return {
        "published": _midnight(footer[1]),
        "source": source,
        "license": licence,
        "operation": (footer[3] or "").strip(),
    }


def _midnight(day: str) -> str:
    try:
        return f"{date.fromisoformat(day)}T00:00:00Z"
    except ValueError:
        return ""


IMPORTER = FileImporter("kernelindex-run-page", "1", _recognises, _read, KERNELINDEX.slug)
