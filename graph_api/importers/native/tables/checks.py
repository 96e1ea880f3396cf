"""Signs that the options misread a table. Each refuses it whole, before any row is taken."""

import re
from collections.abc import Iterator
from contextlib import suppress

from graph_api.errors import ExpectedError
from graph_api.importers.importer import LineError
from graph_api.importers.native.tables.cells import cell_value, is_missing
from graph_api.importers.native.tables.headers import is_measured
from graph_api.importers.native.tables.statuses import STATUS_HEADER, says_failed
from graph_api.importers.options import ImportOptions
from graph_api.importers.syntax.csv_rows import Row, Table, folded
from graph_api.manifests.validation import shown
from graph_api.policy.gpu import gpu_named

GPU_HEADER = re.compile(r"(?:gpu|device|hardware)(?:_?(?:name|model|type))?")


def check_unread_columns(table: Table, options: ImportOptions) -> None:
    ignored = {index for column in options.ignore_column for index in table.find(column)}
    unread = [index for index in range(len(table.names)) if index not in ignored and index not in table.index.values()]
    signs = [_ambiguity(table, unread, options), *(_overlooked(table, index, options) for index in unread)]
    if found := [sign for sign in signs if sign]:
        raise LineError(found[0].code, " ".join(sign.message for sign in found), found[0].line)


def _ambiguity(table: Table, unread: list[int], options: ImportOptions) -> LineError | None:
    pairs = list(_repeats(table, options))
    if not (telling := [index for index in unread if any(_tells_apart(table, index, *pair) for pair in pairs)]):
        return None
    one, other = next(pair for pair in pairs if _tells_apart(table, telling[0], *pair))
    message = (
        f"Expected one value for each implementation and workload, found several, as in lines {one.line} and "
        f"{other.line}. Such rows differ in {', '.join(shown(table.names[index]) for index in telling[:30])}. "
        "Give each as --name-column if it names the implementation, as --axis-column if it describes the problem, "
        "or as --ignore-column if the rows are repeats."
    )
    return LineError("ROWS_AMBIGUOUS", message, other.line)


def _overlooked(table: Table, index: int, options: ImportOptions) -> LineError | None:
    """A column that says that a row failed, or ran on another GPU."""
    name = table.names[index]
    if STATUS_HEADER.fullmatch(folded(name)) and not options.status_column:
        flag, found = "--status-column", (row for row in table.rows() if says_failed(row.cell(index), name))
    elif GPU_HEADER.fullmatch(folded(name)) and not options.gpu_column:
        flag, found = "--gpu-column", (row for row in table.rows() if _is_other_gpu(row.cell(index), options.gpu or ""))
    else:
        return None
    if not (row := next(found, None)):
        return None
    message = f"The column {shown(name)} says {shown(row.cell(index))} in line {row.line}: give it as {flag}."
    return LineError("OPTION_MISSING", message + " If that is not what it means, give it as --ignore-column.", row.line)


def _is_other_gpu(text: str, stated: str) -> bool:
    gpu = gpu_named(text)
    return gpu.vendor != "unknown" and gpu.model.casefold() != gpu_named(stated).model.casefold()


def _repeats(table: Table, options: ImportOptions) -> Iterator[tuple[Row, Row]]:
    """Each row with a value for an implementation and workload that an earlier row has one for, after that row."""
    others = [column for column in (*options.name_column, options.commit_column, options.gpu_column) if column]
    first: dict[object, Row] = {}
    for row in table.rows():
        with suppress(ExpectedError):  # refused when it is read
            cells = table.cells(row)
            key = [cell_value(table, cells, axis) for axis in options.axis_column] + [folded(cells[c]) for c in others]
            filled = (column for column in options.value_column if not is_missing(cells[column]))
            earlier = [first.setdefault((column, *key), row) for column in filled]
            yield from ((each, row) for each in earlier if each is not row)


def _tells_apart(table: Table, index: int, one: Row, other: Row) -> bool:
    """Other results differ between repeats too, and so do the row numbers that pandas writes under no name."""
    name = table.names[index]
    return one.cell(index) != other.cell(index) and not (is_measured(name) if name else one.cell(index).isdecimal())
