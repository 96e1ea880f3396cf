"""Any table of results: with a column for each implementation, as Triton's `perf_report`, or a row for each result."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath
from typing import NamedTuple

from graph_api.errors import ExpectedError
from graph_api.importers.files import UpstreamFile
from graph_api.importers.importer import FileImporter, Outcomes, one_record
from graph_api.importers.native.conversions import NANOSECONDS, UNSPECIFIED, hardware_of, nanoseconds, present
from graph_api.importers.native.dates import instant
from graph_api.importers.native.parameters import described
from graph_api.importers.native.places import own_results
from graph_api.importers.native.recording import Record, Recorder, Spec
from graph_api.importers.native.results import Result, Results, revision_of
from graph_api.importers.native.tables.cells import MISSING, cell_value, is_missing, positive_number, row_records
from graph_api.importers.native.tables.checks import check_unread_columns
from graph_api.importers.native.tables.headers import header_of, name_in, same_unit, stored_unit, telling_words
from graph_api.importers.native.tables.proposal import incomplete
from graph_api.importers.native.tables.statuses import NOT_RUN, NOT_VERIFIED, status_of
from graph_api.importers.options import ImportOptions, option_error
from graph_api.importers.outcomes import Skipped
from graph_api.importers.syntax.csv_rows import Table, folded
from graph_api.manifests.validation import shown
from graph_api.policy.measurement import direction

_SOURCE = own_results("table")
_SUFFIX = re.compile(r"\.[ct]sv(?:\.gz|\.zst)?$", re.IGNORECASE)
_EMPTY = Skipped("empty cells")
_SINGLE_COLUMNS = ("status_column", "commit_column", "time_column", "gpu_column")
_TOTAL = re.compile(r"(?:grand |sub)?totals?|sum|overall|(?:geo(?:metric)? ?)?mean|average|avg|median", re.IGNORECASE)


class _Values(NamedTuple):
    """A column of results."""

    column: str
    name: str
    unit: str
    measured: str  # what the header says of the results besides, if it names no implementation: "fwd", "min"


def _read(file: UpstreamFile, options: ImportOptions, only: str | None = None) -> Outcomes:
    name = PurePosixPath(file.name).name
    stem = name[: suffix.start()] if (suffix := _SUFFIX.search(name)) else None
    needed = {
        "axis_column": options.axis_column or options.name_column,
        "value_column": options.value_column,
        "gpu": options.gpu or options.gpu_column,
        "observed_at": options.observed_at or options.time_column,
        "operation": options.operation or stem,
    }
    if missing := [option for option, given in needed.items() if not given]:
        raise incomplete(file, options, missing)
    options = replace(options, operation=options.operation or stem)
    numeric = [*options.axis_column, *options.value_column]
    columns = [*numeric, *options.name_column, *options.given(*_SINGLE_COLUMNS).values()]
    table = Table(file, columns, options.decimal_mark, short_name=name_in)
    if len(set(table.index.values())) != len(columns):
        raise option_error("value_column", "each column named once, by one option", ", ".join(columns))
    table.numeric = [table.index[column] for column in numeric]
    values = [_values(table, column, options) for column in options.value_column]
    kinds = {(each.measured if options.name_column else folded(each.name), _metric(each.unit)) for each in values}
    if len(kinds) != len(values):
        raise option_error("value_column", "columns that measure different things", ", ".join(options.value_column))
    if only is None:
        check_unread_columns(table, options)
    results = Results(Recorder(IMPORTER, only), _SOURCE, "table", options)
    for record in row_records(file, table):
        for each in values:  # a bad cell costs only itself
            yield from results.recorder.each([record], partial(_cell, results, table, each))


def _values(table: Table, column: str, options: ImportOptions) -> _Values:
    header = table.names[table.index[column]]
    name, written = header_of(header)
    if not written:
        options.require(f"The header {shown(header)} gives no unit.", "unit")
    unit = stored_unit(options.unit or written or "")
    if written and not same_unit(unit, stored_unit(written)):
        raise option_error("unit", f"{written} as in the header {shown(header)}, or no unit", options.unit or "")
    words = [word for word in telling_words(name) if word != options.statistic] if options.name_column else []
    return _Values(column, name or header, unit, " ".join(words))


def _cell(results: Results, table: Table, values: _Values, record: Record) -> None:
    options, row = results.options, table.cells(record.row)
    status = "passed"
    if column := options.status_column:
        status = status_of(row[column], table.names[table.index[column]])
    passed, text = status in ("passed", NOT_VERIFIED), row[values.column]
    if status == NOT_RUN or (is_missing(text) and (passed or status == "incomplete_evidence")):
        results.recorder.note(Skipped("rows that were not run") if status == NOT_RUN else MISSING if text else _EMPTY)
        return
    if empty := [column for column in (*options.axis_column, *options.name_column) if not row[column]]:
        raise ExpectedError("ROW_INVALID", "Expected a value, found an empty cell.", empty[:1])
    statistic, operation = options.statistic or UNSPECIFIED, options.operation or ""
    outcome: Spec = {"status": "passed" if passed else status}
    if passed or (table.number(text, values.column) or 0) > 0:
        outcome |= _measured(positive_number(table, row, values.column), values.unit, statistic)
    parameters = _parameters(table, row, options)
    name = " ".join(row[column] for column in options.name_column) or values.name
    gpu, time, commit = (
        row.get(column or "") for column in (options.gpu_column, options.time_column, options.commit_column)
    )
    if not time:
        options.require("The row has no time.", "observed_at")
    result = Result(
        benchmark=operation,
        parameters=parameters,
        kernel=name,
        symbol=folded(name),
        external_id=f"{operation}/{folded(name)}/{','.join(described(parameters))}",
        protocol=_protocol(statistic, values.measured),
        hardware=hardware_of(gpu or options.gpu or ""),
        outcome=outcome,
        observed_at=instant(time, options.time_column or "") if time else None,
        revision=revision_of(commit) if commit else None,
        detail=values.measured,
        verified=status != NOT_VERIFIED,
    )
    used = options.given("axis_column", "name_column", *_SINGLE_COLUMNS, "unit", "statistic")
    used |= present(value_column=[values.column], decimal_mark=table.mark_used)  # other columns may have settled it
    results.add(record, result, used)


def _parameters(table: Table, row: Mapping[str, str], options: ImportOptions) -> dict[str, float | str]:
    parameters = {}
    for axis in options.axis_column:
        index = table.index[axis]
        if _TOTAL.fullmatch(row[axis]) and table.holds_numbers(index):
            message = f"Expected a number as in the other rows, found {shown(row[axis])}."
            raise ExpectedError("ROW_INVALID", message, [axis])
        parameters[folded(table.names[index])] = cell_value(table, row, axis)
    return parameters


def _protocol(statistic: str, measured: str) -> Spec:
    return {
        "harness": {"name": UNSPECIFIED},
        "measurement": {"timer": UNSPECIFIED, "primaryStatistic": statistic},
        "comparability": present(family="table", notes=f"From a table; column={measured}." if measured else None),
    }


def _metric(unit: str) -> tuple[str, str]:
    return ("latency", "ns") if unit in NANOSECONDS else ("throughput" if direction(unit) == -1 else "cost", unit)


def _measured(value: float, given_unit: str, statistic: str) -> Spec:
    metric, unit = _metric(given_unit)
    if metric == "latency":
        value = nanoseconds(value, given_unit)
        if statistic in ("mean", "median"):
            return {"timing": {"primaryStatistic": statistic, "latencyNs": {statistic: value}}}
    return {"measurements": [{"metric": metric, "unit": unit, "statistic": statistic, "value": value}]}


def _recognises(file: UpstreamFile, head: bytes) -> bool:
    return bool(head.strip() and _SUFFIX.search(file.name))


IMPORTER = FileImporter("table", "2", _recognises, _read, again=one_record(_read))
