"""Tables as programs and spreadsheets save them: any separator, a title above the header, either decimal mark."""

import csv
import io
import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice
from unicodedata import normalize

from graph_api.errors import ExpectedError
from graph_api.importers.files import UpstreamFile
from graph_api.importers.importer import LineError
from graph_api.importers.syntax.nodes import decoded
from graph_api.manifests.validation import shown

MAX_TABLE_BYTES = 64 * 2**20
MAX_TITLE_LINES = 50

_MAX_HEADER_LENGTH = 131_072  # the csv module's limit for one cell
_SEPARATORS = ",;\t|"
_NUMBER = re.compile(r"[+-]?(?:\d++(?:\.\d*+)?|\.\d++)(?:[eE][+-]?\d++)?", re.ASCII)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(?:[, '’]\d{3})++(?:\.\d*+)?", re.ASCII)
THREE_DECIMALS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}", re.ASCII)  # 1,234: a thousand and more, or one and a bit
_SWAP_MARKS = str.maketrans(".,", ",.")


@dataclass(frozen=True, slots=True)
class Row:
    written: bytes
    span: tuple[int, int]
    line: int
    cells: list[str]

    def cell(self, index: int) -> str:
        return self.cells[index] if index < len(self.cells) else ""


@lru_cache(maxsize=4096)
def folded(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", normalize("NFKC", name).strip().casefold())


class Table:
    """The header is the line that holds most of `columns`, and must hold all.

    It is among the first lines, unless `mark` finds it further down, below a program's output. A column answers to
    its name in the header or, where none has that name, to what `short_name` leaves of it.
    """

    def __init__(
        self,
        file: UpstreamFile,
        columns: Sequence[str],
        decimal_mark: str | None,
        *,
        optional: Sequence[str] = (),
        mark: re.Pattern[bytes] | None = None,
        short_name: Callable[[str], str] = str,
    ) -> None:
        data = file.content(MAX_TABLE_BYTES)
        self._text, self._short_name = decoded(data), short_name
        marked = mark.search(data) if mark else None
        lines_above = len(data[: marked.end()].splitlines()) - 1 if marked else 0
        self._header_line, self._separator, self.names = self._find_header(set(map(folded, columns)), lines_above)
        self._header = [folded(name) for name in self.names]
        self.index = {column: self._only(column) for column in (*columns, *filter(self.find, optional))}
        self._required = {self._header[self.index[column]] for column in columns}
        self.numeric: Sequence[int] = ()  # the columns that show which decimal mark the file has
        self._stated_mark = decimal_mark
        self._holds_numbers: dict[int, bool] = {}
        self.mark_used: str | None = None  # set once a number has depended on it

    def find(self, column: str) -> list[int]:
        wanted = folded(column)
        exact = [index for index, name in enumerate(self._header) if name == wanted]
        return exact or [index for index, name in enumerate(self.names) if folded(self._short_name(name)) == wanted]

    def _only(self, column: str) -> int:
        if len(found := self.find(column)) != 1:
            among = ", ".join(shown(name) for name in self.names[:30])
            message = f"Expected one column named {shown(column)}, found {len(found)} among {among}."
            raise LineError("COLUMN_REPEATED" if found else "COLUMN_MISSING", message, self._header_line)
        return found[0]

    def _find_header(self, wanted: set[str], skipped: int) -> tuple[int, str, list[str]]:
        lines = io.StringIO(self._text.removeprefix("\ufeff"), newline="")
        candidates = [
            (number, separator, [name.strip() for name in _split(line, separator)])
            for number, line in enumerate(islice(lines, skipped, skipped + MAX_TITLE_LINES + 1), skipped + 1)
            for separator in _SEPARATORS
        ] or [(1, ",", [])]

        def held(names: list[str]) -> int:
            return len(wanted & {folded(form) for name in names for form in (name, self._short_name(name))})

        if held((best := max(candidates, key=lambda each: held(each[2])))[2]):
            return best
        return max(candidates, key=lambda each: _header_likeness(each[2]))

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
                if any(cells) and not self._is_header(cells, line) and written != b"\x1a":
                    yield Row(written, (offset, offset + len(written)), line, cells)
                offset, line = offset + len(data), line + len(taken)
                taken.clear()
        except csv.Error as error:
            raise LineError("CSV_INVALID", f"Expected a row, found a quote left open ({error}).", line) from None

    def _is_header(self, cells: list[str], line: int) -> bool:
        if all(folded(cell.lstrip("\ufeff")) == name for cell, name in zip(cells, self._header, strict=False)):
            return True
        if len(self.index) > 1 and self._first_name in cells and self._required <= set(map(folded, cells)):
            message = "Expected one table, found a second header with other columns. Give each table its own file."
            raise LineError("CSV_INVALID", message, line)
        return False

    @cached_property
    def _first_name(self) -> str:
        return self.names[next(iter(self.index.values()))]

    def cells(self, row: Row) -> dict[str, str]:
        if len(row.cells) <= max(self.index.values()) or any(row.cells[len(self._header) :]):
            message = f"Expected {len(self._header)} cells as in the header, found {len(row.cells)}."
            raise ExpectedError("ROW_INVALID", message)
        return {column: row.cells[index] for column, index in self.index.items()}

    def holds_numbers(self, index: int) -> bool:
        """Whether half of the column does."""
        if index not in self._holds_numbers:
            cells = [row.cell(index) for row in self.rows()]
            self._holds_numbers[index] = 2 * sum(map(is_number, cells)) >= len(cells)
        return self._holds_numbers[index]

    def number(self, text: str, column: str) -> float | None:
        """None for a cell that is no finite number."""
        if not THREE_DECIMALS.fullmatch(text):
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
        cells = {row.cell(index) for row in self.rows() for index in self.numeric}
        readings = [[mark for mark in ".," if _number(cell, mark) is not None] for cell in cells]
        shown_marks = {marks[0] for marks in readings if len(marks) == 1}
        if not shown_marks and self._separator != ";" and not any("," in cell for cell in cells):
            return "."
        return shown_marks.pop() if len(shown_marks) == 1 else None


def is_number(text: str) -> bool:
    return _number(text, ".") is not None or _number(text, ",") is not None


def _split(line: str, separator: str) -> list[str]:
    return next(csv.reader([line[:_MAX_HEADER_LENGTH]], delimiter=separator, skipinitialspace=True), [])


def _header_likeness(cells: list[str]) -> int:
    """A header has the most cells with words in them. A title has fewer, even where a spreadsheet has padded it."""
    return sum(any(map(str.isalpha, cell)) and not is_number(cell) for cell in cells)


def _number(text: str, mark: str) -> float | None:
    text = text.translate(_SWAP_MARKS) if mark == "," else text
    if _GROUPED.fullmatch(text):
        text = re.sub(r"[^\d.+-]", "", text)
    return value if _NUMBER.fullmatch(text) and math.isfinite(value := float(text)) else None
