"""Manifests."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, ClassVar

import orjson

from graph_api.ledger.facts import ManifestFact, Origin
from graph_api.policy.comparison import correctness_key
from graph_api.policy.dtypes import dtypes_of
from graph_api.policy.evidence import has_raw_evidence, has_source
from graph_api.policy.findings import contradiction
from graph_api.policy.gaps import shown_by_environment, shown_by_implementation, shown_by_run
from graph_api.policy.gpu import gpu_of, traits_of
from graph_api.policy.measurement import Measurement, direction, metric_key, primary_measurement
from graph_api.policy.names import implementation_name
from graph_api.policy.repeats import code_key, numbers_key
from graph_api.policy.search import search_names
from graph_api.store.model import graph
from graph_api.store.model.graph import Kind
from graph_api.store.model.projection import Edge, Projection, Properties, edge, short_hash
from graph_api.times import micros_of

_repeated_hash = lru_cache(maxsize=4096)(short_hash)


@dataclass
class ProjectedManifest:
    """All that a write needs of a `ManifestFact`. It is made beforehand, outside the lock or in another process."""

    KIND: ClassVar[str] = ManifestFact.KIND
    projection: Projection
    snapshot: str  # its digest
    sender: str | None
    origin: Properties  # its `fact` tells this fact from all others about the node
    project: str | None
    name: str | None
    names_code: bool  # which the record may hold

    def origin_edge(self, snapshot: str, at: int, *, restated: bool) -> Edge:
        """`restated`: the node was held already, so what this fact says of it is kept here."""
        properties = self.origin | {"at": at}
        if restated:
            metadata = orjson.loads(self.projection.properties["manifest"])["metadata"]
            said = {"metadata": metadata, "project": self.project, "name": self.name}
            properties["restated"] = _json({key: value for key, value in said.items() if value is not None})
        return Edge(graph.ORIGIN.label, graph.SNAPSHOT, snapshot, properties)


def projected(fact: ManifestFact) -> ProjectedManifest:
    # A run is a new fact at each new place; any other manifest only when something else about it differs.
    if fact.manifest.kind == "BenchmarkRun":
        identity = short_hash(fact.manifest.text, fact.origin.snapshot, fact.origin.locator)
    else:
        identity = short_hash(fact.manifest.text, fact.project, fact.name, fact.aliases, fact.tags)
    origin = origin_properties(fact.origin) | {"fact": identity}
    names_code = "source" in fact.manifest.spec or "artifact" in fact.manifest.spec.get("reference", {})
    return ProjectedManifest(
        project_manifest(fact), fact.origin.snapshot, fact.origin.sender, origin, fact.project, fact.name, names_code
    )


def url_key(url: str) -> str:
    """URLs can be too long for an index."""
    return _repeated_hash(url)


def origin_properties(origin: Origin) -> Properties:
    properties = {
        "locator": origin.locator,
        "span": origin.span and list(origin.span),
        "source": origin.source,
        "externalId": origin.external_id,
        "url": origin.url,
        "urlKey": origin.url and url_key(origin.url),
        "indexId": origin.index_id and origin.index_id.lower(),
        "publishedAt": origin.published_at,
        "claims": _json(origin.claims) if origin.claims else None,
        "private": origin.private or None,
        "reading": _json(origin.reading) if origin.reading else None,
    }
    return {name: value for name, value in properties.items() if value is not None}


def project_manifest(fact: ManifestFact) -> Projection:
    manifest = fact.manifest
    kind = graph.KIND_OF_MANIFEST[manifest.kind]
    properties, edges = _PARTICULARS[kind](fact, manifest.spec)
    properties["manifest"] = manifest.text
    properties["title"] = manifest.metadata.get("title")
    key = fact.project or manifest.metadata["name"] if kind is graph.PROJECT else manifest.digest
    return Projection(kind, key, properties, edges)


def project_gpu(environment_spec: Mapping[str, Any]) -> Projection:
    gpu = gpu_of(environment_spec["hardware"])
    properties = {
        "name": gpu.name,
        "vendor": gpu.vendor,
        "model": gpu.model,
        "variant": gpu.variant,
        "architecture": gpu.architecture,
        "modelKey": gpu.model.casefold(),
        "traits": traits_of(gpu),
        "names": search_names(gpu.model, gpu.name, *traits_of(gpu)),
    }
    return Projection(graph.GPU, gpu.name.casefold(), properties, [])


def project_group(run: Projection) -> Projection:
    measured = {name: run.properties[name] for name in ("metric", "statistic", "unit")}
    key = metric_key(None if measured["metric"] is None else Measurement(**measured, value=0))
    ends = {each.end: each.key for each in run.edges}
    links = (graph.GROUP_WORKLOAD, graph.GROUP_PROTOCOL, graph.GROUP_ENVIRONMENT)
    properties = measured | {"metricKey": key, "direction": direction(measured["unit"] or "")}
    return Projection(graph.GROUP, ends[graph.GROUP], properties, [edge(link, ends[link.end]) for link in links])


def artifacts_of_run(spec: Mapping[str, Any]) -> list[tuple[str, Mapping[str, str]]]:
    evidence = spec.get("evidence", {})
    found = (
        ("raw_samples", spec.get("timing", {}).get("rawSamples")),
        ("raw_samples", evidence.get("rawSamples")),
        ("logs", evidence.get("logs")),
    )
    return [(role, artifact) for role, artifact in found if artifact]


_Particulars = tuple[Properties, list[Edge]]


def _run(fact: ManifestFact, spec: Mapping[str, Any]) -> _Particulars:
    primary = primary_measurement(spec)
    workload, protocol, environment = spec["workloadDigest"], spec["protocolDigest"], spec["environmentDigest"]
    source = fact.origin.source or spec.get("sourceNative", {}).get("source")
    group = _repeated_hash(workload, protocol, environment, metric_key(primary))
    properties = {
        "status": spec["status"],
        "observedAt": spec["observedAt"],
        "observed": micros_of(spec["observedAt"]),
        "group": group,
        "source": source,
        "sourceNative": "sourceNative" in spec,
        "rawEvidence": has_raw_evidence(spec),
        "shows": shown_by_run(spec) or None,
        "metric": primary and primary.metric,
        "statistic": primary and primary.statistic,
        "unit": primary and primary.unit,
        "value": primary and float(primary.value),
        "sampleCount": primary and primary.sample_count,
        "interval": [float(end) for end in primary.confidence95] if primary and primary.confidence95 else None,
        "contradiction": contradiction(spec),
        "numbersKey": primary and numbers_key(spec, group),
    }
    edges = [
        edge(graph.RUN_IMPLEMENTATION, spec["implementationDigest"]),
        edge(graph.RUN_WORKLOAD, workload),
        edge(graph.RUN_PROTOCOL, protocol),
        edge(graph.RUN_ENVIRONMENT, environment),
        edge(graph.RUN_GROUP, group),
    ]
    if source:
        edges.append(edge(graph.RUN_SOURCE, source))
    for role, artifact in artifacts_of_run(spec):
        edges.append(Edge("HAS_ARTIFACT", graph.ARTIFACT, artifact["digest"], {"role": role, "uri": artifact["uri"]}))
    return properties, edges


def _implementation(fact: ManifestFact, spec: Mapping[str, Any]) -> _Particulars:
    revision, licensing = spec["projectRevision"], spec["licensing"]
    metadata = fact.manifest.metadata
    title, name = metadata.get("title") or metadata["name"], implementation_name({"metadata": metadata, "spec": spec})
    properties = {
        "revision": revision.get("commit") or revision.get("version"),
        "license": licensing.get("concluded") or licensing.get("declared"),
        "language": spec["callable"]["language"],
        "hasSource": has_source(spec),
        "shows": shown_by_implementation(spec) or None,
        "operation": spec["operation"]["specDigest"],
        "codeKey": code_key(spec),
        "names": search_names(title, None if name in title else name),
        "kernel": name.casefold(),
        "commit": revision.get("commit"),
        "project": fact.project,
    }
    edges = [edge(graph.IMPLEMENTATION_OPERATION, spec["operation"]["specDigest"])]
    if fact.project:
        edges.append(edge(graph.IMPLEMENTATION_PROJECT, fact.project))
    if "source" in spec:
        edges.append(Edge("HAS_ARTIFACT", graph.ARTIFACT, spec["source"]["contentDigest"], {"role": "source"}))
    return properties, edges


def _workload(fact: ManifestFact, spec: Mapping[str, Any]) -> _Particulars:
    operation = spec["operationSpecDigest"]
    properties = {
        "operation": operation,
        "correctness": correctness_key(spec),
        "sizes": _sizes(spec.get("axes", {})),
        "dtypes": " ".join(
            dtypes_of(spec.get("tensors", {}).values(), fact.manifest.metadata.get("labels", {}).values())
        )
        or None,
    }
    return properties, [edge(graph.WORKLOAD_OPERATION, operation)]


def _sizes(axes: Mapping[str, int]) -> str | None:
    """One text, since a property cannot be a map. `filters/axis` reads it."""
    return "".join([f" {name}={value}" for name, value in sorted(axes.items())]) or None


def _operation(fact: ManifestFact, spec: Mapping[str, Any]) -> _Particulars:
    metadata = fact.manifest.metadata
    file = spec.get("reference", {}).get("artifact", {}).get("uri", "").rpartition("/")[2]
    names = search_names(
        metadata.get("title"), metadata["name"], *fact.aliases, spec["family"], file if file.endswith(".py") else None
    )
    properties = {
        "family": spec["family"],
        "aliases": list(fact.aliases),
        "tags": list(fact.tags),
        "names": names,
        "called": search_names(metadata.get("title"), metadata["name"], *fact.aliases).split(),
        "sizes": _sizes({name: axis["value"] for name, axis in spec["axes"].items() if "value" in axis}),
        "dtypes": " ".join(dtypes_of(each["tensor"] for each in spec["inputs"] if "tensor" in each)) or None,
    }
    return properties, []


def _project(fact: ManifestFact, spec: Mapping[str, Any]) -> _Particulars:
    name = fact.name or spec["name"]
    names = search_names(name, spec["name"], fact.project or fact.manifest.metadata["name"])
    return {"name": name, "digest": fact.manifest.digest, "names": names}, []


def _environment(fact: ManifestFact, spec: Mapping[str, Any]) -> _Particulars:
    gpu = project_gpu(spec)
    properties = {"gpu": gpu.properties["modelKey"], "gpuName": gpu.key, "shows": shown_by_environment(spec) or None}
    return properties, [edge(graph.ENVIRONMENT_GPU, gpu.key)]


_PARTICULARS: dict[Kind, Callable[[ManifestFact, Mapping[str, Any]], _Particulars]] = {
    graph.RUN: _run,
    graph.IMPLEMENTATION: _implementation,
    graph.WORKLOAD: _workload,
    graph.OPERATION: _operation,
    graph.PROTOCOL: lambda fact, spec: ({}, []),
    graph.ENVIRONMENT: _environment,
    graph.PROJECT: _project,
}


def _json(value: object) -> str:
    return orjson.dumps(value, option=orjson.OPT_SORT_KEYS).decode()
