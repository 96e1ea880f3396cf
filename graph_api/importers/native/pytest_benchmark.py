"""The JSON of pytest-benchmark, from `--benchmark-json` or `--benchmark-save`. A test's parameters are its workload."""

import re
from functools import partial
from typing import Any, NotRequired, TypedDict

import orjson

from graph_api.importers.files import UpstreamFile
from graph_api.importers.importer import FileImporter, Outcomes, one_record
from graph_api.importers.native.conversions import UNSPECIFIED, hardware_of, identifier, present
from graph_api.importers.native.dates import instant
from graph_api.importers.native.places import own_results
from graph_api.importers.native.recording import Record, Recorder, Spec, publishable
from graph_api.importers.native.results import (
    Result,
    Results,
    check_variant_axes,
    passed,
    program_name,
    protocol_of,
    revision_of,
)
from graph_api.importers.options import ImportOptions
from graph_api.importers.syntax.json_nodes import MAX_RESULTS_BYTES, JsonNode, json_document, member, opens_an_object
from graph_api.manifests.fields import Count, NonNegative
from graph_api.manifests.validation import validator

_SOURCE = own_results("pytest-benchmark-local")
_MARK = re.compile(rb'"(?:machine_info|commit_info|stddev_outliers)"\s*:')
_ADDRESS = re.compile(rb" at 0x[0-9a-fA-F]+")  # in an object's `repr`; it changes with every run
_WRAPPED = re.compile(rb'(?<!\\)"UNSERIALIZABLE\[((?:[^"\\]|\\.)*)\]"')
_STATISTICS = {"median": "median", "mean": "mean", "min": "minimum", "max": "maximum"}


class _Commit(TypedDict, total=False):
    id: str | None
    dirty: bool | None


class _Head(TypedDict, total=False):
    commit_info: _Commit | None
    datetime: str
    version: str


class _Statistics(TypedDict):
    median: NonNegative
    mean: NotRequired[NonNegative]
    min: NotRequired[NonNegative]
    max: NotRequired[NonNegative]
    stddev: NotRequired[NonNegative]
    rounds: NotRequired[Count]


class _Benchmark(TypedDict):
    name: str
    fullname: NotRequired[str]
    params: NotRequired[dict[str, Any] | None]
    options: NotRequired[dict[str, Any] | None]
    stats: _Statistics


_check_head = validator(_Head, "RECORD_INVALID")
_check_benchmark = validator(_Benchmark, "RECORD_INVALID")


def _recognises(file: UpstreamFile, head: bytes) -> bool:
    return opens_an_object(head) and b'"benchmarks"' in head and bool(_MARK.search(head))


def _read(file: UpstreamFile, options: ImportOptions, only: str | None = None) -> Outcomes:
    parts = json_document(file, MAX_RESULTS_BYTES).members("pytest-benchmark's results")
    head = _check_head({key: parts[key].python_value() for key in _Head.__annotations__ if key in parts})
    options.require("pytest-benchmark names no GPU.", "gpu")
    if "datetime" not in head:
        options.require("The file has no time.", "observed_at")
    time = instant(head["datetime"], "datetime") if "datetime" in head else None
    nodes = member(parts, "benchmarks").items("the benchmarks")
    objects = (dict(node.children()) for node in nodes if node.shape == "object")
    check_variant_axes(options, (name for each in objects if "params" in each for name in _names(each["params"])))
    results = Results(Recorder(IMPORTER, only), _SOURCE, "pytest-benchmark", options)
    records = (Record.at(file, node, "benchmarks", index) for index, node in enumerate(nodes))
    yield from results.recorder.each(records, partial(_add, results, head, time))


def _names(parameters: JsonNode) -> list[str]:
    return list(dict(parameters.children())) if parameters.shape == "object" else []


def _add(results: Results, head: _Head, time: str | None, record: Record) -> None:
    given = _check_benchmark(record.json.python_value())
    test, _, case = given.get("fullname", given["name"]).partition("[")
    module, _, function = test.partition("::") if "::" in test else ("", "", test)
    module = publishable(module) or program_name(module)
    written = orjson.dumps(given.get("params") or {})
    parameters = orjson.loads(_ADDRESS.sub(b"", _WRAPPED.sub(rb'"\1"', written)))
    # Where the values do not tell the cases apart, as two objects or lambdas may not, pytest's id for them does.
    if case and (not parameters or re.search(rb"(?:object|<lambda>) at 0x|\.\.\.", written)):
        parameters["case"] = case.removesuffix("]")
    settings = dict(given.get("options") or {})
    timer = identifier(str(settings.pop("timer", UNSPECIFIED)))
    stats: dict[str, Any] = dict(given["stats"])
    times = {field: stats.get(name) for name, field in _STATISTICS.items()}
    harness = present(name="pytest-benchmark", version=head.get("version"))
    result = Result(
        program=module,
        benchmark=function,
        parameters=parameters,
        kernel=function,
        symbol="::".join(filter(None, (module, function))),
        external_id="::".join(filter(None, (module, function))) + (f"[{case}" if publishable(case) else ""),
        protocol=protocol_of(harness, timer, "median", "pytest_benchmark", "Calls, by the host's clock", settings),
        hardware=hardware_of(results.options.gpu or ""),
        outcome=passed("median", "s", times, stats.get("rounds"), stats.get("stddev")),
        observed_at=time,
        revision=_revision(head.get("commit_info") or {}),
    )
    results.add(record, result)


def _revision(commit: _Commit) -> Spec | None:
    """A work tree with changes is not its commit."""
    if not re.fullmatch("[0-9a-f]{7,64}", name := commit.get("id") or ""):
        return None
    return revision_of(f"{name}-dirty" if commit.get("dirty") else name)


IMPORTER = FileImporter("pytest-benchmark", "1", _recognises, _read, again=one_record(_read))
