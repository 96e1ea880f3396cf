"""What the API must say of each node of the scratch graph, once the whole log has been replayed into it."""

from collections.abc import Callable
from typing import Any, NamedTuple

import orjson
from cachetools import LRUCache

from graph_api.policy.evidence import EVIDENCE_LEVELS
from graph_api.policy.ranking import exclusions
from graph_api.policy.refs import KERNELINDEX_RUNS
from graph_api.policy.standing import STANDINGS
from graph_api.policy.states import EVIDENCE, state_before
from graph_api.services.auditing.scratch import Edges, Scratch
from graph_api.store.model import graph
from graph_api.store.model.descriptions import description_before
from graph_api.store.model.graph import Kind, Link
from graph_api.store.model.projection import Properties
from graph_api.store.model.summary import Summary
from graph_api.store.model.wordings import projects_in, wording_key
from graph_api.store.read.lists import MOST_LISTED
from graph_api.store.views.rankings import CHUNK, chunk_index

_SUMMARY_BYTES = 16 * 2**20


class Derived:
    def __init__(self, scratch: Scratch, size: int) -> None:
        self.scratch = scratch
        self.size = size
        self._summaries: LRUCache[str, Summary] = LRUCache(_SUMMARY_BYTES, lambda each: each.weight)

    def properties(self, kind: Kind, key: str) -> Properties:
        [(_, properties, _)] = self.scratch.read(kind, [key])
        return properties

    def as_worded(self, kind: Kind, key: str, properties: Properties) -> Properties:
        if "rewordings" not in properties:
            return properties
        latest = self.properties(graph.WORDING, wording_key(kind, key, properties["rewordings"][-1]))
        return properties | {name: latest.get(name) for name in kind.worded}

    def rank(self, run: Properties) -> int | None:
        if (summary := self._summaries.get(group := run["group"])) is None:
            summary = self._summaries[group] = Summary.unpack(self.properties(graph.GROUP, group).get("summary"))
        if not summary.chunks:
            return None
        chunk = summary.chunks[index := chunk_index(run, summary)]
        if len(summary.chunks) > 1:
            summary.places = {chunk: self.properties(CHUNK, chunk.hash.hex())["places"]}
        return summary.rank_of(run["at"], index)


class Node(NamedTuple):
    properties: Properties
    edges: Edges
    derived: Derived

    def state(self, timeline: str = "states") -> int:
        return state_before(self.properties[timeline], self.derived.size)


Value = Callable[[Node], Any]


class Subject(NamedTuple):
    """A list at the root of the API. A dotted path selects a field of a field, and maps over a list."""

    kind: Kind
    root: str
    fields: dict[str, Value]


def _stored(name: str) -> Value:
    return lambda node: node.properties.get(name)


def _id_of(link: Link) -> Value:
    return lambda node: next((f"{label}:{key}" for type_, label, key, _ in node.edges if type_ == link.type), None)


def _of_origins(value_of: Callable[[str, Properties], Any]) -> Value:
    def values(node: Node) -> list[Any]:
        origins = sorted((said["at"], key, said) for type_, _, key, said in node.edges if type_ == graph.ORIGIN.label)
        return [value_of(snapshot, said) for _, snapshot, said in origins[:MOST_LISTED]]

    return values


def _primary(name: str) -> Value:
    return lambda node: node.properties.get(name) if "value" in node.properties else None


def _described(name: str) -> Value:
    def value(node: Node) -> Any:
        said = description_before(node.properties.get("descriptions"), node.derived.size).get(name)
        return said or (node.properties["slug"] if name == "name" else None)

    return value


def _exclusions(node: Node) -> list[str]:
    run = node.properties
    return [each.name for each in exclusions(run["status"], run.get("value"), run.get("unit"), node.state())]


