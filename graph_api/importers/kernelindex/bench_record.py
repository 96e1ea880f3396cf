"""KernelIndex's flat bench record: one run with its context and no digests, as the manifests that it stands for."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple, NotRequired, TypedDict

from graph_api.errors import ExpectedError
from graph_api.importers.native.conversions import present, slug
from graph_api.importers.titles import shared_metadata, shortened
from graph_api.manifests.fields import Digest, Text200
from graph_api.manifests.manifest import API_VERSION, Manifest, parse_manifest, trusted_manifest
from graph_api.manifests.validation import validator

KEYS = {"run", "workload", "implementation"}

_GITHUB = re.compile(r"https://github\.com/([^/]+/[^/]+?)(?:\.git)?")


class _Project(TypedDict):
    name: Text200
    repository: NotRequired[str | None]


class _Operation(TypedDict):
    specDigest: Digest


class _Implementation(TypedDict):
    name: Text200
    language: str
    repository: NotRequired[str | None]
    commit: NotRequired[str | None]
    path: NotRequired[str | None]
    symbol: NotRequired[str | None]
    interface: NotRequired[str | None]
    architectures: NotRequired[list[str] | None]
    dtypes: NotRequired[list[str] | None]
    license: NotRequired[str | None]


class _Run(TypedDict):
    status: NotRequired[str | None]
    correctness: NotRequired[Any]
    timing: Any
    observedAt: Any


class _Record(TypedDict):
    project: _Project
    operation: _Operation
    workload: dict[str, Any]
    implementation: _Implementation
    protocol: dict[str, Any]
    environment: dict[str, Any]
    run: _Run


_check_record = validator(_Record, "RECORD_INVALID")


class BenchRecord(NamedTuple):
    project: Manifest
    workload: Manifest
    implementation: Manifest
    protocol: Manifest
    environment: Manifest
    run: Manifest


def bench_record(value: object) -> BenchRecord:
    record = _check_record(value)
    code, run, operation = record["implementation"], record["run"], record["operation"]["specDigest"]
    repository = record["project"].get("repository") or code.get("repository") or None
    github = _GITHUB.fullmatch(repository or "")
    host = {"kind": "github", "id": github[1]} if github else None
    about = present(name=record["project"]["name"], repository=repository, host=host)
    project = _manifest("project", "SoftwareProject", about, about["name"])
    case = {"operationSpecDigest": operation, **_unnamed(record["workload"])}
    axes = _manifest("workload", "WorkloadCase", case, "case").spec["axes"]
    sizes = ", ".join(f"{axis}={size}" for axis, size in sorted(axes.items()))
    dtypes = sorted({tensor["dtype"] for tensor in case["tensors"].values()})
    shape = " · ".join(filter(None, (sizes, ", ".join(dtypes)))) or "case"
    workload = _manifest("workload", "WorkloadCase", case, shape)
    protocol = _manifest("protocol", "BenchmarkProtocol", _unnamed(record["protocol"]))
    environment = _manifest("environment", "ExecutionEnvironment", _unnamed(record["environment"]))
    revision = present(repository=repository, commit=code.get("commit") or None)
    built = _implementation(code, operation, revision, environment.spec["hardware"], dtypes)
    implementation = _manifest("implementation", "ImplementationRevision", built, code["name"])
    spec = present(
        implementationDigest=implementation.digest,
        workloadDigest=workload.digest,
        protocolDigest=protocol.digest,
        environmentDigest=environment.digest,
        status=run.get("status") or "passed",
        correctness=run.get("correctness"),
        timing=run["timing"],
        observedAt=run["observedAt"],
    )
    made = _manifest("run", "BenchmarkRun", spec, f"{code['name']} · {shape}")
    return BenchRecord(project, workload, implementation, protocol, environment, made)


def _implementation(
    code: Mapping[str, Any], operation: str, revision: Mapping[str, str], hardware: Mapping[str, Any], dtypes: list[str]
) -> dict[str, Any]:
    architectures, stated = code.get("architectures"), code.get("dtypes")
    return present(
        projectRevision=revision,
        operation={"specDigest": operation},
        callable={key: code[key] for key in ("language", "path", "symbol", "interface") if code.get(key)},
        support={
            "hardwareArchitectures": [hardware["architecture"]] if architectures is None else architectures,
            "productsTested": [hardware["product"]],
            "dtypes": dtypes if stated is None else stated,
        },
        buildVariants=[{"name": "source", "install": {"kind": "git", **revision}}] if len(revision) == 2 else None,
        licensing=present(declared=code.get("license") or None),
    )


def _unnamed(part: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in part.items() if key != "name"}


def _manifest(part: str, kind: str, spec: Mapping[str, Any], title: str | None = None) -> Manifest:
    """An error names the field by its place in the flat record."""
    document = {"apiVersion": API_VERSION, "kind": kind, "metadata": {"name": part}, "spec": spec}
    try:
        checked = parse_manifest(document).spec
    except ExpectedError as error:
        raise ExpectedError(error.code, error.message, [part, *error.field[1:]]) from None
    metadata = {"name": slug(title), "title": shortened(title)} if title is not None else shared_metadata(kind, checked)
    return trusted_manifest(document | {"metadata": metadata, "spec": checked})
