"""A made-up benchmark of a few kernels over sizes, GPUs and commits, for the demo. It says that it is synthetic."""

from collections.abc import Iterable, Iterator
from hashlib import sha1
from random import Random
from typing import NamedTuple

import orjson

from graph_api.importers.kernelindex.catalogue import SYNTHETIC_SOURCE
from graph_api.importers.synthetic import (
    Document,
    environment_manifest,
    operation_spec,
    project_row,
    protocol_manifest,
    source_row,
    synthetic_manifest,
    workload_spec,
)
from graph_api.importers.synthetic_plan import Style
from graph_api.manifests.canonical import digest_of_bytes


class Revision(NamedTuple):
    project: int
    kernel: str
    day: int  # of August 2026
    launch_ns: int
    token_ns: float  # on a B200


# Aurora gets faster over its commits, with one step back. Each of the others wins at some size.
REVISIONS = (
    Revision(1, "Basalt softmax", 3, 2_400, 7.4),
    Revision(2, "Cinder softmax", 4, 9_500, 3.3),
    Revision(0, "Aurora softmax", 5, 6_000, 8.2),
    Revision(0, "Aurora softmax", 8, 5_800, 6.1),
    Revision(0, "Aurora softmax", 11, 4_100, 5.2),
    Revision(0, "Aurora softmax", 13, 4_300, 6.4),
    Revision(0, "Aurora softmax", 15, 3_700, 4.0),
)
CHEAT = Revision(3, "Dune softmax", 10, 150, 0.1)
TOKENS = (4096, 256, 65536, 1024, 16384)

_HIDDEN = 8192
_SLOWDOWN = {"B200": 1.0, "H100": 1.9}
_OPERATION = synthetic_manifest("OperationSpec", "softmax-sweep", "Softmax sweep", operation_spec("softmax", _HIDDEN))


def _workload(tokens: int) -> tuple[str, Document]:
    spec = workload_spec(_OPERATION[0], tokens, _HIDDEN)
    return synthetic_manifest("WorkloadCase", f"softmax-sweep-t{tokens}", f"Softmax, {tokens} tokens", spec)


def _code(revision: Revision) -> str:
    return (
        f"# Synthetic: {revision.kernel} of 2026-08-{revision.day:02}. It was never run.\n"
        "import torch\n\n\n"
        "def softmax(x: torch.Tensor) -> torch.Tensor:\n"
        "    shifted = (x - x.amax(dim=-1, keepdim=True)).exp()\n"
        "    return shifted / shifted.sum(dim=-1, keepdim=True)\n"
    )


def implementation_of(revision: Revision) -> tuple[str, Document]:
    code = _code(revision).encode()
    spec = {
        "projectRevision": {"commit": sha1(code, usedforsecurity=False).hexdigest()},
        "operation": {"specDigest": _OPERATION[0]},
        "callable": {"language": "python"},
        "support": {"hardwareArchitectures": [], "dtypes": ["bf16"]},
        "licensing": {},
        "source": {"contentDigest": digest_of_bytes(code), "fileName": "synthetic-softmax.py"},
    }
    return synthetic_manifest(
        "ImplementationRevision", revision.kernel.lower().replace(" ", "-"), revision.kernel, spec
    )


def record_of(revision: Revision, tokens: int, gpu: str, *, slowed: float = 1, hour: int = 12) -> tuple[str, Document]:
    """A run's digest, and its record."""
    (protocol_digest, protocol), (environment_digest, environment) = (
        protocol_manifest(Style.STRICT),
        environment_manifest(gpu),
    )
    noise = Random(f"{revision} {tokens} {gpu}").uniform(0.98, 1.02)
    median = round((revision.launch_ns + revision.token_ns * tokens * _SLOWDOWN[gpu]) * noise * slowed)
    latencies = {"median": median, "confidence95": [round(median * 0.985), round(median * 1.015)]}
    spec = {
        "implementationDigest": implementation_of(revision)[0],
        "workloadDigest": _workload(tokens)[0],
        "protocolDigest": protocol_digest,
        "environmentDigest": environment_digest,
        "status": "passed",
        "observedAt": f"2026-08-{revision.day:02}T{hour:02}:{tokens.bit_length():02}:00Z",
        "timing": {"primaryStatistic": "median", "samples": 100, "latencyNs": latencies},
        "sourceNative": {"source": SYNTHETIC_SOURCE},
    }
    digest, run = synthetic_manifest("BenchmarkRun", "sweep", f"{revision.kernel}, {tokens} tokens on {gpu}", spec)
    return digest, {"run": run, "protocol": protocol, "environment": environment}


def _rows() -> Iterator[tuple[str, Document]]:
    yield "sources", source_row()
    yield from (("projects", project_row(index)) for index in range(CHEAT.project + 1))
    digest, manifest = _OPERATION
    yield (
        "operations",
        {"id": "sweep", "slug": manifest["metadata"]["name"], "semanticDigest": digest, "manifest": manifest},
    )
    for digest, manifest in map(_workload, TOKENS):
        yield "workloads", {"workloadDigest": digest, "manifest": manifest}
    for revision in (*REVISIONS, CHEAT):
        digest, manifest = implementation_of(revision)
        row = {"projectId": f"project-{revision.project}", "implementationDigest": digest, "manifest": manifest}
        yield "implementations", row | {"code": _code(revision)}


def json_lines(documents: Iterable[Document]) -> bytes:
    return b"".join(orjson.dumps(each, option=orjson.OPT_APPEND_NEWLINE) for each in documents)


def catalogue() -> bytes:
    """All that the runs rest on."""
    return json_lines({"table": table, "row": row} for table, row in _rows())


def records() -> list[Document]:
    runs = [record_of(revision, tokens, gpu) for revision in REVISIONS for tokens in TOKENS for gpu in _SLOWDOWN]
    return [record for _, record in (*runs, record_of(CHEAT, 4096, "H100"))]
