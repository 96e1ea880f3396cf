"""The manifests that KernelBench's timings and evaluations share."""

import math
import re
from dataclasses import dataclass
from functools import lru_cache
from typing import TypedDict

from graph_api.errors import ExpectedError
from graph_api.importers.files import UpstreamFile
from graph_api.importers.native.conversions import (
    SEMANTICS,
    UNSPECIFIED,
    artifact,
    as_committed,
    nanoseconds,
    present,
)
from graph_api.importers.native.kernelbench.checkout import UPSTREAM, is_published_problem
from graph_api.importers.native.kernelbench.problems import MAX_PROBLEM_BYTES, family_of, signature_of
from graph_api.importers.native.places import own_results
from graph_api.importers.native.recording import Record, Recorder, Spec
from graph_api.importers.syntax.json_nodes import MAX_JSON_BYTES, JsonNode
from graph_api.manifests.canonical import digest_of_bytes
from graph_api.manifests.fields import Count, NonNegative, Positive
from graph_api.manifests.validation import validator

AS_WRITTEN = "as written"
OWN = own_results("kernelbench-local")

PUBLISHED_PROTOCOL = {
    "harness": {"name": "KernelBench timing scripts", "repository": UPSTREAM.repository},
    "measurement": {"timer": "cuda_events", "primaryStatistic": "mean"},
    "comparability": {
        "family": "kernelbench_baseline_timing",
        # Part of KernelIndex's digest, word for word.
        "notes": "Mean of 100 timed forward passes (CUDA events, warm-up excluded) of the reference module on fixed "
        "inputs; the 95% interval is the mean's, from the reported standard deviation. The upstream JSON records no "
        "torch or CUDA version. Comparable only within one problem and one timing host.",
    },
}
OWN_PROTOCOL = {  # one for baselines and kernels, so that they are ranked together
    "harness": {"name": "KernelBench"},
    "measurement": {"timer": "harness_reported", "primaryStatistic": "mean"},
    "comparability": {"family": "kernelbench_local"},
}


class Statistics(TypedDict, total=False):
    mean: Positive
    std: NonNegative
    min: NonNegative
    max: NonNegative
    num_trials: Count
    hardware: str | None


check_statistics = validator(Statistics, "RECORD_INVALID")
_HARDWARE = re.compile(rb'(?<!\\)"hardware"\s*:\s*("(?:[^"\\]|\\.)++")')
_signature_of = lru_cache(maxsize=512)(signature_of)


@dataclass(frozen=True, slots=True)
class Problem:
    title: str
    operation: str
    workload: str
    record: Record
    source: Spec


def source_code(file: UpstreamFile, name: str) -> tuple[Record, Spec]:
    data = file.content(MAX_PROBLEM_BYTES)
    code = as_committed(data)
    source = present(contentDigest=digest_of_bytes(code), fileName=name, sizeBytes=len(code) or None)
    return Record.whole(file, data), source


def add_problem(recorder: Recorder, file: UpstreamFile, path: str, precision: str | None) -> Problem:
    """`precision` is that of the floating-point inputs: `AS_WRITTEN`, a dtype, or None if nobody said."""
    _, level, name = path.split("/")
    record, source = source_code(file, name)
    signature = _signature_of(as_committed(record.node.written))
    dtypes = {key: tensor.dtype for key, tensor in signature.tensors.items()}
    if precision != AS_WRITTEN:  # the harness casts them, and does not record to what
        dtypes |= {key: precision or UNSPECIFIED for key, dtype in dtypes.items() if dtype.startswith(("fp", "bf"))}
    reference = artifact(source["contentDigest"])
    if precision and is_published_problem(path, record.node.written):  # then it can be the published operation
        reference["uri"] = f"{UPSTREAM.repository}/blob/{UPSTREAM.commit}/{path}"
    operation = {
        "family": family_of(level, name),
        "axes": {axis: {"role": "variable", "type": "integer"} for axis in (*signature.axes, "out")},
        "inputs": [
            {"name": key, "tensor": {"shape": [each.axis or each.size for each in tensor.shape], "dtype": dtypes[key]}}
            for key, tensor in signature.tensors.items()
        ],
        "outputs": [{"name": "out", "tensor": {"shape": ["out"], "dtype": "float"}}],
        "semantics": SEMANTICS,
        "reference": {"language": "python", "artifact": reference},
    }
    title = re.sub(r"^\d+_|\.py$", "", name).replace("_", " ").strip()
    label = f"kernelbench-l{level.removeprefix('level')}-{name.removesuffix('.py')}"
    operation_digest = recorder.add("OperationSpec", operation, record, title, name=label, link=file.url)
    scalars = {
        key: {"dtype": "int32" if value == int(value) else "fp32", "value": value}
        for key, value in signature.scalars.items()
    }
    workload = present(
        operationSpecDigest=operation_digest,
        axes=signature.axes,
        tensors={
            key: {"shape": [each.size for each in tensor.shape], "dtype": dtypes[key]}
            for key, tensor in signature.tensors.items()
        },
        scalars=scalars or None,
        correctness={"comparator": "not_asserted"},
    )
    sizes = [f"{axis} = {size}" for axis, size in signature.axes.items()]
    cast = [precision] if precision and precision not in (AS_WRITTEN, "fp32") and precision in dtypes.values() else []
    workload_digest = recorder.add("WorkloadCase", workload, record, " · ".join([title, *cast, *sizes]), name=label)
    return Problem(" · ".join([title, *cast]), operation_digest, workload_digest, record, source)


def only_gpu(file: UpstreamFile) -> str | None:
    """A failed entry names no GPU. It ran on the one that the rest of its file names, if that is one."""
    names = set(_HARDWARE.findall(file.content(MAX_JSON_BYTES)))
    return str(JsonNode(names.pop(), 0, 1).value()) if len(names) == 1 else None


def implementation(problem: Problem, entry_point: Spec, source: Spec | None, revision: Spec, licensing: Spec) -> Spec:
    return present(
        projectRevision=revision,
        operation={"specDigest": problem.operation},
        callable={"language": "python", **entry_point},
        support={"hardwareArchitectures": [], "dtypes": []},
        licensing=licensing,
        source=source,
    )


def timed(statistics: Statistics, native: Spec) -> Spec:
    """The parts of a passed run. Only the low end of the interval is clamped, as in KernelIndex."""
    if "mean" not in statistics:
        raise ExpectedError("RECORD_INVALID", "Expected the field 'mean', found none.", ["mean"])
    mean, std, low, high = statistics["mean"], statistics.get("std"), statistics.get("min"), statistics.get("max")
    trials = statistics.get("num_trials")
    latencies: Spec = {key: nanoseconds(ms, "ms") for key, ms in present(mean=mean, minimum=low, maximum=high).items()}
    measurements = None
    if std is not None:
        measurements = [{"metric": "latency", "unit": "ns", "statistic": "std", "value": nanoseconds(std, "ms")}]
        if trials:
            half = (1.96 * std) / math.sqrt(trials)
            latencies["confidence95"] = [nanoseconds(ms, "ms") for ms in (max(mean - half, low or 0), mean + half)]
    return present(
        status="passed",
        timing=present(primaryStatistic="mean", samples=trials, latencyNs=latencies),
        measurements=measurements,
        sourceNative={**native, "metrics": present(mean_ms=mean, std_ms=std, min_ms=low, max_ms=high)},
    )
