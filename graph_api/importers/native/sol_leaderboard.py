"""Replies of the SOL-ExecBench leaderboard's API. A submission is one run over its kernel's suite of cases."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NotRequired, TypedDict

import orjson

from graph_api.errors import ExpectedError
from graph_api.importers.files import UpstreamFile
from graph_api.importers.importer import Outcomes, Reading, SetImporter
from graph_api.importers.native.conversions import nanoseconds, present
from graph_api.importers.native.dates import instant
from graph_api.importers.native.recording import Record, Recorder, Spec, publishable
from graph_api.importers.native.traces.definitions import COMPARATOR, Definition
from graph_api.importers.native.traces.dialects import SOL_LEADERBOARD, support, traced_hardware
from graph_api.importers.native.traces.runs import numbers
from graph_api.importers.options import ImportOptions
from graph_api.importers.outcomes import Skipped
from graph_api.importers.syntax.json_nodes import json_document, member
from graph_api.ledger.facts import CorrectionFact, Origin
from graph_api.manifests.canonical import digest_of_bytes
from graph_api.manifests.fields import Integer, Natural, Number
from graph_api.manifests.validation import shown, validator

API = f"{SOL_LEADERBOARD.url}/api"

_REPLY = rb'\A(?:\xef\xbb\xbf)?\s*\{[^{]*+(?<=[\s:])\{(?s:.*)"%b"\s*:'
_SUBMISSIONS = re.compile(_REPLY % b"submissions" + rb"\s*\[")
_LIST = re.compile(_REPLY % b"kernels" + rb"\s*\[")
_KERNEL = re.compile(_REPLY % b"(?:sol_is_dummy|sol_ms|gpu_types)")
_DATA = re.compile(rb'\A[^{]*\{[^{]*"data"\s*:\s*\{')
_FAILURES = {
    "TIMEOUT": "timeout",
    "COMPILE_ERROR": "compile_error",
    "FAILED": "runtime_error",
    "ERROR": "runtime_error",
}
_METRICS = ("latency_ms", "sol_score", "avg_speedup", "fast_1_count", "fast_1_total")


class _Listed(TypedDict):
    id: Natural
    tags: NotRequired[list[str] | None]


class _Case(TypedDict):
    uuid: NotRequired[str | None]
    axes: dict[str, Integer]
    sol_ms: NotRequired[Number | None]


class _Detail(_Listed):
    sol_is_dummy: NotRequired[bool | None]
    workloads: list[_Case]


class _Submission(TypedDict):
    id: Natural
    kernel_id: Natural | None
    status: str
    username: NotRequired[str | None]
    gpu_type: NotRequired[str | None]
    worker_id: NotRequired[str | None]
    is_correct: NotRequired[bool | None]
    is_disqualified: NotRequired[bool | None]
    disqualification_reason: NotRequired[str | None]
    latency_ms: NotRequired[Number | None]
    evaluation_stack_version: NotRequired[str | None]
    submitted_at: NotRequired[str | None]
    finished_at: NotRequired[str | None]


_check_list = validator(list[_Listed], "RECORD_INVALID")
_check_detail = validator(_Detail, "RECORD_INVALID")
_check_submission = validator(_Submission, "RECORD_INVALID")


class _Kernel:
    def __init__(self, record: Record, tags: dict[int, tuple[UpstreamFile, list[str]]]) -> None:
        value = record.json.python_value()
        self._detail = detail = _check_detail(value)
        self.id = detail["id"]
        listed = None if detail.get("tags") else tags.get(self.id)
        self.definition = Definition(record, value, listed[1] if listed else None)
        self.files = [record.file, listed[0]] if listed else [record.file]
        bounds = [case.get("sol_ms") or 0 for case in detail["workloads"]]
        self.least_possible_ms = 0 if detail.get("sol_is_dummy") else min(bounds, default=0)
        self._cases = [
            {
                "externalId": case.get("uuid") or _case_id(case["axes"]),
                "axes": {k.lower(): v for k, v in case["axes"].items()},
            }
            for case in detail["workloads"]
        ]

    def add_suite(self, recorder: Recorder) -> str:
        suite = {
            "operationSpecDigest": self.definition.add_operation(recorder),
            "cases": self._cases,
            "correctness": {
                "comparator": COMPARATOR,
                "description": "Correctness must pass on every case in the SOL evaluation stack.",
            },
            "aggregation": {"metric": "latency", "statistic": "mean"},
        }
        title = f"SOL workload suite: {self.definition.name}"  # as in KernelIndex
        return recorder.add("WorkloadSuite", suite, self.definition.record, title)


class _Leaderboard:
    def __init__(self, options: ImportOptions, only: str | None = None) -> None:
        self._options = options
        self._recorder = Recorder(IMPORTER, only)
        self._tags: dict[int, tuple[UpstreamFile, list[str]]] = {}
        self._kernels: dict[int, _Kernel] = {}

    def read_list(self, file: UpstreamFile) -> Outcomes:
        listed = _check_list(_below(file, "data", "kernels").json.python_value())
        self._tags |= {kernel["id"]: (file, kernel.get("tags") or []) for kernel in listed}
        yield Skipped("lists of leaderboard kernels, which hold no results")

    def read_kernel(self, file: UpstreamFile) -> Outcomes:
        yield from self._recorder.each(
            [_below(file, "data")], lambda record: self.hold(record).add_suite(self._recorder)
        )

    def hold(self, record: Record) -> _Kernel:
        kernel = _Kernel(record, self._tags)
        self._kernels[kernel.id] = kernel
        return kernel

    def read_submissions(self, file: UpstreamFile) -> Outcomes:
        nodes = _below(file, "data", "submissions").json.items("the submissions")
        records = (Record.at(file, node, "data", "submissions", index) for index, node in enumerate(nodes))
        yield from self._recorder.each(records, self._submission)

    def _submission(self, record: Record) -> None:
        recorder, written = self._recorder, record.json.python_value()
        given = _check_submission(written)
        if given["kernel_id"] is None or given["status"].upper() not in ("COMPLETED", *_FAILURES):
            why = "are about no single kernel" if given["kernel_id"] is None else f"are {shown(given['status'])}"
            recorder.note(Skipped(f"submissions that {why}"))
            return
        if not (kernel := self._kernels.get(given["kernel_id"])):
            message = f"Expected the reply of {API}/kernels/{given['kernel_id']} in the same import, found none."
            raise ExpectedError("DEFINITION_MISSING", message, ["kernel_id"])
        if not (time := given.get("finished_at") or given.get("submitted_at")):
            self._options.require("The submission has no time.", "observed_at")
        if not (gpu := given.get("gpu_type") or self._options.gpu or ""):
            self._options.require("The submission names no GPU.", "gpu")
        definition, user, version = (
            kernel.definition,
            given.get("username"),
            given.get("evaluation_stack_version") or "unknown",
        )
        code = {
            "projectRevision": {"version": f"submission-{given['id']}"},
            "operation": {"specDigest": definition.add_operation(recorder)},
            "callable": {"language": "unknown"},
            "support": support([gpu], definition.input_dtypes),
            "licensing": {},
        }
        name, latency = f"sol-submission-{given['id']}", max(given.get("latency_ms") or 0, 0)
        title = " · ".join(filter(None, (user, definition.name)))
        run = present(
            implementationDigest=recorder.add(
                "ImplementationRevision", code, record, title, name=name, project=user, project_prefix="sol-user-"
            ),
            workloadDigest=kernel.add_suite(recorder),
            protocolDigest=recorder.protocol(_protocol(version), record),
            environmentDigest=recorder.environment(
                traced_hardware(gpu), record, {"libraries": {"evaluation_stack": version}}
            ),
            status=_status(given, latency, kernel.least_possible_ms),
            observedAt=instant(time, "finished_at") if time else self._options.observed_at,
            timing={"primaryStatistic": "mean", "latencyNs": {"mean": nanoseconds(latency, "ms")}} if latency else None,
            sourceNative=present(
                source=SOL_LEADERBOARD.slug,
                benchmark=definition.name,
                externalId=str(given["id"]),
                metrics=numbers(**{key: written.get(key) for key in _METRICS}) or None,
            ),
        )
        fact = recorder.run(
            run,
            record,
            f"{title} · {gpu}",
            SOL_LEADERBOARD,
            reading={"options": self._options.given("observed_at", "gpu")},
            companions=kernel.files,
            origin={"url": f"{record.file.url or API + '/submissions'}?kernel_id={kernel.id}"},
            name=name,
            labels={"worker": given.get("worker_id")},
        )
        if given.get("is_disqualified"):  # a retraction, so that it also unranks the run if that was imported before
            reason = publishable(given.get("disqualification_reason"), 1000) or "no reason that can be shown"
            retraction = partial(CorrectionFact, "retraction", "Run", fact.manifest.digest, origin=fact.origin)
            recorder.note(retraction(f"Disqualified by the leaderboard: {reason}"))


def _claim(files: Sequence[UpstreamFile], options: ImportOptions) -> Iterator[Reading]:
    board = _Leaderboard(options)
    replies = [file for file in files if file.opens_with(_DATA)]
    lists = [file for file in replies if file.opens_with(_LIST)]
    pages = [file for file in replies if file.opens_with(_SUBMISSIONS)]
    others = {*lists, *pages}
    kernels = [file for file in replies if file not in others and file.opens_with(_KERNEL)]
    for read, group in ((board.read_list, lists), (board.read_kernel, kernels), (board.read_submissions, pages)):
        for file in group:
            file.publisher = SOL_LEADERBOARD
            yield Reading([file], read(file))


def _again(file: UpstreamFile, origin: Origin, companions: Sequence[UpstreamFile], options: ImportOptions) -> Outcomes:
    board = _Leaderboard(options, origin.locator)
    for listing in companions[1:]:
        yield from board.read_list(listing)
    board.hold(_below(companions[0], "data"))
    yield from board.read_submissions(file)


def _below(file: UpstreamFile, *keys: str) -> Record:
    node = json_document(file)
    for key in keys:
        node = member(node.members("a reply"), key)
    return Record.at(file, node, *keys)


def _status(given: _Submission, latency: float, least_possible: float) -> str:
    if failure := _FAILURES.get(given["status"].upper()):
        return failure
    if given.get("is_correct") is False:
        return "incorrect_numerical"
    if not given.get("is_correct") or not latency:
        return "incomplete_evidence"
    return "passed" if latency >= least_possible else "suspected_reward_hack"


def _case_id(axes: dict[str, int]) -> str:
    """Keys are ordered as JavaScript's `localeCompare` does: ignoring case, `_` first, lower case first on a tie."""
    keys = sorted(axes, key=lambda key: (key.lower().replace("_", " "), key.swapcase()))
    return digest_of_bytes(orjson.dumps({key: axes[key] for key in keys})).removeprefix("sha256:")[:12]


def _protocol(version: str) -> Spec:
    return {
        "harness": {"name": "SOL-ExecBench evaluation stack", "version": version},
        "measurement": {"timer": "harness_reported", "primaryStatistic": "mean"},
        "correctness": {"reference": "definition reference implementation", "comparator": COMPARATOR},
        "comparability": {
            "family": "sol_execbench_leaderboard",
            # Part of KernelIndex's digest, word for word.
            "notes": "Suite-mean latency and SOL-Score as published by the SOL-ExecBench leaderboard. Comparable only "
            "within one definition, GPU type, and evaluation stack version.",
        },
    }


IMPORTER = SetImporter("sol-execbench-leaderboard", "1", _claim, _again)