_MANIFESTED: dict[str, Value] = {
    "digest": _stored("digest"),
    "title": _stored("title"),
    "manifest": lambda node: orjson.loads(node.properties.get("manifest", "null")),
}
_RUN: dict[str, Value] = {
    "logIndex": _stored("at"),
    "status": lambda node: node.properties["status"].upper(),
    "observedAt": _stored("observedAt"),
    **{f"primary.{name}": _primary(name) for name in ("metric", "statistic", "unit", "value")},
    "implementation.id": _id_of(graph.RUN_IMPLEMENTATION),
    "workload.id": _id_of(graph.RUN_WORKLOAD),
    "protocol.id": _id_of(graph.RUN_PROTOCOL),
    "environment.id": _id_of(graph.RUN_ENVIRONMENT),
    "comparisonGroup.id": _id_of(graph.RUN_GROUP),
    "source.id": lambda node: (slug := node.properties.get("source")) and f"{graph.SOURCE.label}:{slug}",
    "origins.snapshot.id": _of_origins(lambda snapshot, said: f"{graph.SNAPSHOT.label}:{snapshot}"),
    "origins.source.slug": _of_origins(lambda snapshot, said: said.get("source")),
    "origins.locator": _of_origins(lambda snapshot, said: said["locator"]),
    "origins.url": _of_origins(lambda snapshot, said: said.get("url")),
    "origins.externalId": _of_origins(lambda snapshot, said: said.get("externalId", said.get("ownId"))),
    "origins.kernelIndexUrl": _of_origins(
        lambda snapshot, said: (key := said.get("indexId")) and KERNELINDEX_RUNS + key
    ),
    "exclusions": _exclusions,
    "evidenceLevel": lambda node: EVIDENCE_LEVELS[node.state() & EVIDENCE],
    "rank": lambda node: node.derived.rank(node.properties),
}
_IMPLEMENTATION: dict[str, Value] = {
    "operation.id": _id_of(graph.IMPLEMENTATION_OPERATION),
    "project.slug": lambda node: next(iter(projects_in(node.properties)), None),
}
_SNAPSHOT: dict[str, Value] = {
    **{name: _stored(name) for name in ("digest", "name", "size", "url", "commit")},
    "sender.id": _id_of(graph.SNAPSHOT_SENDER),
    "publisher.id": _id_of(graph.SNAPSHOT_PUBLISHER),
}
_CORRECTION: dict[str, Value] = {
    "kind": lambda node: node.properties["kind"].upper(),
    "reason": _stored("reason"),
    "target.id": lambda node: "{targetLabel}:{target}".format_map(node.properties),
    "author.id": _id_of(graph.CORRECTION_AUTHOR),
}
_ATTESTATION: dict[str, Value] = {
    **{name: _stored(name) for name in ("kind", "outcome", "observedNs", "textHash")},
    "run.id": _id_of(graph.ATTESTATION_RUN),
    "author.id": _id_of(graph.ATTESTATION_AUTHOR),
    "standing": lambda node: STANDINGS[node.state("standings")],
}

SUBJECTS = (
    Subject(graph.RUN, "runs", _MANIFESTED | _RUN),
    Subject(graph.IMPLEMENTATION, "implementations", _MANIFESTED | _IMPLEMENTATION),
    Subject(graph.WORKLOAD, "workloads", _MANIFESTED | {"operation.id": _id_of(graph.WORKLOAD_OPERATION)}),
    Subject(graph.OPERATION, "operations", _MANIFESTED | {name: _stored(name) for name in ("aliases", "tags")}),
    Subject(graph.PROTOCOL, "protocols", _MANIFESTED),
    Subject(graph.ENVIRONMENT, "environments", _MANIFESTED | {"gpu.id": _id_of(graph.ENVIRONMENT_GPU)}),
    Subject(
        graph.GROUP,
        "comparisonGroups",
        {"key": _stored("key"), "leader.logIndex": lambda node: next(iter(node.properties.get("top", ())), None)},
    ),
    Subject(graph.SNAPSHOT, "snapshots", _SNAPSHOT),
    Subject(graph.SOURCE, "sources", {name: _described(name) for name in ("name", "url", "license", "attribution")}),
    Subject(graph.CORRECTION, "corrections", _CORRECTION),
    Subject(graph.ATTESTATION, "attestations", _ATTESTATION),
)
