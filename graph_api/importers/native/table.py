"""Any table with a row for each problem and a column for each implementation, such as Triton's `perf_report`."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath

from graph_api.errors import ExpectedError
from graph_api.importers.files import UpstreamFile
from graph_api.importers.importer import FileImporter, Outcomes
from graph_api.importers.native.conversions import NANOSECONDS, UNSPECIFIED, hardware_of, nanoseconds, token
from graph_api.importers.native.parameters import add_problem, described, fitted, named_implementation
from graph_api.importers.native.recording import Record, Recorder, Spec
from graph_api.importers.options import ImportOptions, option_error
from graph_api.importers.outcomes import Skipped
from graph_api.importers.syntax.csv_rows import Table, folded
from graph_api.ledger.facts import Origin, SourceFact
from graph_api.manifests.validation import shown
from graph_api.policy.measurement import direction

TABLE_OPTIONS = "--axis-column, --value-column, --unit, --gpu and --observed-at"

_SOURCE = SourceFact("table", name="Own results in a table")
_SUFFIX = re.compile(r"\.[ct]sv(?:\.gz|\.zst)?$", re.IGNORECASE)
_REQUIRED = ("axis_column", "value_column", "unit", "gpu", "observed_at")
_OPTIONAL = ("statistic", "operation", "project", "repository", "commit", "decimal_mark")
_SYNONYMS = {
    spelling: short + "s"
    for short, long in {"": "", "m": "milli", "u": "micro", "n": "nano"}.items()
    for spelling in (f"{short}sec", f"{long}second")
}


def row_records(file: UpstreamFile, table: Table) -> Iterator[Record]:
    record = None
    for row in table.rows():
        yield (record := Record.at(file, row))
    if record is None:
        raise ExpectedError("FILE_EMPTY", "Expected rows below the header, found none.")


def cell_value(table: Table, row: Mapping[str, str], column: str) -> float | str:
    number = table.number(row[column], column)
    return row[column] if number is None or abs(number) >= 2**53 else number


def positive_number(table: Table, row: Mapping[str, str], column: str) -> float:
    number = table.number(row[column], column)
    if number is None or number <= 0:
        raise ExpectedError("VALUE_INVALID", f"Expected a number above 0, found {shown(row[column])}.", [column])
    return number


def _read(file: UpstreamFile, options: ImportOptions, only: str | None = None) -> Outcomes:
    options.require("A table does not say what its columns mean, nor where and when it was measured.", *_REQUIRED)
    name = PurePosixPath(file.name).name
    if not options.operation and (suffix := _SUFFIX.search(name)):
        options = replace(options, operation=name[: suffix.start()] or None)
    options.require("The file's name does not say what was computed.", "operation")
    columns = [*options.axis_column, *options.value_column]
    if len(set(map(folded, columns))) != len(columns):
        raise option_error("value_column", "each column named once, as an axis or as a value", ", ".join(columns))
    unit = _unit(options.unit or "")
    table = Table(file, columns, columns, options.decimal_mark)
    recorder = Recorder(IMPORTER.name, only)
    for record in row_records(file, table):
        for column in options.value_column:  # a bad cell costs only itself
            yield from recorder.each([record], partial(_cell, recorder, table, options, unit, column))


def _again(file: UpstreamFile, origin: Origin, companions: Sequence[UpstreamFile], options: ImportOptions) -> Outcomes:
    return _read(file, options, origin.locator)


def _unit(given: str) -> str:
    if re.match(r"[KMGT]i?b(?:ps|/|_|$)", given):  # in lower case it would pass for bytes, and be ranked with them
        raise option_error("unit", "bytes with a capital B (GB/s), or bits spelt out (bits_per_s)", given)
    unit = token(re.sub("[µμ]", "u", given))
    unit = _SYNONYMS.get(unit.removesuffix("s"), unit)
    if direction(unit) is None:
        raise option_error("unit", "a time (ns, us, ms, s), a size (MB) or a rate (GB/s, TFLOPS, items_per_s)", given)
    return unit


def _cell(recorder: Recorder, table: Table, options: ImportOptions, unit: str, column: str, record: Record) -> None:
    row = table.cells(record.row)
    if not row[column]:
        recorder.note(Skipped("empty cells"))
        return
    if empty := [axis for axis in options.axis_column if not row[axis]]:
        raise ExpectedError("ROW_INVALID", "Expected a value, found an empty cell.", empty[:1])
    statistic, operation = options.statistic or UNSPECIFIED, options.operation or ""
    result = _result(positive_number(table, row, column), unit, statistic)
    parameters = {folded(axis): cell_value(table, row, axis) for axis in options.axis_column}
    for axis in options.axis_column:
        if table.number(row[axis], axis) is None and table.holds_numbers(axis):
            raise ExpectedError(
                "ROW_INVALID", f"Expected a number as in the other rows, found {shown(row[axis])}.", [axis]
            )
    problem = add_problem(recorder, record, options.project or "table", operation, parameters)
    code = named_implementation(problem.operation, folded(column), options.given("repository", "commit"))
    protocol = {
        "harness": {"name": UNSPECIFIED},
        "measurement": {"timer": UNSPECIFIED, "primaryStatistic": statistic},
        "comparability": {"family": "table"},
    }
    settings = ",".join(described(parameters))
    external_id = fitted(f"{operation}/{folded(column)}/{settings}", 500)
    run = {
        "implementationDigest": recorder.add("ImplementationRevision", code, record, column, project=options.project),
        "workloadDigest": problem.workload,
        "protocolDigest": recorder.add("BenchmarkProtocol", protocol, record, "Reported in a table"),
        "environmentDigest": recorder.environment(hardware_of(options.gpu or ""), record),
        "status": "passed",
        "observedAt": options.observed_at,
        "sourceNative": {"source": _SOURCE.slug, "benchmark": operation, "externalId": external_id},
        **result,
    }
    used = options.given(*_REQUIRED, *_OPTIONAL) | {"value_column": [column]}
    if table.mark_used:  # the other columns may have settled it
        used["decimal_mark"] = table.mark_used
    recorder.run(run, record, f"{operation} · {column} · {settings}", _SOURCE, reading={"options": used})


def _result(value: float, unit: str, statistic: str) -> Spec:
    metric = "throughput" if direction(unit) == -1 else "cost"
    if unit in NANOSECONDS:
        metric, unit, value = "latency", "ns", nanoseconds(value, unit)
        if statistic in ("mean", "median"):
            return {"timing": {"primaryStatistic": statistic, "latencyNs": {statistic: value}}}
    return {"measurements": [{"metric": metric, "unit": unit, "statistic": statistic, "value": value}]}


IMPORTER = FileImporter(
    "table", "1", lambda file, head: bool(head.strip() and _SUFFIX.search(file.name)), _read, again=_again
)
