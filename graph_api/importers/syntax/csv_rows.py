"""Tables as programs and spreadsheets save them: any separator, a title above the header, either decimal mark."""

import csv
import io
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from unicodedata import normalize

from graph_api.errors import ExpectedError
from graph_api.importers.files import UpstreamFile
from graph_api.importers.importer import LineError
from graph_api.importers.syntax.nodes import decoded
from graph_api.manifests.validation import shown

MAX_TABLE_BYTES = 64 * 2**20
MAX_TITLE_LINES = 50

_SEPARATORS = ",;\t|"
_NUMBER = re.compile(r"[+-]?(?:\d++(?:\.\d*+)?|\.\d++)(?:[eE][+-]?\d++)?", re.ASCII)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(?:[, '’]\d{3})++(?:\.\d*+)?", re.ASCII)
_EITHER = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}", re.ASCII)  # 1,234: a thousand and more, or one and a bit
_SWAP_MARKS = str.maketrans(".,", ",.")


@dataclass(frozen=True, slots=True)
class Row:
    written: bytes
    span: tuple[int, int]
    line: int
    cells: list[str]


def folded(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", normalize("NFKC", name).strip().casefold())


class Table:
    """The header is the line that holds most of `columns`, and must hold all."""

    def __init__(self, file: UpstreamFile, columns: Sequence[str], numeric: Sequence[str], mark: str | None) -> None:
        self._text = decoded(file.content(MAX_TABLE_BYTES))
        self._header_line, self._separator, names = self._find_header({folded(column) for column in columns})
        self._header = [folded(name) for name in names]
        for column in columns:
            if (count := self._header.count(folded(column))) != 1:
                found = f"{count} among {', '.join(shown(name) for name in names[:30])}"
                message = f"Expected one column named {shown(column)}, found {found}."
                raise LineError("COLUMN_MISSING" if count == 0 else "COLUMN_REPEATED", message, self._header_line)
        self._index = {column: self._header.index(folded(column)) for column in columns}
        self._numeric = [self._index[column] for column in numeric]
        self._stated_mark = mark
        self._holds_numbers: dict[str, bool] = {}
        self.mark_used: str | None = None  # set once a number has depended on it

    def _find_header(self, wanted: set[str]) -> tuple[int, str, list[str]]:
        lines = islice(io.StringIO(self._text.removeprefix("\ufeff"), newline=""), MAX_TITLE_LINES + 1)
        candidates = [
            (number, separator, next(csv.reader([line[:65536]], delimiter=separator, skipinitialspace=True), []))
            for number, line in enumerate(lines, 1)
            for separator in _SEPARATORS
        ] or [(1, ",", [])]
        most = max(len(wanted & set(map(folded, names))) for *_, names in candidates)
        best = [each for each in candidates if len(wanted & set(map(folded, each[2]))) == most]
        return best[0] if most else max(best, key=lambda each: len(each[2]))

    def rows(self) -> Iterator[Row]:
        """Without empty rows, and without the header where pasting has repeated it."""
        taken: list[str] = []

        def lines() -> Iterator[str]:
            for line in stream:
                taken.append(line)
                yield line

        stream = io.StringIO(self._text, newline="")
        offset, line = len("".join(islice(stream, self._header_line)).encode()), self._header_line + 1
        try:
            for cells in csv.reader(lines(), delimiter=self._separator, skipinitialspace=True):
                data = "".join(taken).encode()
                written, cells = data.rstrip(b"\r\n"), [normalize("NFKC", cell).strip() for cell in cells]
                if any(cells) and not self._is_header(cells) and written != b"\x1a":
                    yield Row(written, (offset, offset + len(written)), line, cells)
                offset, line = offset + len(data), line + len(taken)
                taken.clear()
        except csv.Error as error:
            raise LineError("CSV_INVALID", f"Expected a row, found a quote left open ({error}).", line) from None

    def _is_header(self, cells: list[str]) -> bool:
        return all(folded(cell.lstrip("\ufeff")) == name for cell, name in zip(cells, self._header, strict=False))

    def cells(self, row: Row) -> dict[str, str]:
        if len(row.cells) <= max(self._index.values()) or any(row.cells[len(self._header) :]):
            message = f"Expected {len(self._header)} cells as in the header, found {len(row.cells)}."
            raise ExpectedError("ROW_INVALID", message)
        return {column: row.cells[index] for column, index in self._index.items()}

    def holds_numbers(self, column: str) -> bool:
        """Whether half of the column does, so that the rest is likelier a slip or a total than a name."""
        if column not in self._holds_numbers:
            index = self._index[column]
            cells = [row.cells[index] for row in self.rows() if index < len(row.cells)]
            numbers = sum(_number(cell, ".") is not None or _number(cell, ",") is not None for cell in cells)
            self._holds_numbers[column] = 2 * numbers >= len(cells)
        return self._holds_numbers[column]

    def number(self, text: str, column: str) -> float | None:
        """None for a cell that is no finite number."""
        if not _EITHER.fullmatch(text):
            marks = self._stated_mark or ".,"
        elif self._mark:
            marks = self.mark_used = self._mark
        else:
            message = f"Expected a number that reads one way only, found {shown(text)}. Give --decimal-mark."
            raise ExpectedError("NUMBER_AMBIGUOUS", message, [column])
        return next((value for mark in marks if (value := _number(text, mark)) is not None), None)

    @cached_property
    def _mark(self) -> str | None:
        """The decimal mark, as the numbers show it that can be read one way only."""
        if self._stated_mark:
            return self._stated_mark
        cells = {row.cells[index] for row in self.rows() for index in self._numeric if index < len(row.cells)}
        readings = [[mark for mark in ".," if _number(cell, mark) is not None] for cell in cells]
        shown_marks = {marks[0] for marks in readings if len(marks) == 1}
        if not shown_marks and self._separator != ";" and not any("," in cell for cell in cells):
            return "."
        return shown_marks.pop() if len(shown_marks) == 1 else None


def _number(text: str, mark: str) -> float | None:
    text = text.translate(_SWAP_MARKS) if mark == "," else text
    if _GROUPED.fullmatch(text):
        text = re.sub(r"[^\d.+-]", "", text)
    return value if _NUMBER.fullmatch(text) and math.isfinite(value := float(text)) else None
