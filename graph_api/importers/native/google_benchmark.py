"""The JSON of Google Benchmark. The repetitions of a benchmark are the samples of one run."""

import re
import statistics
from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Any, Literal, NotRequired, TypedDict

from graph_api.errors import ExpectedError
from graph_api.importers.files import UpstreamFile
from graph_api.importers.importer import FileImporter, Outcomes, one_record
from graph_api.importers.native.conversions import hardware_of, nanoseconds, present
from graph_api.importers.native.dates import instant
from graph_api.importers.native.parameters import described
from graph_api.importers.native.places import own_results
from graph_api.importers.native.recording import Record, Recorder, Spec
from graph_api.importers.native.results import Result, Results, check_variant_axes, passed, program_name, protocol_of
from graph_api.importers.native.tables.cells import MISSING
from graph_api.importers.options import ImportOptions
from graph_api.importers.outcomes import Skipped
from graph_api.importers.syntax.json_nodes import MAX_RESULTS_BYTES, json_document, member, opens_an_object
from graph_api.manifests.fields import Natural, Number
from graph_api.manifests.validation import validator

_SOURCE = own_results("google-benchmark-local")
_MARK = re.compile(rb'"(?:num_cpus|mhz_per_cpu|cpu_time)"\s*:')
_LIST = re.compile(rb'"benchmarks"\s*:\s*\[')
_PARTS = re.compile(r"(?:<[^<>]*+(?:<[^<>]*+>[^<>]*+)*+>|[^/])++")  # a template's arguments may hold a slash
_NAMED = re.compile(r"([^:<>{},]+):(?!:)(.+)", re.DOTALL)
_SIZE = re.compile(r"(-?\d{1,19})([kMG]?)", re.ASCII)  # the first versions wrote 8192 as 8k
_OLD_AGGREGATE = re.compile(r"(.+)_(mean|median|stddev|cv|BigO|RMS)", re.DOTALL)
_CLOCKS = ("manual_time", "real_time", "process_time")
_SETTINGS = ("min_time", "min_warmup_time", "iterations")
_RATES = {"bytes_per_second": "bytes_per_s", "items_per_second": "items_per_s"}


class _Context(TypedDict, total=False):
    date: str
    executable: str
    library_version: str


class _Entry(TypedDict):
    name: str
    run_name: NotRequired[str]
    run_type: NotRequired[str]
    aggregate_name: NotRequired[str]
    family_index: NotRequired[Natural]
    per_family_instance_index: NotRequired[Natural]
    repetitions: NotRequired[Natural]
    time_unit: NotRequired[Literal["ns", "us", "ms", "s"]]
    real_time: NotRequired[Number | Literal["NaN", "Infinity", "-Infinity"]]
    cpu_time: NotRequired[Any]
    bytes_per_second: NotRequired[Any]
    items_per_second: NotRequired[Any]
    error_occurred: NotRequired[bool]
    skipped: NotRequired[bool]


_check_context = validator(_Context, "RECORD_INVALID")
_check_entry = validator(_Entry, "RECORD_INVALID")
_Entries = list[tuple[str | None, _Entry]]  # each after the name of its aggregate, if it is one


def _recognises(file: UpstreamFile, head: bytes) -> bool:
    return opens_an_object(head) and bool(_LIST.search(head) and _MARK.search(head))


def _read(file: UpstreamFile, options: ImportOptions, only: str | None = None) -> Outcomes:
    parts = json_document(file, MAX_RESULTS_BYTES).members("Google Benchmark's results")
    context = _check_context(parts["context"].python_value()) if "context" in parts else {}
    options.require("Google Benchmark names no GPU.", "gpu")
    observed_at = _observed_at(context, options)
    results = Results(Recorder(IMPORTER, only), _SOURCE, "google-benchmark", options)
    nodes = member(parts, "benchmarks").items("the benchmarks")
    entries: list[tuple[Record, _Entry]] = []
    records = (Record.at(file, node, "benchmarks", index) for index, node in enumerate(nodes))
    refusals = Recorder(IMPORTER).each(records, lambda at: entries.append((at, _check_entry(at.json.python_value()))))
    yield from (refused for refused in refusals if only is None)
    names = {entry["name"] for _, entry in entries}
    runs: dict[tuple[str, object], tuple[Record, _Entries]] = {}
    for record, entry in entries:
        name, aggregate = _run_of(entry, names)
        if aggregate not in ("BigO", "RMS"):  # fits over a whole family
            registered = entry.get("family_index"), entry.get("per_family_instance_index")
            runs.setdefault((name, registered), (record, []))[1].append((aggregate, entry))
    check_variant_axes(options, (axis for name, _ in runs for axis in _parsed(name)[1]))
    seen: Counter[str] = Counter()
    for (name, _), (record, same) in runs.items():
        seen[name] += 1
        yield from results.recorder.each([record], partial(_add, results, context, observed_at, name, seen[name], same))


def _observed_at(context: _Context, options: ImportOptions) -> str | None:
    try:
        return instant(context.get("date", ""), "date")
    except ExpectedError:  # old versions wrote it as the locale had it
        options.require("The file has no date that reads one way only.", "observed_at")
        return None


