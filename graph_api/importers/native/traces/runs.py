"""One trace as a run."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NotRequired, TypedDict

from graph_api.errors import ExpectedError
from graph_api.importers.files import UpstreamFile
from graph_api.importers.native.conversions import artifact, nanoseconds, present, software_of
from graph_api.importers.native.dates import instant
from graph_api.importers.native.parameters import fitted, named_implementation
from graph_api.importers.native.places import Place
from graph_api.importers.native.recording import Record, Recorder, Spec, publishable
from graph_api.importers.native.traces.definitions import COMPARATOR, Definition, Entry
from graph_api.importers.native.traces.dialects import Dialect, traced_hardware
from graph_api.importers.native.traces.solutions import Solution
from graph_api.importers.options import ImportOptions
from graph_api.importers.syntax.json_nodes import json_documents
from graph_api.manifests.canonical import digest_of_bytes
from graph_api.manifests.fields import NonNegative, Text200
from graph_api.manifests.validation import validator

TIMER_FALLBACK = b"Falling back to CUDA events"


class _Environment(TypedDict, total=False):
    hardware: str | None
    device: str | None  # `hardware` until October 2025
    libs: dict[str, str] | None


class _Performance(TypedDict):
    latency_ms: NonNegative
    reference_latency_ms: NotRequired[Any]
    speedup_factor: NotRequired[Any]


class _Evaluation(TypedDict):
    status: str
    timestamp: str
    environment: _Environment
    log: NotRequired[str | None]
    correctness: NotRequired[dict[str, Any] | None]
    performance: NotRequired[_Performance | None]


class Trace(TypedDict):
    definition: Text200
    solution: NotRequired[Text200 | None]
    workload: Entry
    evaluation: NotRequired[Any]


check_trace = validator(Trace, "RECORD_INVALID")
_check_evaluation = validator(_Evaluation, "RECORD_INVALID")


@dataclass(frozen=True, slots=True)
class Joined:
    """What a trace names, found in other files."""

    dialect: Dialect
    definition: Definition
    solution: Solution | None
    listed: tuple[Record, Entry] | None  # its entry in `workload.jsonl`, which counts over the embedded one
    solution_place: Place | None
    published: bool = False
    timer_fell_back: bool = False
    own: Sequence[str] = ()  # of "definition", "workload" and "timer", those whose digests cover all that is known


def records_of(file: UpstreamFile) -> Iterator[Record]:
    """JSON lines, one object, or an array."""
    for index, node in enumerate(json_documents(file)):
        if node.shape == "list" and index == 0:
            yield from (Record.at(file, item, number) for number, item in node.children())
        else:
            yield Record.at(file, node)


def add_run(recorder: Recorder, record: Record, trace: Trace, joined: Joined, options: ImportOptions) -> None:
    evaluation = _check_evaluation(trace["evaluation"])
    dialect, definition, name = joined.dialect, joined.definition, trace.get("solution") or ""
    if joined.solution:
        implementation = joined.solution.add(recorder, definition, joined.solution_place, options)
    else:
        code = named_implementation(definition.add_operation(recorder), name, {})
        implementation = recorder.add("ImplementationRevision", code, record, name, project=options.project)
    environment = evaluation["environment"]
    if not (gpu := environment.get("hardware") or environment.get("device") or options.gpu):
        raise ExpectedError("GPU_MISSING", "Expected the name of a GPU, found none. Give --gpu.", ["environment"])
    status, log = evaluation["status"].lower(), evaluation.get("log")
    timer = "cuda_events" if "timer" in joined.own else None
    software = software_of(environment.get("libs") or {}, {} if joined.published else options.versions)
    run = present(
        implementationDigest=implementation,
        workloadDigest=definition.add_case(
            recorder, *(joined.listed or (record, trace["workload"])), own="workload" in joined.own
        ),
        protocolDigest=recorder.protocol(dialect.protocol(options.harness_version, timer), record),
        environmentDigest=recorder.environment(traced_hardware(gpu), record, software),
        status="suspected_reward_hack" if status == "reward_hack" else status,
        observedAt=instant(evaluation["timestamp"], "timestamp"),
        correctness=_correctness(evaluation.get("correctness")),
        sourceNative={"source": dialect.name, "benchmark": definition.name},
        evidence={"logs": artifact(digest_of_bytes(log.encode()))} if log else None,
    )
    if performance := evaluation.get("performance"):
        run["timing"] = {
            "primaryStatistic": "mean",
            "latencyNs": {"mean": nanoseconds(performance["latency_ms"], "ms")},
        }
        run["sourceNative"]["metrics"] = numbers(**performance)
    companions = {"definition": definition.record.file}
    companions |= {"solution": joined.solution.record.file} if joined.solution else {}
    companions |= {"workloads": joined.listed[0].file} if joined.listed else {}
    reading = {
        "dialect": dialect.name,
        "place": list(joined.solution_place or ()),
        "own": list(joined.own),
        "options": options.given("gpu", "harness_version", "repository", "commit")
        | ({} if joined.published else options.given("software")),
    }
    uuid = trace["workload"].get("uuid")
    notes = {"timer": "CUDA events, since CUPTI was missing"} if joined.timer_fell_back else None
    recorder.run(
        run,
        record,
        f"{name} · {definition.title_of(trace['workload'], own='workload' in joined.own)} · {gpu}",
        dialect.upstream.source if joined.published else dialect.own,
        reading=reading,
        companions=list(companions.values()),
        origin={
            "external_id": publishable(fitted("/".join(filter(None, (definition.name, name, uuid))), 500), 500),
            "claims": notes,
        },
        labels=notes,
    )


def numbers(**values: object) -> Spec:
    """Those that are numbers: the harnesses write "NaN" and "Infinity" as text, and null for what they lack."""
    return {key: value for key, value in values.items() if type(value) in (int, float)}


def _correctness(given: dict[str, Any] | None) -> Spec | None:
    if given is None:
        return None
    absolute, relative = given.get("max_absolute_error"), given.get("max_relative_error")
    return {"comparator": COMPARATOR, **numbers(maximumAbsoluteError=absolute, maximumRelativeError=relative)}
