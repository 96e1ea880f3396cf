"""The JSON of NVIDIA's nvbench. A timed state gives one run for each way in which it was measured."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NotRequired

from typing_extensions import TypedDict

from graph_api.errors import ExpectedError
from graph_api.importers.files import UpstreamFile
from graph_api.importers.importer import FileImporter, Outcomes
from graph_api.importers.native.conversions import hardware_of, nanoseconds, present
from graph_api.importers.native.parameters import add_problem, described, fitted, named_implementation
from graph_api.importers.native.places import own_results
from graph_api.importers.native.recording import Record, Recorder, Spec
from graph_api.importers.options import ImportOptions, option_error
from graph_api.importers.outcomes import Skipped
from graph_api.importers.syntax.json_nodes import JsonNode, json_document
from graph_api.ledger.facts import Origin
from graph_api.manifests.fields import COMMIT_PATTERN, Count, Natural, Number
from graph_api.manifests.validation import shown, validator

MAX_NVBENCH_BYTES = 256 * 2**20

_SOURCE = own_results("nvbench", "nvbench")
_MARK = re.compile(rb'"sm_version"\s*:|"nvbench"\s*:\s*\{|"tag"\s*:\s*"nv\\?/')
_STOPPING = ("min_samples", "min_time", "max_noise", "timeout", "cold_warmup_runs", "batch_target_time")
_WAYS = {  # the clock in its tags, the timer, what is timed
    "cold": ("gpu", "cuda_events", "Single launches, each after the L2 cache is flushed"),
    "batch": ("gpu", "cuda_events", "Launches back to back, with warm caches"),
    "cpu_only": ("cpu", "host_clock", "Host code alone"),
}
_STATISTICS = {"mean": "mean", "median": "median", "min": "minimum", "max": "maximum"}
_RATES = {"item_rate": "items_per_s", "global/bytes_per_second": "bytes_per_s"}


class _Device(TypedDict):
    id: Natural
    name: str
    sm_version: Count
    ecc_state: NotRequired[bool]


class _Build(TypedDict, total=False):
    string: str
    git_sha: str
    git_is_dirty: bool


class _Versions(TypedDict):
    nvbench: _Build


class _Meta(TypedDict):
    argv: NotRequired[list[str]]
    version: _Versions


class _Head(TypedDict):
    meta: _Meta
    devices: list[_Device] | None


class _Value(TypedDict):
    name: str
    type: NotRequired[str]
    value: str


class _Summary(TypedDict):
    tag: str
    data: NotRequired[list[_Value] | None]


class _State(TypedDict, total=False):
    device: Natural | None
    axis_values: list[_Value] | None
    summaries: list[_Summary] | None
    is_skipped: bool
    skip_reason: str


_check_head = validator(_Head, "RECORD_INVALID")
_check_state = validator(_State, "RECORD_INVALID")
_check_name = validator(str, "RECORD_INVALID")
_check_stopping = validator(dict[str, Number], "RECORD_INVALID")


def _recognises(file: UpstreamFile, head: bytes) -> bool:
    return head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{") and bool(_MARK.search(head))


def _read(file: UpstreamFile, options: ImportOptions, only: str | None = None) -> Outcomes:
    parts = json_document(file, MAX_NVBENCH_BYTES).members("nvbench's results")
    if "meta" not in parts:
        message = "Expected nvbench's JSON of version 1.0 or later, found the older shape, which has no 'meta'."
        raise ExpectedError("FORMAT_OUTDATED", message)
    options.require("nvbench does not record when it ran.", "observed_at")
    head = _check_head({key: parts[key].python_value() for key in ("meta", "devices") if key in parts})
    benchmarks = [each.members("a benchmark") for each in _member(parts, "benchmarks").items("the benchmarks")]
    axes = b"".join(benchmark["axes"].written for benchmark in benchmarks if "axes" in benchmark)
    for axis in options.variant_axis:
        if f'"{axis}"'.encode() not in axes:
            raise option_error("variant_axis", "the name of an axis in the file", axis)
    recorder = Recorder(IMPORTER.name, only)
    for index, benchmark in enumerate(benchmarks):
        if "states" not in benchmark:
            yield Skipped("nvbench benchmarks that were only listed")
            continue
        reader = _Benchmark(recorder, head, _check_name(_member(benchmark, "name").value()), options)
        yield from recorder.each(reader.states(file, index, benchmark["states"]), reader.read)


def _again(file: UpstreamFile, origin: Origin, companions: Sequence[UpstreamFile], options: ImportOptions) -> Outcomes:
    return _read(file, options, origin.locator)


def _member(members: Mapping[str, JsonNode], key: str) -> JsonNode:
    if key not in members:
        raise ExpectedError("RECORD_INVALID", f"Expected the field {key!r}, found none.")
    return members[key]


class _Benchmark:
    def __init__(self, recorder: Recorder, head: _Head, name: str, options: ImportOptions) -> None:
        self._recorder, self._name, self._options = recorder, name, options
        self._build = head["meta"]["version"]["nvbench"]
        self._devices = {device["id"]: device for device in head["devices"] or ()}
        program = re.split(r"[/\\]", next(iter(head["meta"].get("argv", ())), ""))[-1]
        self._program = program.removesuffix(".exe") or "unknown"
        self._seen: Counter[str] = Counter()
        self._ordinal = 0

    def states(self, file: UpstreamFile, index: int, states: JsonNode) -> Iterator[Record]:
        """A benchmark may list the same axis values twice, so equal states are counted as they pass."""
        for number, state in enumerate([] if states.written == b"null" else states.items("the states")):
            try:
                given = state.python_value()
                key = repr((given.get("device"), given.get("axis_values"))) if isinstance(given, dict) else ""
            except ExpectedError:
                key = ""  # `read` reports it
            self._seen[key] += 1
            self._ordinal = self._seen[key]
            yield Record.at(file, state, "benchmarks", index, "states", number)

    def read(self, record: Record) -> None:
        given = record.json.python_value()
        state = _check_state(given)
        results: dict[str, Spec] = {"cold": {"status": "runtime_error"}}
        if not state.get("is_skipped"):
            results = _results(state.get("summaries") or [])
        elif not state.get("skip_reason", "").startswith("Unexpected error"):
            results = {}
        if not results:
            why = "that the benchmark skipped" if state.get("is_skipped") else "with no timing"
            self._recorder.note(Skipped(f"nvbench states {why}"))
            return
        recorder, options = self._recorder, self._options
        values = {axis["name"]: _axis_value(axis) for axis in state.get("axis_values") or ()}
        variant = {name: value for name, value in values.items() if name in options.variant_axis}
        parameters = {name: value for name, value in values.items() if name not in variant}
        project = options.project or self._program
        problem = add_problem(recorder, record, project, self._name, parameters)
        symbol = " ".join([f"{self._program}::{self._name}", *described(variant)])
        code = named_implementation(problem.operation, symbol, options.given("repository", "commit"))
        shared = {
            "implementationDigest": recorder.add("ImplementationRevision", code, record, symbol, project=project),
            "workloadDigest": problem.workload,
            "environmentDigest": self._environment(state.get("device"), record),
            "observedAt": options.observed_at,
        }
        stopping = _check_stopping({key: given[key] for key in _STOPPING if key in given})
        settings = ",".join([f"Device={state.get('device')}", *described(values)])
        settings += f"#{self._ordinal}" if self._ordinal > 1 else ""
        reading = {"options": options.given("observed_at", "project", "repository", "commit", "variant_axis", "gpu")}
        for way, result in results.items():
            external_id = fitted(f"{self._program}/{self._name}/{settings}/{way}", 500)
            run = {
                **shared,
                **result,
                "protocolDigest": recorder.add(
                    "BenchmarkProtocol", self._protocol(way, stopping), record, f"nvbench {way}"
                ),
                "sourceNative": {"source": "nvbench", "benchmark": self._name, "externalId": external_id},
            }
            recorder.run(run, record, f"{self._name} · {settings} · {way}", _SOURCE, reading=reading)

    def _environment(self, device_id: int | None, record: Record) -> str:
        if device_id is None:
            return self._recorder.environment(hardware_of("unknown"), record)
        if not (device := self._devices.get(device_id)):
            raise ExpectedError("RECORD_INVALID", f"Expected the id of a listed device, found {device_id}.", ["device"])
        # The memory size is left out: it changes with the driver, which would split one card's history.
        hardware = hardware_of(device["name"] or self._options.gpu or "") | {
            "vendor": "nvidia",
            "architecture": f"sm_{device['sm_version'] // 10}",
        }
        settings = {"eccEnabled": device["ecc_state"]} if "ecc_state" in device else None
        return self._recorder.environment(hardware, record, **present(settings=settings))

    def _protocol(self, way: str, stopping: Mapping[str, float]) -> Spec:
        _, timer, timed = _WAYS[way]
        commit = self._build.get("git_sha", "")  # nvbench's own, not the kernel's
        is_exact = re.fullmatch(COMMIT_PATTERN, commit) and not self._build.get("git_is_dirty")
        return {
            "harness": present(name="nvbench", version=self._build.get("string"), commit=commit if is_exact else None),
            "measurement": {"timer": timer, "primaryStatistic": "mean"},
            "comparability": {"family": f"nvbench_{way}", "notes": "; ".join([timed, *described(stopping)]) + "."},
        }


def _results(summaries: Sequence[_Summary]) -> dict[str, Spec]:
    values = {each["tag"]: item for each in summaries for item in each.get("data") or () if item["name"] == "value"}
    if empty := [each["tag"] for each in summaries if each["tag"].endswith("/mean") and each["tag"] not in values]:
        raise ExpectedError("RECORD_INVALID", "Expected data named 'value' in the summary, found none.", empty[:1])

    def number(tag: str) -> float | None:
        """None where it is absent or, as the noise of too few samples is, infinite."""
        return value if tag in values and math.isfinite(value := _number(values[tag])) else None

    results = {}
    for way, (clock, *_) in _WAYS.items():
        times = f"nv/{way}/time/{clock}"
        if f"{times}/mean" not in values:
            continue
        seconds = present(**{field: number(f"{times}/{name}") for name, field in _STATISTICS.items()})
        if seconds.get("mean", 0) <= 0:
            message = f"Expected a time above 0, found {shown(values[f'{times}/mean']['value'])}."
            raise ExpectedError("VALUE_INVALID", message, [f"{times}/mean"])
        listed = [("throughput", unit, "mean", number(f"nv/{way}/bw/{tag}")) for tag, unit in _RATES.items()]
        if (noise := number(f"{times}/stdev/relative")) is not None:
            listed.insert(0, ("latency", "ns", "std", nanoseconds(noise * seconds["mean"], "s")))
        measurements = [
            {"metric": metric, "unit": unit, "statistic": statistic, "value": value}
            for metric, unit, statistic, value in listed
            if value is not None
        ]
        latencies = {field: nanoseconds(value, "s") for field, value in seconds.items()}
        timing = present(primaryStatistic="mean", samples=number(f"nv/{way}/sample_size"), latencyNs=latencies)
        results[way] = present(status="passed", timing=timing, measurements=measurements or None)
    return results


def _number(item: _Value) -> float:
    try:
        return float(item["value"])
    except ValueError:
        raise ExpectedError("VALUE_INVALID", f"Expected a number, found {shown(item['value'])}.") from None


def _axis_value(axis: _Value) -> Any:
    """Text, unless a manifest can hold it as a number."""
    is_number = axis.get("type") in ("int64", "float64") and abs(_number(axis)) < 2**53
    return _number(axis) if is_number else axis["value"]


IMPORTER = FileImporter("nvbench", "1", _recognises, _read, again=_again)
