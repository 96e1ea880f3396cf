"""The nodes that one write has looked at, and its changes to the graph, sent in a few bulk statements."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from graph_api.errors import ExpectedError
from graph_api.store.db.database import Transaction
from graph_api.store.db.statements import statement
from graph_api.store.model import graph
from graph_api.store.model.graph import Kind
from graph_api.store.model.projection import Edge, Projection, Properties
from graph_api.store.summary import MEMBER_PROPERTIES

# What later facts build on, beside `at` and `heldAt`.
_REMEMBERED: dict[Kind, tuple[str, ...]] = {
    graph.RUN: (
        *MEMBER_PROPERTIES,
        *("group", "lane", "source", "rawEvidence", "family", "familySince", "gpu", "gpuName", "gpuSince"),
        *("retractions", "supersededAt", "runners", "evidenced", "verified", "snapshotsAt", "shows"),
        *("numbersKey", "fingerprint", "mismatchMark"),
    ),
    graph.IMPLEMENTATION: ("hasSource", "shows", "retractions", "operation", "codeKey"),
    graph.ARTIFACT: ("project", "sharedMark"),
    graph.WORKLOAD: ("operation", "correctness"),
    graph.OPERATION: ("family",),
    graph.PROTOCOL: ("retractions",),
    graph.ENVIRONMENT: ("gpu", "gpuName", "shows", "retractions"),
    graph.SNAPSHOT: ("retractions", "runCount"),
    graph.SOURCE: ("descriptions",),
    graph.GROUP: ("seq", "metricKey", "summary", "records", "runCount", "bestScores", "leadToggles"),
    graph.ACTOR: ("nameHash", "hidings", "erasedAt"),
    graph.SIGNING_KEY: ("actor", "publicKey", "retiredAt", "compromises"),
    graph.ATTESTATION: ("kind", "subject", "author", "run", "withdrawnAt", "hidings", "erasedAt", "standings"),
    graph.REPORT: ("resolvedAt", "outcome", "reason", "hidings", "erasedAt"),
    graph.TALLY: ("runCount", "periods"),
    graph.RANKING_PIECE: ("data",),
    graph.LEADER_PIECE: ("data",),
}


@dataclass(slots=True, eq=False)
class Node:
    kind: Kind
    key: str
    properties: Properties
    id: str | None = None  # Neo4j's element id, once stored; it holds for this transaction only

    def __getitem__(self, name: str) -> Any:
        return self.properties.get(name)


class Draft:
    def __init__(self, transaction: Transaction, counts: dict[str, int]) -> None:
        self.transaction = transaction
        self.counts = counts
        self._nodes: dict[Kind, dict[str, Node | None]] = defaultdict(dict)
        self._created: dict[Kind, list[Node]] = defaultdict(list)
        self._updated: dict[Node, Properties] = defaultdict(dict)
        self._edges: dict[str, list[tuple[Node, Node, Properties | None]]] = defaultdict(list)

    async def find(self, kind: Kind, keys: Iterable[str]) -> None:
        """Looks these keys up. Only then may they be given to `get`, `held` or `name`."""
        nodes = self._nodes[kind]
        wanted = [key for key in set(keys) if key not in nodes]
        if not wanted:
            return
        properties = ", ".join(f".{name}" for name in dict.fromkeys(("at", "heldAt", *_REMEMBERED.get(kind, ()))))
        text = statement("writes/find_nodes", label=kind.label, key=kind.key, properties=properties)
        [[found]] = await self.transaction.rows(text, keys=wanted)
        nodes.update(dict.fromkeys(wanted))
        for key, element_id, stored in found:
            nodes[key] = Node(kind, key, stored, element_id)

    async def required(self, kind: Kind, key: str, field: str) -> Node:
        """Looks up a node that a fact names in `field`, and refuses the fact if there is none."""
        await self.find(kind, [key])
        node = self.get(kind, key)
        if node is None:
            raise ExpectedError("NOT_FOUND", f"{kind.label} {key} is not held here.", [field])
        return node

    async def alike(self, kind: Kind, lookups: Iterable[str]) -> dict[str, Node]:
        """The latest flushed node with each of these values of the private property `lookup`."""
        text = statement("writes/by_lookup", label=kind.label, key=kind.key)
        keys = dict(await self.transaction.rows(text, lookups=wanted)) if (wanted := list(set(lookups))) else {}
        await self.find(kind, keys.values())
        return {lookup: self.held(kind, key) for lookup, key in keys.items()}

    def get(self, kind: Kind, key: str) -> Node | None:
        return self._nodes[kind][key]

    def held(self, kind: Kind, key: str) -> Node:
        node = self._nodes[kind][key]
        assert node is not None, f"{kind.label} {key} is linked to, so it is in the graph"
        return node

    def name(self, kind: Kind, key: str, at: int) -> Node:
        """The node with this key, made at position `at` if there is none."""
        node = self._nodes[kind][key]
        if node is None:
            node = self._nodes[kind][key] = Node(kind, key, {kind.key: key, "at": at})
            if kind.numbered:
                node.properties["seq"] = self.counts[kind.label] = self.counts.get(kind.label, 0) + 1
            self._created[kind].append(node)
        return node

    def set(self, node: Node, properties: Mapping[str, Any]) -> None:
        node.properties.update(properties)
        if node.id is not None:
            self._updated[node].update(properties)

    def link(self, start: Node, edge: Edge, at: int) -> None:
        self._edges[edge.type].append((start, self.name(edge.end, edge.key, at), edge.properties))

    def place(self, projection: Projection, at: int) -> Node:
        """Needs the keys of the projection and of its edges' ends looked up."""
        node = self.name(projection.kind, projection.key, at)
        self.set(node, projection.properties)
        for edge in projection.edges:
            self.link(node, edge, at)
        return node

    async def add(self, projection: Projection, at: int) -> Node:
        """Looks up and places one projection."""
        await self.find(projection.kind, [projection.key])
        for edge in projection.edges:
            await self.find(edge.end, [edge.key])
        return self.place(projection, at)

    async def delete(self, nodes: Iterable[Node]) -> None:
        if ids := [node.id for node in nodes]:
            await self.transaction.rows(statement("writes/delete_nodes"), nodes=ids)

    async def flush(self) -> None:
        """Sends the changes so far, so that statements in this transaction see them."""
        for kind, nodes in self._created.items():
            rows = [{name: value for name, value in node.properties.items() if value is not None} for node in nodes]
            [[ids]] = await self.transaction.rows(statement("writes/create_nodes", label=kind.label), rows=rows)
            for node, element_id in zip(nodes, ids, strict=True):
                node.id = element_id
        if self._updated:
            updates = [[node.id, properties] for node, properties in self._updated.items()]
            await self.transaction.rows(statement("writes/update_nodes"), rows=updates)
        for edge_type, edges in self._edges.items():
            described = any(properties for _, _, properties in edges)
            text = statement("writes/create_edges", type=edge_type, properties="SET edge = row[2]" * described)
            if described:
                await self.transaction.rows(text, rows=[[start.id, end.id, said or {}] for start, end, said in edges])
            else:
                await self.transaction.rows(text, rows=[[start.id, end.id] for start, end, _ in edges])
        self._created.clear()
        self._updated.clear()
        self._edges.clear()

    async def release(self, *kinds: Kind) -> None:
        """Flushes and forgets, which bounds the memory of a write that touches very many nodes."""
        await self.flush()
        for kind in kinds:
            self._nodes[kind].clear()
