"""nvbench's JSON."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NotRequired, TypedDict

from graph_api.errors import ExpectedError
from graph_api.importers.files import UpstreamFile
from graph_api.importers.importer import FileImporter, Outcomes, one_record
from graph_api.importers.native.conversions import hardware_of, present
from graph_api.importers.native.nvbench.arguments import Arguments
from graph_api.importers.native.nvbench.states import SOURCE, WAYS, State, device_hardware, outcomes_of
from graph_api.importers.native.recording import Record, Recorder, Spec
from graph_api.importers.native.results import Results, program_name
from graph_api.importers.options import ImportOptions, option_error
from graph_api.importers.outcomes import Skipped
from graph_api.importers.syntax.json_nodes import MAX_RESULTS_BYTES, JsonNode, json_document, member, opens_an_object
from graph_api.manifests.fields import COMMIT_PATTERN, Count, Natural, Number
from graph_api.manifests.validation import shown, validator

_MARK = re.compile(rb'"sm_version"\s*:|"nvbench"\s*:\s*\{|"tag"\s*:\s*"nv\\?/')
_STOPPING = ("min_samples", "min_time", "max_noise", "timeout", "cold_warmup_runs", "batch_target_time")
_READ_TAGS = re.compile(rf"nv/(?:{'|'.join(WAYS)})/(?:time/|bw/|sample_size)")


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
    return opens_an_object(head) and bool(_MARK.search(head))


def _read(file: UpstreamFile, options: ImportOptions, only: str | None = None) -> Outcomes:
    parts = json_document(file, MAX_RESULTS_BYTES).members("nvbench's results")
    if "meta" not in parts:
        message = "Expected nvbench's JSON of version 1.0 or later, found the older shape, which has no 'meta'."
        raise ExpectedError("FORMAT_OUTDATED", message)
    options.require("nvbench does not record when it ran.", "observed_at")
    head = _check_head({key: parts[key].python_value() for key in ("meta", "devices") if key in parts})
    benchmarks = [each.members("a benchmark") for each in member(parts, "benchmarks").items("the benchmarks")]
    axes = b"".join(benchmark["axes"].written for benchmark in benchmarks if "axes" in benchmark)
    for axis in options.variant_axis:
        if f'"{axis}"'.encode() not in axes:
            raise option_error("variant_axis", "the name of an axis in the file", axis)
    results = Results(Recorder(IMPORTER, only), SOURCE, "nvbench", options)
    arguments = Arguments(head["meta"].get("argv", [])[1:])
    for index, benchmark in enumerate(benchmarks):
        if "states" not in benchmark:
            yield Skipped("nvbench benchmarks that were only listed")
            continue
        reader = _Benchmark(results, head, _check_name(member(benchmark, "name").value()), arguments.method_of(index))
        yield from results.recorder.each(reader.states(file, index, benchmark["states"]), reader.read)


class _Benchmark:
    def __init__(self, results: Results, head: _Head, name: str, method: Mapping[str, Any]) -> None:
        self._results, self._name, self._method = results, name, method
        self._devices = {device["id"]: device for device in head["devices"] or ()}
        self._program = program_name(next(iter(head["meta"].get("argv", ())), "")) or "unknown"
        build = head["meta"]["version"]["nvbench"]
        commit = build.get("git_sha", "")  # nvbench's own, not the kernel's
        is_exact = re.fullmatch(COMMIT_PATTERN, commit) and not build.get("git_is_dirty")
        self._harness = present(name="nvbench", version=build.get("string"), commit=commit if is_exact else None)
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
        written = _check_state(given)
        outcomes: dict[str, Spec] = {"cold": {"status": "runtime_error"}}
        if not written.get("is_skipped"):
            outcomes = outcomes_of(_numbers(written.get("summaries") or []))
        elif not written.get("skip_reason", "").startswith("Unexpected error"):
            outcomes = {}
        if not outcomes:
            why = "that the benchmark skipped" if written.get("is_skipped") else "with no timing"
            self._results.recorder.note(Skipped(f"nvbench states {why}"))
            return
        device, gpu = self._device(written.get("device")), self._results.options.gpu or ""
        state = State(
            program=self._program,
            benchmark=self._name,
            device=written.get("device"),
            axes={axis["name"]: _axis_value(axis) for axis in written.get("axis_values") or ()},
            ordinal=self._ordinal,
            hardware=device_hardware(device["name"] or gpu, device["sm_version"]) if device else hardware_of(gpu),
            settings={"eccEnabled": device["ecc_state"]} if device and "ecc_state" in device else None,
            harness=self._harness,
            method={**self._method, **_check_stopping({key: given[key] for key in _STOPPING if key in given})},
        )
        for result in state.results(outcomes):
            self._results.add(record, result)

    def _device(self, device_id: int | None) -> _Device | None:
        """A state that ran on the host alone names none. The file's only one then stands for its machine."""
        if device_id is None:
            return next(iter(self._devices.values())) if len(self._devices) == 1 else None
        if device_id not in self._devices:
            raise ExpectedError("RECORD_INVALID", f"Expected the id of a listed device, found {device_id}.", ["device"])
        return self._devices[device_id]


def _numbers(summaries: Sequence[_Summary]) -> dict[str, float | None]:
    values = {each["tag"]: item for each in summaries for item in each.get("data") or () if item["name"] == "value"}
    if empty := [each["tag"] for each in summaries if each["tag"].endswith("/mean") and each["tag"] not in values]:
        raise ExpectedError("RECORD_INVALID", "Expected data named 'value' in the summary, found none.", empty[:1])
    numbers = {tag: _number(item) for tag, item in values.items() if _READ_TAGS.match(tag)}
    return {tag: number if math.isfinite(number) else None for tag, number in numbers.items()}


def _number(item: _Value) -> float:
    try:
        return float(item["value"])
    except ValueError:
        raise ExpectedError("VALUE_INVALID", f"Expected a number, found {shown(item['value'])}.") from None


def _axis_value(axis: _Value) -> Any:
    """Text, unless a manifest can hold it as a number."""
    is_number = axis.get("type") in ("int64", "float64") and abs(_number(axis)) < 2**53
    return _number(axis) if is_number else axis["value"]


IMPORTER = FileImporter("nvbench", "2", _recognises, _read, again=one_record(_read))
