"""Small synthetic manifests, and the facts that carry them."""

from typing import NamedTuple

from graph_api.ledger.facts import CorrectionFact, ManifestFact, Origin, SnapshotFact
from graph_api.manifests.canonical import digest_of
from graph_api.manifests.manifest import parse_manifest


class Named(NamedTuple):
    """Stands in for a manifest that is known only by digest."""

    digest: str


def manifest(kind, name, spec, **metadata):
    document = {"apiVersion": "kernelindex.dev/v1alpha1", "kind": kind, "spec": spec}
    return parse_manifest(document | {"metadata": {"name": name, "title": name} | metadata})


def operation(family="gemm"):
    tensors = [{"name": "x", "tensor": {"shape": ["n"], "dtype": "fp32"}}]
    spec = {
        "family": family,
        "axes": {"n": {"role": "variable", "type": "integer"}},
        "inputs": tensors,
        "outputs": tensors,
        "semantics": {"mutation": "none", "determinism": "unspecified"},
    }
    return manifest("OperationSpec", family, spec)


OPERATION = operation()


def workload(size=1, of=OPERATION):
    spec = {
        "operationSpecDigest": of.digest,
        "axes": {"n": size},
        "tensors": {"x": {"shape": [size], "dtype": "fp32"}},
        "correctness": {"comparator": "not_asserted"},
    }
    return manifest("WorkloadCase", f"size-{size}", spec)


def implementation(version="1", of=OPERATION, source=False, language="cuda"):
    spec = {
        "projectRevision": {"version": version},
        "operation": {"specDigest": of.digest},
        "callable": {"language": language},
        "support": {"hardwareArchitectures": [], "dtypes": []},
        "licensing": {},
    } | ({"source": {"contentDigest": digest_of(version)}} if source else {})
    return manifest("ImplementationRevision", f"kernel-{version}", spec)


def protocol(timer="cuda_events"):
    spec = {"harness": {"name": "synthetic"}, "measurement": {"timer": timer, "primaryStatistic": "mean"}}
    return manifest("BenchmarkProtocol", "synthetic", spec)


def environment(product="NVIDIA H100", **hardware):
    hardware |= {"vendor": "nvidia", "product": product, "architecture": "unknown"}
    return manifest("ExecutionEnvironment", "synthetic", {"hardware": hardware, "software": {}})


WORKLOAD, IMPLEMENTATION, PROTOCOL, ENVIRONMENT = workload(), implementation(), protocol(), environment()
PARENTS = (OPERATION, WORKLOAD, IMPLEMENTATION, PROTOCOL, ENVIRONMENT)


def run(
    value,
    *,
    second=0,
    interval=None,
    source="synthetic",
    unit=None,
    status="passed",
    logs=False,
    on=WORKLOAD,
    of=IMPLEMENTATION,
    under=PROTOCOL,
    within=ENVIRONMENT,
    **metadata,
):
    """A run of `value` nanoseconds, or of that many `unit`. With `source=None` it is ranked strictly."""
    spec = {
        "implementationDigest": of.digest,
        "workloadDigest": on.digest,
        "protocolDigest": under.digest,
        "environmentDigest": within.digest,
        "status": status,
        "observedAt": f"2026-01-01T{second // 3600:02}:{second // 60 % 60:02}:{second % 60:02}Z",
    }
    if unit:
        spec["measurements"] = [{"metric": "score", "unit": unit, "statistic": "mean", "value": value}]
    elif value is not None:
        latency = {"mean": value} | ({"confidence95": list(interval)} if interval else {})
        spec["timing"] = {"primaryStatistic": "mean", "latencyNs": latency}
    if source:
        spec["sourceNative"] = {"source": source}
    if logs:
        spec["evidence"] = {"logs": {"uri": "synthetic:log", "digest": digest_of("log")}}
    return manifest("BenchmarkRun", "synthetic", spec, **metadata)


def snapshot(name="synthetic"):
    return SnapshotFact(digest_of(name), 0, name, "test", "1")


def facts(*manifests, file="synthetic", project=None):
    """A snapshot, and these manifests as read from it."""
    read = snapshot(file)
    return [read, *(ManifestFact(each, Origin(read.digest, each.digest[7:15]), project) for each in manifests)]


def correction(kind, label, digest, reason="synthetic", by=None):
    return CorrectionFact(kind, label, digest, reason, by)