def _run_of(entry: _Entry, names: set[str]) -> tuple[str, str | None]:
    """Before 2018 only a suffix marked an aggregate, and a benchmark's own name may end in `_mean` too."""
    suffixed = _OLD_AGGREGATE.fullmatch(entry["name"])
    if entry.get("run_type") == "iteration":
        return entry.get("run_name", entry["name"]), None
    if "run_name" in entry and "aggregate_name" in entry:
        return entry["run_name"], entry["aggregate_name"]
    if suffixed and (suffixed[2] in ("BigO", "RMS") or {f"{suffixed[1]}_mean", f"{suffixed[1]}_stddev"} <= names):
        return suffixed[1], suffixed[2]
    return entry["name"], "other" if entry.get("run_type") == "aggregate" else None


def _parsed(name: str) -> tuple[str, dict[str, Any], dict[str, Any]]:
    """`BM_copy<float>/64/k:8/min_time:0.5/manual_time` holds a benchmark, its parameters and its method."""
    function, *parts = _PARTS.findall(name) or [name]
    parameters: dict[str, Any] = {}
    method: dict[str, Any] = {}
    for part in parts:
        key, text = named.groups() if (named := _NAMED.fullmatch(part)) else (None, part)
        size = _SIZE.fullmatch(text)
        if part in _CLOCKS or key in _SETTINGS:
            method[key or part] = text if key else True
        elif not (key or size or parameters):
            function += f"/{part}"  # a fixture's test, or a captured case
        elif key != "repeats":
            value = int(size[1]) * 1024 ** " kMG".index(size[2] or " ") if size else text
            parameters[f"{key or 'arg'}{len(parameters)}" if not key or key in parameters else key] = value
    return function, parameters, method


def _add(
    results: Results, context: _Context, time: str | None, name: str, ordinal: int, entries: _Entries, record: Record
) -> None:
    if any(entry.get("error_occurred") for _, entry in entries):
        outcome: Spec | None = {"status": "runtime_error"}
    elif any(entry.get("skipped") for _, entry in entries):
        results.recorder.note(Skipped("benchmarks that skipped themselves"))
        return
    elif not (outcome := _outcome(entries)):
        results.recorder.note(MISSING)
        return
    function, parameters, method = _parsed(name)
    if ordinal > 1:  # the same name was registered again, for who knows what other work
        parameters["registration"] = ordinal
    timer, timed = "wall_clock", "Real time for an iteration, by the host's clock"
    if method.pop("manual_time", False):
        timer, timed = "manual", "The time that the benchmark reports for an iteration"
    harness = present(name="Google Benchmark", version=context.get("library_version") or None)
    program = program_name(context.get("executable", ""))
    result = Result(
        program=program,
        project=program or None,
        benchmark=function,
        parameters=parameters,
        kernel=function,
        external_id="/".join(filter(None, (program, function, ",".join(described(parameters))))),
        protocol=protocol_of(harness, timer, "mean", f"google_benchmark_{timer}", timed, method),
        hardware=hardware_of(results.options.gpu or ""),
        outcome=outcome or {},
        observed_at=time,
        detail="manual time" if timer == "manual" else None,
    )
    results.add(record, result)


def _outcome(entries: _Entries) -> Spec | None:
    """From the repetitions or, in a file that reports only those, from their aggregates."""
    aggregates = {aggregate: entry for aggregate, entry in entries if aggregate}
    repetitions = [entry for aggregate, entry in entries if not aggregate]
    basis = repetitions or [entry for name, entry in aggregates.items() if name == "mean"]
    if not (times := _numbers(basis, "real_time")):
        return None
    unit, samples = basis[0].get("time_unit", "ns"), len(times) if repetitions else basis[0].get("repetitions") or None
    spread: dict[str, float | None]
    if len(times) > 1:
        spread = {"median": statistics.median(times), "minimum": min(times), "maximum": max(times)}
        std: float | None = statistics.stdev(times)
    else:
        median, std = (
            _mean([aggregates[key]] if key in aggregates else [], "real_time") for key in ("median", "stddev")
        )
        spread = {"median": median}
    rates = {rate_unit: _mean(basis, key) for key, rate_unit in _RATES.items()}
    outcome = passed("mean", unit, {"mean": _mean(basis, "real_time"), **spread}, samples, std, rates)
    if (cpu := _mean(basis, "cpu_time")) is not None:
        listed = {"metric": "cpu_time", "unit": "ns", "statistic": "mean", "value": nanoseconds(cpu, unit)}
        outcome["measurements"] = [*outcome.get("measurements", ()), listed]
    return outcome


def _numbers(entries: Sequence[_Entry], key: str) -> list[float]:
    values = (entry.get(key) for entry in entries)
    return [value for value in values if isinstance(value, int | float) and abs(value) < 1e150]


def _mean(entries: Sequence[_Entry], key: str) -> float | None:
    return statistics.fmean(values) if (values := _numbers(entries, key)) else None


IMPORTER = FileImporter("google-benchmark", "1", _recognises, _read, again=one_record(_read))
