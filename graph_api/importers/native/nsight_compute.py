"""The CSV of Nsight Compute (`ncu --csv`). A launch is a run.

The details page has a row for each metric of a launch. The raw page has a row for each launch, below a row of units.
Neither holds a launch's arguments, and a persistent kernel has one grid for every problem. So the file's name stands
for them.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, groupby

from graph_api.errors import ExpectedError
from graph_api.importers.files import UpstreamFile
from graph_api.importers.importer import FileImporter, LineError, Outcomes, one_named_record
from graph_api.importers.native.conversions import NANOSECONDS, hardware_of, present
from graph_api.importers.native.dates import instant
from graph_api.importers.native.places import own_results
from graph_api.importers.native.recording import Record, Recorder, Spec
from graph_api.importers.native.results import Result, Results, check_variant_axes, passed, program_name, protocol_of
from graph_api.importers.native.tables.cells import (
    MISSING,
    has_header,
    header_mark,
    is_missing,
    positive_number,
    row_records,
)
from graph_api.importers.native.tables.headers import unit_named
from graph_api.importers.options import ImportOptions, option_error
from graph_api.importers.outcomes import Skipped
from graph_api.importers.syntax.csv_rows import THREE_DECIMALS, Table, folded
from graph_api.manifests.validation import shown

_SOURCE = own_results("nsight-compute-local")
_MARK = header_mark("ID", "Process ID", "Process Name")
_COLUMNS = ("ID", "Process ID", "Process Name", "Kernel Name")
_ID = re.compile(r"\d+(?:\.0)?")  # pandas saves a column with an empty cell as decimals
_DETAILS = ("Metric Name", "Metric Unit", "Metric Value")
# Each by the names that a metric or a column may have for it.
_DURATION = ("gpu__time_duration.sum", "Duration", "gpu__time_duration.avg")
_SIZES = {"grid": ("Grid Size", "launch__grid_size"), "block": ("Block Size", "launch__block_size")}
_DEVICE = "device__attribute_display_name"
_WANTED = {folded(name): name for name in chain(_DURATION, *_SIZES.values(), [_DEVICE, "CC", "Kernel Time"])}
_PROTOCOL = protocol_of(
    {"name": "Nsight Compute"},
    "gpu_time_duration",
    "mean",
    "nsight_compute",
    "One launch under the profiler, which by default fixes the clocks and flushes the caches",
    {},
)


@dataclass(frozen=True, slots=True)
class _Launch:
    record: Record  # the row with its duration
    values: dict[str, str]
    unit: str


def _recognises(file: UpstreamFile, head: bytes) -> bool:
    return has_header(file, head, _MARK, log=b"==PROF==")


def _read(file: UpstreamFile, options: ImportOptions, only: str | None = None, name: str | None = None) -> Outcomes:
    table = Table(file, _COLUMNS, options.decimal_mark, optional=[*_DETAILS, *_WANTED.values()], mark=_MARK)
    table.numeric = [table.index[column] for column in ("Metric Value", *_DURATION) if column in table.index]
    check_variant_axes(options, [*_SIZES, "file"])
    launches = list(_launches(file, table))
    if not any(name in launch.values for launch in launches for name in _DURATION):
        message = f"Expected a launch with its duration, found none. Profile with --metrics {_DURATION[0]}."
        raise ExpectedError("COLUMN_MISSING", message)
    lacking = {"gpu": _DEVICE, "observed_at": "Kernel Time"}
    needed = [option for option, name in lacking.items() if not any(name in each.values for each in launches)]
    options.require("This page of Nsight Compute does not say all of where and when it ran.", *needed)
    results = Results(Recorder(IMPORTER, only), _SOURCE, "nsight-compute", options)
    is_named = not options.operation or "file" in options.variant_axis
    stem = name or re.sub(r"(?i)(?:\.(?:ncu|[ct]sv|log|txt|gz|zst))+$", "", file.name) if is_named else None
    for launch in launches:
        yield from results.recorder.each([launch.record], partial(_add, results, table, stem, launch))


def _launches(file: UpstreamFile, table: Table) -> Iterator[_Launch]:
    index, records = table.index, row_records(file, table)
    is_raw = not all(column in index for column in _DETAILS)
    units = next(records).row if is_raw else None
    if units and units.cell(index["ID"]):
        raise LineError("ROW_INVALID", "Expected the row of units below the header, found a launch.", units.line)
    # The program and the profiler may go on printing. Their lines have too few cells.
    rows = (
        each for each in records if _ID.fullmatch(each.row.cell(index["ID"])) and len(each.row.cells) > len(_COLUMNS)
    )
    launch = slice(index["ID"], index["Process Name"])
    for _, group in groupby(rows, lambda each: each.row.line if is_raw else each.row.cells[launch]):
        same = list(group)
        values = {name: text for name, at in index.items() if name not in _DETAILS and (text := same[0].row.cell(at))}
        if units:
            duration = next((name for name in _DURATION if name in values), None)
            yield _Launch(same[0], values, units.cell(index[duration]) if duration else "")
            continue
        timed = []
        for record in same:
            name, unit, text = (record.row.cell(index[column]) for column in _DETAILS)
            if (metric := _WANTED.get(folded(name))) in _DURATION:
                timed.append((record, metric, unit, text))
            elif metric:
                values.setdefault(metric, text)
        # A launch has one of each name. More come from files that were joined, or from a table that was sorted.
        first = [each for each in timed if each[1] == timed[0][1]]
        yield from (_Launch(record, values | {_DURATION[0]: text}, unit) for record, _, unit, text in first)
        if not timed:
            yield _Launch(same[0], values, "")


def _add(results: Results, table: Table, stem: str | None, launch: _Launch, record: Record) -> None:
    values, options = launch.values, results.options
    metric = next((name for name in _DURATION if name in values), None)
    if metric is None or is_missing(values[metric]):
        results.recorder.note(MISSING if metric else Skipped("launches with no duration"))
        return
    table.cells(record.row)
    if (unit := unit_named(launch.unit)) is None or unit not in NANOSECONDS:
        raise ExpectedError("VALUE_INVALID", f"Expected a unit of time, found {shown(launch.unit)}.", [metric])
    if unit == "ns" and THREE_DECIMALS.fullmatch(values[metric]):  # nanoseconds are whole, so either mark groups them
        values = values | {metric: re.sub("[.,]", "", values[metric])}
    if not (kernel := values.get("Kernel Name")):
        raise ExpectedError("ROW_INVALID", "Expected a value, found an empty cell.", ["Kernel Name"])
    sizes = {size: _size(values[name]) for size, names in _SIZES.items() for name in names[::-1] if name in values}
    program, number = program_name(values.get("Process Name", "")), values["ID"].removesuffix(".0")
    result = Result(
        program=program,
        benchmark=kernel,
        parameters=sizes | present(file=stem or None),
        reading={"name": stem},
        title=_without_signature(kernel),
        kernel=_without_signature(kernel),
        symbol=kernel,
        external_id=f"{program}/{number}/{kernel}",
        protocol=_PROTOCOL,
        hardware=_hardware(values, options),
        outcome=passed("mean", unit, {"mean": positive_number(table, values, metric)}, samples=1),
        observed_at=instant(values["Kernel Time"], "Kernel Time") if "Kernel Time" in values else None,
        detail=f"launch {number}",
    )
    results.add(record, result)


def _without_signature(kernel: str) -> str:
    depth = 0
    for at in reversed(range(len(kernel)) if kernel.endswith(")") else ()):
        if not (depth := depth + (kernel[at] == ")") - (kernel[at] == "(")):
            return kernel[:at].removeprefix("void ") or kernel
    return kernel.removeprefix("void ")


def _size(text: str) -> int | str:
    """`(256, 1, 1)` is 256, as older versions write it, and `(16, 16, 1)` is `16x16`."""
    sizes = re.findall(r"\d+", text) if text.startswith("(") else [re.sub(r"[.,]0{1,2}$|\.0+$|\D", "", text)]
    shape = re.sub(r"(?:x1)+$", "", "x".join(sizes))
    return int(shape) if shape.isdecimal() and len(shape) < 16 else shape


def _hardware(values: dict[str, str], options: ImportOptions) -> Spec:
    hardware = hardware_of(values.get(_DEVICE) or options.gpu or "")
    if capability := re.fullmatch(r"(\d+)(?:[.,](\d))?0*", values.get("CC", "")):
        architecture = f"sm_{capability[1]}{capability[2] or 0}"
        if _DEVICE not in values and hardware["architecture"] not in ("unknown", architecture):
            raise option_error("gpu", f"a GPU of compute capability {values['CC']}, as in the file", options.gpu or "")
        return hardware | {"vendor": "nvidia", "architecture": architecture}
    return hardware


IMPORTER = FileImporter("nsight-compute", "1", _recognises, _read, again=one_named_record(_read))
