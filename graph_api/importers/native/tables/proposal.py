"""A command for a table that came with too few options. It is for the user to check: nothing here is imported."""

import re
import shlex
from collections.abc import Callable
from dataclasses import fields
from datetime import UTC, datetime
from itertools import islice

from graph_api.errors import ExpectedError
from graph_api.importers.files import UpstreamFile
from graph_api.importers.native.dates import is_date
from graph_api.importers.native.tables.cells import is_missing
from graph_api.importers.native.tables.checks import GPU_HEADER
from graph_api.importers.native.tables.headers import header_of, is_measured, is_time, name_in, telling_words
from graph_api.importers.native.tables.statuses import STATUS_HEADER
from graph_api.importers.options import PROPOSED_COMMAND, ImportOptions, flag
from graph_api.importers.syntax.csv_rows import Table, folded, is_number
from graph_api.manifests.validation import shown

_ROWS_READ = 1000
_MOST_COLUMNS = 200

_NAME = re.compile(
    r"(?:kernel|impl|implementation|provider|backend|method|variant|version|algo|algorithm|library|solution|framework)"
    r"(?:_?name)?|name"
)
_COMMIT = re.compile(r"(?:git_?)?(?:commit|sha|rev|revision)(?:_?(?:id|hash|sha))?|git_?hash")
_SIDE = re.compile(  # a spread, a check's figure or a repeat's number
    r"(?:.*_)?(?:std|stdev|stddev|var|cv|min|max|p\d+|err|error|diff|speedup|noise)(?:_.*)?"
    r"|(?:run|rep|repeat|repetition|trial|iter|iteration|sample)(?:_?(?:id|idx|index|no))?|index"
)
_PRIVATE = re.compile(r"host|node|machine|user|author|mail|cmd|command|path|token|key$|secret|passw|note|comment|log$")
_SHORT_WORDS = re.compile(r"[\w.:,()\[\]<>+× -]{1,60}")
_WHOLE = re.compile(r"[+-]?\d+(?:[.,]0+)?")


def incomplete(file: UpstreamFile, options: ImportOptions, missing: list[str]) -> ExpectedError:
    """The refusal of a table for want of the options `missing`."""
    table = Table(file, (), options.decimal_mark, short_name=name_in)
    if 2 * sum(map(is_number, table.names)) > len(table.names):
        message = f"Expected a header that names the columns, found {shown(', '.join(table.names))}. Add one."
        return ExpectedError("COLUMN_MISSING", message)
    columns = _Columns(table, options)
    given = options.given(*(field.name for field in fields(options))) | columns.proposed()
    notes = []
    if not (given.get("observed_at") or given.get("time_column")) and file.path:
        given["observed_at"] = datetime.fromtimestamp(file.path.stat().st_mtime, UTC).date().isoformat()
        notes.append("the day is that of the file's last change")
    units = [header_of(table.names[index]).unit for name in given.get("value_column", ()) for index in table.find(name)]
    unknown = {
        "unit": not (given.get("unit") or all(units)),
        "gpu": not (given.get("gpu") or given.get("gpu_column")),
        "observed_at": not (given.get("observed_at") or given.get("time_column")),
        "operation": "operation" in missing,
    }
    words = [shlex.quote(re.sub("^-", "./-", str(file.path))) if file.path else shlex.quote(file.url or "-")]
    for name, value in given.items():
        words += [f"{flag(name)} {shlex.quote(each)}" for each in ([value] if isinstance(value, str) else value)]
    # Left as variables: pasted unfilled they are refused, where a stand-in would be published.
    variables = [name for name, is_unknown in unknown.items() if is_unknown]
    words += [f'{flag(name)} "${name.upper()}"' for name in variables]
    notes += [f"set {' and '.join(name.upper() for name in variables)} first"] if variables else []
    message = f"A table needs {', '.join(map(flag, missing))}. Its columns are {', '.join(map(shown, columns.cells))}."
    if given.get("value_column"):
        message += f" Check this guess at what they mean{''.join(f'; {note}' for note in notes)}."
        message += PROPOSED_COMMAND + " ".join(words)
    return ExpectedError("OPTION_MISSING", message)


