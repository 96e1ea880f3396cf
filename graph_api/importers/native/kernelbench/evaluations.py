"""`eval_results.json`: for each problem's number, how each generated kernel fared."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, NotRequired, TypedDict

from graph_api.errors import ExpectedError
from graph_api.importers.files import UpstreamFile
from graph_api.importers.importer import Outcomes
from graph_api.importers.native.conversions import hardware_of, software_of
from graph_api.importers.native.kernelbench import manifests
from graph_api.importers.native.recording import Record, Recorder
from graph_api.importers.options import ImportOptions
from graph_api.importers.syntax.json_nodes import json_document
from graph_api.manifests.fields import Natural, Number
from graph_api.manifests.validation import shown, validator
from graph_api.policy.names import KERNEL_LABEL


class Sample(NamedTuple):
    path: str  # the problem's, in the checkout
    problem: UpstreamFile
    kernel: UpstreamFile | None


class _Result(TypedDict):
    sample_id: NotRequired[Natural]
    compiled: bool
    correctness: bool
    metadata: NotRequired[dict[str, Any] | None]
    runtime: NotRequired[Number | None]
    runtime_stats: NotRequired[manifests.Statistics | None]


_check_result = validator(_Result, "RECORD_INVALID")


@dataclass(frozen=True, slots=True)
class Evaluations:
    recorder: Recorder
    options: ImportOptions
    name: str  # the run's folder
    sample_of: Callable[[str, int], Sample]  # by problem number and sample id

    def outcomes(self, file: UpstreamFile) -> Outcomes:
        return self.recorder.each(_entries(file), partial(self._entry, manifests.only_gpu(file)))

    def _entry(self, only_gpu: str | None, record: Record) -> None:
        recorder, options = self.recorder, self.options
        if not re.fullmatch("[0-9]{1,9}", number := record.locator.split("/")[1]):
            raise ExpectedError("RECORD_INVALID", f"Expected a problem's number, found {shown(number)}.")
        result = _check_result(record.json.python_value())
        sample_id, said = result.get("sample_id", 0), result.get("metadata") or {}
        sample = self.sample_of(number, sample_id)
        problem = manifests.add_problem(recorder, sample.problem, sample.path, options.precision)
        external_id = f"{self.name}/{sample.path.partition('/')[2]}/{sample_id}"
        revision = options.given("repository", "commit")
        if sample.kernel:
            kernel_record, source = manifests.source_code(sample.kernel, "kernel.py")
        else:
            kernel_record, source, revision["version"] = record, None, f"{self.name[:80]}/sample-{sample_id}"
        code = manifests.implementation(problem, {"symbol": "ModelNew.forward"}, source, revision, {})
        statistics = result.get("runtime_stats") or {}
        if (runtime := result.get("runtime") or 0) > 0:
            statistics.setdefault("mean", runtime)
        native = {"source": manifests.OWN.slug, "benchmark": self.name, "externalId": external_id}
        gpu = str(statistics.get("hardware") or said.get("hardware") or only_gpu or options.gpu or "")
        title = f"{problem.title} · {self.name} · sample {sample_id}"
        run = {
            "implementationDigest": recorder.add(
                "ImplementationRevision",
                code,
                kernel_record,
                title,
                project=options.project or self.name,
                labels={KERNEL_LABEL: f"{self.name} · sample {sample_id}"},
            ),
            "workloadDigest": problem.workload,
            "protocolDigest": recorder.protocol(manifests.OWN_PROTOCOL, record),
            "environmentDigest": recorder.environment(hardware_of(gpu), record, software_of({}, options.versions)),
            "observedAt": options.observed_at,
            **(manifests.timed(statistics, native) if "mean" in statistics else {"sourceNative": native}),
            "status": _status(result, said, is_timed="mean" in statistics),
        }
        used = options.given("observed_at", "precision", "gpu", "repository", "commit", "software")
        reading = {"name": self.name, "problem": sample.path, "options": used}
        companions = [sample.problem, sample.kernel] if sample.kernel else [sample.problem]
        recorder.run(run, record, title, manifests.OWN, reading=reading, companions=companions)


def _status(result: _Result, said: dict[str, Any], *, is_timed: bool) -> str:
    if result["compiled"] and result["correctness"]:
        if said.get("excessive_speedup"):
            return "suspected_reward_hack"
        return (
            "passed" if is_timed else "runtime_error" if "error_during_performance" in said else "incomplete_evidence"
        )
    if "timed out" in str(said.get("error", "")).lower():
        return "timeout"
    if said.keys() & {"runtime_error", "cuda_error", "gpu_error", "other_error", "error"}:
        return "runtime_error"
    if not result["compiled"]:
        return "compile_error"
    return "incorrect_shape" if "shape mismatch" in str(said.get("correctness_issue")) else "incorrect_numerical"


def _entries(file: UpstreamFile) -> Iterator[Record]:
    for number, node in json_document(file).members("the problems").items():
        if node.shape == "list":
            yield from (Record.at(file, sample, number, index) for index, sample in node.children())
        else:  # before October 2025 a problem had one sample
            yield Record.at(file, node, number)
