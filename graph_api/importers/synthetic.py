"""Writes a made-up catalogue export, for the demo and for benchmarks. Every record says that it is synthetic."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import cycle
from math import ceil
from random import Random
from typing import Any, BinaryIO

import orjson

from graph_api.importers.kernelindex.catalogue import SYNTHETIC_SOURCE
from graph_api.importers.synthetic_plan import GPU_SHARES, IMPLEMENTATIONS_PER_RUN, Group, Plan, Style, plan_catalogue
from graph_api.manifests.canonical import digest_of
from graph_api.manifests.manifest import API_VERSION
from graph_api.policy.comparison import comparison_key, correctness_key
from graph_api.policy.gpu import gpu_named
from graph_api.policy.measurement import metric_key, primary_measurement

# family, title, nanoseconds for each token on a B200
_KERNELS = [
    ("rmsnorm", "RMSNorm", 4),
    ("flash-attention", "Flash attention", 160),
    ("gemm", "GEMM", 30),
    ("softmax", "Softmax", 5),
    ("layernorm", "LayerNorm", 5),
    ("rope", "Rotary embedding", 3),
    ("swiglu", "SwiGLU", 7),
    ("fused-moe", "Fused MoE", 220),
    ("cross-entropy", "Cross entropy", 40),
    ("causal-conv1d", "Causal conv1d", 6),
]
_SLOWDOWN = {"B200": 1.0, "GB200": 0.95, "MI355X": 1.2, "MI300X": 1.7, "H100": 1.9, "A100": 3.6, "L4": 14.0}
_TEAMS = ["Aurora", "Basalt", "Cinder", "Dune", "Ember", "Fjord", "Garnet", "Harbor", "Indigo", "Juniper"]
_LANGUAGES = ["triton", "cuda", "python", "cutlass"]
_STATISTICS = {Style.LEADERBOARD: "geomean", Style.TRACE: "mean", Style.STRICT: "median"}
_CORRECTNESS = {"comparator": "elementwise_close", "maxAbsoluteError": 0.01}
_FIRST_OBSERVATION = datetime(2026, 1, 1)
_OBSERVATION_SECONDS = 225 * 86400
_MARK = " (synthetic)"
_PUBLISHED_AT = "2026-08-16T00:00:00Z"
_FAILED, _TIED, _WITH_RAW_EVIDENCE = 0.011, 0.004, 0.022  # shares of the runs
_OPERATIONS_PER_LICENSED, _OPERATIONS_PER_COMMIT = 37, 370  # as in the real export, few state a commit and a licence

Document = dict[str, Any]


def write_catalogue(file: BinaryIO, *, runs: int, seed: int, giant_group: int = 0, giant_workload: int = 0) -> None:
    """Streams `runs` runs and their parents; the same arguments give the same bytes.

    Of those runs, `giant_group` share one source-native group, on the workload named `synthetic-giant-group`, and
    `giant_workload` share the workload `synthetic-giant-workload`, in twelve groups on four GPUs.
    """
    random = Random(seed)
    plan = plan_catalogue(random, runs, giant_group, giant_workload)
    for table, row in _Generator(plan, random, seed).rows():
        file.write(orjson.dumps({"table": table, "row": row}, option=orjson.OPT_APPEND_NEWLINE))


class _Generator:
    def __init__(self, plan: Plan, random: Random, seed: int) -> None:
        self._plan = plan
        self._random = random
        self._seed = seed
        self._protocols = {style: protocol_manifest(style) for style in Style}
        self._environments = {gpu: environment_manifest(gpu) for gpu in GPU_SHARES}
        self._correctness = correctness_key({"correctness": _CORRECTNESS})
        self._operations: list[str] = []
        self._workloads: list[str] = []
        self._implementations: dict[int, Iterator[tuple[str, str]]] = {}  # by operation: digest and title, in turn
        self._run_count = 0

    def rows(self) -> Iterator[tuple[str, Document]]:
        yield "sources", source_row()
        yield from (("projects", project_row(index)) for index in range(self._plan.projects))
        yield from (("operations", self._operation(index)) for index in range(self._plan.operations))
        yield from (("workloads", self._workload(index)) for index in range(self._plan.workloads))
        yield from (("implementations", row) for row in self._implementation_rows())
        yield from (("benchmark_runs", row) for group in self._plan.groups for row in self._runs(group))

    def _operation(self, index: int) -> Document:
        family, title, hidden = _kernel(index)
        spec = operation_spec(family, hidden)
        digest, manifest = synthetic_manifest("OperationSpec", f"{family}-h{hidden}", f"{title}, hidden {hidden}", spec)
        self._operations.append(digest)
        return {
            "id": f"operation-{index}",
            "slug": manifest["metadata"]["name"],
            "semanticDigest": digest,
            "manifest": manifest,
        }

    def _workload(self, index: int) -> Document:
        operation, tokens = self._plan.operation_of(index), self._tokens(index)
        family, title, hidden = _kernel(operation)
        spec = workload_spec(self._operations[operation], tokens, hidden)
        name = self._plan.workload_names.get(index, f"{family}-h{hidden}-t{tokens}")
        digest, manifest = synthetic_manifest("WorkloadCase", name, f"{title}, {tokens} tokens, hidden {hidden}", spec)
        self._workloads.append(digest)
        return {"workloadDigest": digest, "manifest": manifest}

    def _tokens(self, workload: int) -> int:
        return 2048 + 512 * (workload // self._plan.operations)

    def _implementation_rows(self) -> Iterator[Document]:
        runs_of: Counter[int] = Counter()
        for group in self._plan.groups:
            runs_of[self._plan.operation_of(group.workload)] += group.size
        for operation, runs in runs_of.items():
            pool = []
            for revision in range(1, ceil(runs * IMPLEMENTATIONS_PER_RUN - 0.5) + 1):
                row = self._implementation(operation, revision)
                pool.append((row["implementationDigest"], row["manifest"]["metadata"]["title"].removesuffix(_MARK)))
                yield row
            self._implementations[operation] = cycle(pool)

    def _implementation(self, operation: int, revision: int) -> Document:
        family, title, hidden = _kernel(operation)
        project = int(self._plan.projects * self._random.random() ** 2)  # a few projects write most kernels
        spec: Document = {
            "projectRevision": {"version": f"synthetic-{self._seed}.{revision}"},
            "operation": {"specDigest": self._operations[operation]},
            "callable": {"language": self._random.choice(_LANGUAGES)},
            "support": {"hardwareArchitectures": [], "dtypes": ["bf16"]},
            "licensing": {},
        }
        if (operation + 1) % _OPERATIONS_PER_LICENSED == 0:
            commit = Random(operation // _OPERATIONS_PER_COMMIT).randbytes(20).hex()
            spec["projectRevision"]["commit"] = commit
            spec["licensing"] = {"declared": "Apache-2.0", "concluded": "Apache-2.0"}
        if self._random.random() < 0.83:
            spec["source"] = {"contentDigest": self._made_up_digest(), "fileName": f"synthetic-{family}.py"}
        name, title = f"{family}-h{hidden}-v{revision}", f"{_team(project)} {title} v{revision}"
        digest, manifest = synthetic_manifest("ImplementationRevision", name, title, spec)
        return {"projectId": f"project-{project}", "implementationDigest": digest, "manifest": manifest}

    def _runs(self, group: Group) -> Iterator[Document]:
        operation = self._plan.operation_of(group.workload)
        protocol_digest, protocol = self._protocols[group.style]
        environment_digest, environment = self._environments[group.gpu]
        keys: dict[str, str] = {}
        for nanoseconds in self._latencies(group):
            self._run_count += 1
            implementation, title = next(self._implementations[operation])
            spec = {
                "implementationDigest": implementation,
                "workloadDigest": self._workloads[group.workload],
                "protocolDigest": protocol_digest,
                "environmentDigest": environment_digest,
                **self._result(group.style, nanoseconds),
            }
            metric = metric_key(primary_measurement(spec))
            if metric not in keys:
                keys[metric] = comparison_key(
                    operation=self._operations[operation],
                    workload=self._workloads[group.workload],
                    protocol=protocol_digest,
                    environment=environment_digest,
                    correctness=self._correctness,
                    metric=metric,
                )
            digest, run = synthetic_manifest("BenchmarkRun", f"run-{self._run_count}", f"{title} on {group.gpu}", spec)
            yield {
                "id": f"run-{self._run_count}",
                "sourceId": "source",
                "runDigest": digest,
                "protocolKey": protocol_digest,
                "environmentKey": environment_digest,
                "correctnessKey": self._correctness,
                "comparisonKey": keys[metric],
                "publishedAt": _PUBLISHED_AT,
                "manifest": {"run": run, "protocol": protocol, "environment": environment},
            }

    def _latencies(self, group: Group) -> Iterator[float | None]:
        """None stands for a run that failed."""
        per_token = _KERNELS[self._plan.operation_of(group.workload) % len(_KERNELS)][2]
        best = per_token * self._tokens(group.workload) * _SLOWDOWN[group.gpu]
        # A score in seconds keeps its fraction of a nanosecond, so even a giant group has few ties.
        digits = 6 if group.style is Style.LEADERBOARD else None
        value = round(best * 1.03, digits)
        for position in range(group.size):
            if group.tied and position < 2:
                yield value
            elif self._random.random() < _FAILED:
                yield None
            else:
                if position == 0 or self._random.random() >= _TIED:
                    value = round(best * (1 + self._random.lognormvariate(-0.7, 1)), digits)
                yield value

    def _result(self, style: Style, nanoseconds: float | None) -> Document:
        observed = _FIRST_OBSERVATION + timedelta(milliseconds=self._random.randrange(_OBSERVATION_SECONDS * 1000))
        result: Document = {"status": "passed", "observedAt": observed.isoformat(timespec="milliseconds") + "Z"}
        if style is not Style.STRICT:
            result["sourceNative"] = {"source": SYNTHETIC_SOURCE, "externalId": f"synthetic/{self._run_count}"}
        if nanoseconds is None:
            return result | {"status": self._random.choice(["runtime_error", "runtime_error", "compile_error"])}
        statistic = _STATISTICS[style]
        if style is Style.LEADERBOARD:
            result["measurements"] = [
                {"metric": "score", "statistic": statistic, "unit": "s", "value": nanoseconds / 1e9}
            ]
        else:
            latencies: Document = {statistic: nanoseconds}
            if style is Style.STRICT:
                latencies["confidence95"] = [round(nanoseconds * 0.99), round(nanoseconds * 1.01)]
            result["timing"] = {"primaryStatistic": statistic, "samples": 100, "latencyNs": latencies}
        if self._random.random() < _WITH_RAW_EVIDENCE:
            uri = f"https://example.invalid/synthetic/{self._run_count}.log"
            result["evidence"] = {"logs": {"uri": uri, "digest": self._made_up_digest()}}
        return result

    def _made_up_digest(self) -> str:
        return "sha256:" + self._random.randbytes(32).hex()


def synthetic_manifest(kind: str, name: str, title: str, spec: Document) -> tuple[str, Document]:
    hashed = {"apiVersion": API_VERSION, "kind": kind, "spec": spec}
    metadata = {"name": f"synthetic-{name}", "title": title + _MARK, "labels": {"synthetic": "true"}}
    return digest_of(hashed), {**hashed, "metadata": metadata}


def source_row() -> Document:
    policy = {"terms": "Synthetic data. No kernel was run, and no figure says anything about real hardware."}
    return {"id": "source", "slug": SYNTHETIC_SOURCE, "name": "Synthetic data", "policy": policy}


def operation_spec(family: str, hidden: int) -> Document:
    tensor = {"shape": ["tokens", "hidden"], "dtype": "bf16"}
    return {
        "family": family,
        "axes": {
            "tokens": {"role": "variable", "type": "integer"},
            "hidden": {"role": "constant", "type": "integer", "value": hidden},
        },
        "inputs": [{"name": "x", "tensor": tensor}],
        "outputs": [{"name": "y", "tensor": tensor}],
        "semantics": {"expression": f"y = synthetic {family}(x)", "mutation": "none", "determinism": "unspecified"},
    }


def workload_spec(operation: str, tokens: int, hidden: int) -> Document:
    return {
        "operationSpecDigest": operation,
        "axes": {"tokens": tokens, "hidden": hidden},
        "tensors": {"x": {"shape": [tokens, hidden], "dtype": "bf16"}},
        "correctness": _CORRECTNESS,
    }


def _kernel(operation: int) -> tuple[str, str, int]:
    """Its family, title and hidden size."""
    lap, index = divmod(operation, len(_KERNELS))
    return *_KERNELS[index][:2], 4096 + 64 * lap


def _team(project: int) -> str:
    lap, index = divmod(project, len(_TEAMS))
    return f"{_TEAMS[index]}-{lap + 1}" if lap else _TEAMS[index]


def project_row(index: int) -> Document:
    title = f"{_team(index)} Kernels"
    _, manifest = synthetic_manifest("SoftwareProject", _team(index).lower(), title, {"name": title + _MARK})
    return {"id": f"project-{index}", "slug": manifest["metadata"]["name"], "name": title + _MARK, "manifest": manifest}


def protocol_manifest(style: Style) -> tuple[str, Document]:
    spec = {
        "harness": {"name": f"Synthetic {style.value} harness"},
        "measurement": {"timer": "synthetic", "primaryStatistic": _STATISTICS[style]},
    }
    return synthetic_manifest("BenchmarkProtocol", style.value, f"{style.value.capitalize()} protocol", spec)


def environment_manifest(model: str) -> tuple[str, Document]:
    gpu = gpu_named(model)
    spec = {
        "hardware": {"vendor": gpu.vendor, "product": gpu.name, "architecture": gpu.architecture},
        "software": {"operatingSystem": "synthetic"},
    }
    return synthetic_manifest("ExecutionEnvironment", model.lower(), f"{gpu.name} host", spec)