def _is_side(name: str) -> bool:
    return bool(_SIDE.fullmatch(folded(re.sub("(?<=[a-z])(?=[A-Z])", "_", name))))


class _Columns:
    def __init__(self, table: Table, options: ImportOptions) -> None:
        rows = list(islice(table.rows(), _ROWS_READ))
        self.cells = {
            name: [cell for row in rows if not is_missing(cell := row.cell(index))]
            for index, name in enumerate(table.names[:_MOST_COLUMNS])
            if name
        }
        self._given = options.given(*(field.name for field in fields(options) if field.name.endswith("_column")))
        named = [each for value in self._given.values() for each in ([value] if isinstance(value, str) else value)]
        taken = {table.names[index] for name in named for index in table.find(name)}
        self._left = [name for name in self.cells if name not in taken and self.cells[name]]
        self._proposed: dict[str, list[str]] = {}

    def proposed(self) -> dict[str, list[str]]:
        """The columns for each option that was not given."""
        self._take("status_column", lambda name: self._is(STATUS_HEADER, name) and len(set(self.cells[name])) < 10, 1)
        self._take("commit_column", lambda name: bool(_COMMIT.fullmatch(folded(name))), 1)
        self._take("gpu_column", lambda name: self._is(GPU_HEADER, name) and self._are_gpus(name), 1)
        self._take("time_column", self._are_times, 1)
        self._take("name_column", lambda name: self._is(_NAME, name))
        values = self._values()
        self._take("value_column", values.__contains__)
        if "axis_column" not in self._given:
            self._take("axis_column", self._describes)
            self._take("ignore_column", lambda name: len(set(self.cells[name])) > 1 and not is_measured(name))
        return {option: names for option, names in self._proposed.items() if names}

    def _take(self, option: str, fits: Callable[[str], bool], most: int | None = None) -> None:
        if option not in self._given:
            self._proposed[option] = list(filter(fits, self._left))[:most]
            self._left = [name for name in self._left if name not in self._proposed[option]]

    def _values(self) -> list[str]:
        numeric = [name for name in self._left if self._numeric(name)]
        main = [name for name in numeric if not _is_side(name_in(name))] or numeric
        found = (
            list(filter(is_time, main))
            or list(filter(is_measured, main))
            or [name for name in main if not telling_words(name) or not self._whole(name)]
            or main[-1:]
        )
        if self._given.get("name_column") or self._proposed.get("name_column"):
            return found[:1]
        return [name for name in found if header_of(name).unit == header_of(found[0]).unit]

    def _describes(self, name: str) -> bool:
        """Never a column that may be private, since an axis is published."""
        if _PRIVATE.search(folded(name)) or is_measured(name) or not telling_words(name):
            return False
        if self._numeric(name):
            repeats = len(set(self.cells[name])) <= max(len(self.cells[name]) // 2, 1)
            is_limit = folded(name).startswith(("max_", "min_")) and self._whole(name)
            return is_limit or (not _is_side(name) and (self._whole(name) or repeats))
        return all(map(_SHORT_WORDS.fullmatch, self.cells[name]))

    def _is(self, header: re.Pattern[str], name: str) -> bool:
        is_flag = set(self.cells[name]) <= {"0", "1"} and header is STATUS_HEADER
        return bool(header.fullmatch(folded(name))) and (is_flag or not self._numeric(name))

    def _are_gpus(self, name: str) -> bool:
        return not any(re.fullmatch(r"(?i)(?:cuda|gpu|cpu|hip|xpu)(?::?\d+)?", cell) for cell in self.cells[name])

    def _are_times(self, name: str) -> bool:
        named = re.search("date|stamp", folded(name)) or not self._numeric(name)
        return bool(named) and all(map(is_date, self.cells[name][:10]))

    def _numeric(self, name: str) -> bool:
        return 2 * sum(map(is_number, self.cells[name])) > len(self.cells[name])

    def _whole(self, name: str) -> bool:
        return all(_WHOLE.fullmatch(cell) for cell in self.cells[name] if is_number(cell))
