"""Rows as records, and cells as values."""

import re
from collections.abc import Iterator, Mapping

from graph_api.errors import ExpectedError
from graph_api.importers.files import UpstreamFile
from graph_api.importers.native.recording import Record
from graph_api.importers.outcomes import Skipped
from graph_api.importers.syntax.csv_rows import MAX_TABLE_BYTES, Table
from graph_api.manifests.validation import shown

MISSING = Skipped("missing results, such as NaN or inf")

_MISSING = re.compile(r"|[+-]?(?:nan|inf|infinity|∞)|#?n/?a|<na>|null|none|oom|[-–—]+", re.IGNORECASE)
_PADDED = re.compile(r"0\d+")
_PROSE_OR_CODE = re.compile(r"\.(?:md|rst|html?|ipynb|json|ya?ml|py|sh|[jt]s|go|rs|cu|cuh|[ch](?:pp|c)?)$", re.I)


def header_mark(*names: str) -> re.Pattern[bytes]:
    """Finds columns that stand side by side in a header, however a spreadsheet has saved it."""
    cells = (name.replace(" ", "[ _-]?") for name in names)
    return re.compile(rb'(?i)(?<![a-z])%b(?= *"? *[,;\t|\r\n])' % r' *"? *[,;\t|] *"? *'.join(cells).encode())


def has_header(file: UpstreamFile, head: bytes, mark: re.Pattern[bytes], log: bytes | None = None) -> bool:
    """A file that opens with the text `log` is searched to its end: a tool prints its table last."""
    if _PROSE_OR_CODE.search(file.name):  # which may well quote a header
        return False
    return bool(mark.search(head) or (log and log in head and mark.search(file.content(MAX_TABLE_BYTES))))


def row_records(file: UpstreamFile, table: Table) -> Iterator[Record]:
    record = None
    for row in table.rows():
        yield (record := Record.at(file, row))
    if record is None:
        raise ExpectedError("FILE_EMPTY", "Expected rows below the header, found none.")


def is_missing(text: str) -> bool:
    """What scripts write when a kernel did not run, as when it ran out of memory."""
    return bool(_MISSING.fullmatch(text))


def cell_value(table: Table, row: Mapping[str, str], column: str) -> float | str:
    """An id such as `007` stays text."""
    number = None if _PADDED.fullmatch(row[column]) else table.number(row[column], column)
    return row[column] if number is None or abs(number) >= 2**53 else number


def positive_number(table: Table, row: Mapping[str, str], column: str) -> float:
    number = table.number(row[column], column)
    if number is None or number <= 0:
        raise ExpectedError("VALUE_INVALID", f"Expected a number above 0, found {shown(row[column])}.", [column])
    return number
