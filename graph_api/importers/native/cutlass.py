"""The CSV of CUTLASS's profiler, from `--output` or at the end of what it prints."""

import re
from collections.abc import Mapping
from functools import partial

from graph_api.errors import ExpectedError
from graph_api.importers.files import UpstreamFile
from graph_api.importers.importer import FileImporter, Outcomes, one_record
from graph_api.importers.native.conversions import hardware_of
from graph_api.importers.native.parameters import described, readable
from graph_api.importers.native.places import own_results
from graph_api.importers.native.recording import Record, Recorder, Spec
from graph_api.importers.native.results import Result, Results, check_variant_axes, passed, protocol_of
from graph_api.importers.native.tables.cells import (
    MISSING,
    cell_value,
    has_header,
    header_mark,
    is_missing,
    positive_number,
    row_records,
)
from graph_api.importers.options import ImportOptions
from graph_api.importers.outcomes import Skipped
from graph_api.importers.syntax.csv_rows import Table, folded

_SOURCE = own_results("cutlass-local")
_COLUMNS = ("Provider", "OperationKind", "Operation", "Disposition", "Status", "Runtime")
_MARK = header_mark("Operation Kind", *_COLUMNS[2:5])
_RATES = {"GB/s": "gib_s", "GFLOPs": "gflops"}  # the profiler divides bytes by 2^30
_FIRST_RESULTS = ("bytes", "flops", "flops/byte", "runtime")
# How a kernel is built or launched. Every other argument, known or not, is part of the problem.
_BUILD = re.compile(
    r"(?:cta|cluster|warps|inst)_[mnk](?:_fallback)?|stages|op_class|m(?:in|ax)_cc|iterator_algorithm|eq_gemm_provider"
)
_LAUNCH = {  # and the values that mean that nothing was chosen
    "split_k_mode": ("serial", "none"),
    "split_k_slices": (1,),
    "raster_order": ("heuristic",),
    "swizzle_size": (1,),
    "use_pdl": ("false",),
    "enable_sm90_mixed_dtype_shuffle_test": ("false",),
}
_NOT_RUN = ("not_run", "not_supported", "invalid_problem")
_PROTOCOL = protocol_of(
    {"name": "CUTLASS profiler"}, "cuda_events", "mean", "cutlass_profiler", "Launches back to back", {}
)


def _recognises(file: UpstreamFile, head: bytes) -> bool:
    return has_header(file, head, _MARK, log=b"  Problem ID: ")


def _read(file: UpstreamFile, options: ImportOptions, only: str | None = None) -> Outcomes:
    options.require("The CUTLASS profiler records neither where nor when it ran.", "gpu", "observed_at")
    table = Table(file, _COLUMNS, options.decimal_mark, optional=list(_RATES), mark=_MARK)
    names = [folded(name) for name in table.names]
    start, end = table.index["Status"] + 1, min(names.index(name) for name in _FIRST_RESULTS if name in names)
    # `c` is a convolution's channels, and `C` an operand.
    arguments = {names[at] if names.count(names[at]) == 1 else table.names[at]: at for at in range(start, end)}
    table.numeric = range(end, len(names))
    check_variant_axes(options, arguments)
    devices = sum(bool(re.fullmatch(r"runtime_\d+", name)) for name in names)
    hardware = hardware_of(options.gpu or "") | ({"count": devices} if devices else {})
    results = Results(Recorder(IMPORTER, only), _SOURCE, "cutlass", options)
    yield from results.recorder.each(row_records(file, table), partial(_row, results, table, arguments, hardware))


def _row(results: Results, table: Table, arguments: Mapping[str, int], hardware: Spec, record: Record) -> None:
    row = table.cells(record.row)
    if empty := [column for column in _COLUMNS[:5] if not row[column]]:
        raise ExpectedError("ROW_INVALID", "Expected a value, found an empty cell.", empty[:1])
    disposition, ran = folded(row["Disposition"]), folded(row["Status"]) == "success"
    sound = ran and disposition in ("passed", "not_verified")
    if disposition in _NOT_RUN or (sound and is_missing(row["Runtime"])):
        results.recorder.note(MISSING if sound else Skipped("kernels that the CUTLASS profiler did not run"))
        return
    outcome: Spec = {}
    if sound or (table.number(row["Runtime"], "Runtime") or 0) > 0:
        rates = {unit: table.number(row[column], column) for column, unit in _RATES.items() if column in row}
        outcome = passed("mean", "ms", {"mean": positive_number(table, row, "Runtime")}, rates=rates)
    if not sound:
        outcome["status"] = "incorrect_numerical" if disposition == "incorrect" else "runtime_error"
    texts = {name: record.row.cells[at].lower() for name, at in arguments.items() if record.row.cells[at]}
    values = {name: cell_value(table, texts, name) for name in texts}
    tuning = {name: value for name, value in values.items() if name in _LAUNCH or _BUILD.fullmatch(name)}
    chosen = {name: value for name, value in tuning.items() if value not in _LAUNCH.get(name, (value,))}
    parameters = {name: value for name, value in values.items() if name not in tuning and name != "conv_kind"}
    provider = row["Provider"]
    kind = " ".join(filter(None, (row["OperationKind"].lower(), texts.get("conv_kind"))))  # forward or backward
    kernel = row["Operation"] if provider.upper() == "CUTLASS" else f"{provider} {row['Operation']}"
    symbol = " ".join([kernel, *described(tuning)])
    result = Result(
        benchmark=kind,
        parameters=parameters,
        kernel=" ".join([kernel, *readable(chosen)]),
        symbol=symbol,
        build=_tiling(texts),
        project=provider,
        external_id=f"{kind}/{','.join(described(parameters))}/{symbol}",
        protocol=_PROTOCOL,
        hardware=hardware,
        outcome=outcome,
        verified=not sound or disposition == "passed",
    )
    results.add(record, result)


def _tiling(texts: Mapping[str, str]) -> str:
    shapes = {
        part: "x".join(filter(None, (texts.get(f"{part}_{axis}") for axis in "mnk"))) for part in ("cta", "cluster")
    }
    return ", ".join(f"{part} {size}" for part, size in (shapes | {"stages": texts.get("stages", "")}).items() if size)


IMPORTER = FileImporter("cutlass-profiler", "1", _recognises, _read, again=one_record(_read))
