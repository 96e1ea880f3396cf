"""The nodes that one transaction has looked at, and its changes to them, which are saved together at its end."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from graph_api.errors import ExpectedError
from graph_api.store.model.graph import Kind
from graph_api.store.model.projection import Edge, Projection, Properties


@dataclass(slots=True, eq=False)
class Node:
    kind: Kind
    key: str
    properties: Properties
    id: str | None = None  # the storage's own; None for a new node
    edges: list[Edge] | None = None  # those that start at it; None until they are loaded
    has_texts: bool = True  # `manifest`, `title` and `names`, which few writes need

    def __getitem__(self, name: str) -> Any:
        return self.properties.get(name)


class Storage(Protocol):
    """Where a graph is kept: Neo4j for a write, a temporary file for an audit. It shows no unsaved change."""

    async def where(self, kind: Kind, name: str, values: list[Any], equal: Mapping[str, Any]) -> list[Node]:
        """By the key, or by a property that `kind` indexes together with those of `equal`."""

    async def versions(self, kind: Kind, prefixes: list[str], position: int) -> list[Node]:
        """The versioned rows whose key has one of these prefixes, unless they ended before `position`."""

    async def load_edges(self, nodes: Sequence[Node]) -> None: ...

    async def load_texts(self, nodes: Sequence[Node]) -> None: ...

    async def count_resting(self, kind: Kind, nodes: Sequence[Node], most: int) -> list[int]:
        """How many runs rest on each node, counted as far as `most`."""

    async def runs_resting(self, kind: Kind, nodes: Sequence[Node], positions: range | None) -> list[str]: ...

    async def save(self, nodes: Nodes) -> None: ...


class Nodes:
    def __init__(self, storage: Storage, counts: dict[str, int]) -> None:
        self.storage = storage
        self.counts = counts  # the last `seq` of each label
        self.changes: dict[Kind, dict[Node, Properties]] = defaultdict(dict)  # a new node's are its properties
        self.links: list[tuple[Node, Edge, Node]] = []
        self.deleted: list[Node] = []
        self._nodes: dict[Kind, dict[str, Node | None]] = defaultdict(dict)
        self._asked: dict[tuple[Any, ...], set[Any]] = defaultdict(set)

    async def find(self, kind: Kind, keys: Iterable[str]) -> None:
        """Looks these keys up. Only then may they be given to `get`, `held` or `name`."""
        nodes = self._nodes[kind]
        if wanted := [key for key in set(keys) if key not in nodes]:
            nodes.update(dict.fromkeys(wanted))
            nodes.update({node.key: node for node in await self.storage.where(kind, kind.key, wanted, {})})

    async def where(self, kind: Kind, name: str, values: Collection[Any], /, **equal: Any) -> list[Node]:
        """As `Storage.where`, with this transaction's changes, and oldest first."""
        asked, nodes, wanted = self._asked[kind, name, *equal.items()], self._nodes[kind], set(values)
        if unasked := wanted - asked:
            asked |= unasked
            for node in await self.storage.where(kind, name, list(unasked), equal):
                nodes.setdefault(node.key, node)
        found = [node for node in nodes.values() if node and node.properties.get(name) in wanted] if wanted else []
        return sorted([node for node in found if equal.items() <= node.properties.items()], key=lambda node: node["at"])

    async def required(self, kind: Kind, key: str, field: str) -> Node:
        """Looks up a node that a fact names in `field`, and refuses the fact if there is none."""
        await self.find(kind, [key])
        node = self.get(kind, key)
        if node is None:
            raise ExpectedError("NOT_FOUND", f"{kind.label} {key} is not held here.", [field])
        return node

    async def load_edges(self, nodes: Iterable[Node]) -> None:
        if lacking := [node for node in nodes if node.edges is None]:
            await self.storage.load_edges(lacking)

    async def load_texts(self, nodes: Iterable[Node]) -> None:
        if lacking := [node for node in nodes if not node.has_texts]:
            await self.storage.load_texts(lacking)

    def get(self, kind: Kind, key: str) -> Node | None:
        return self._nodes[kind][key]

    def held(self, kind: Kind, key: str) -> Node:
        node = self._nodes[kind][key]
        assert node is not None, f"{kind.label} {key} is linked to, so it is in the graph"
        return node

    def changed(self, kind: Kind) -> list[Node]:
        return list(self.changes[kind])

    def create(self, kind: Kind, key: str, properties: Properties) -> Node:
        node = self._nodes[kind][key] = Node(kind, key, properties, edges=[])
        properties[kind.key] = key
        self.changes[kind][node] = properties
        return node

    def name(self, kind: Kind, key: str, at: int) -> Node:
        """The node with this key, made at position `at` if there is none."""
        node = self._nodes[kind][key]
        if node is None:
            node = self.create(kind, key, {"at": at})
            for name in kind.lists:
                node.properties[name] = []
            if kind.numbered:
                node.properties["seq"] = self.counts[kind.label] = self.counts.get(kind.label, 0) + 1
        return node

    def set(self, node: Node, properties: Mapping[str, Any]) -> None:
        """A value of None removes the property. The node counts as changed even if no value differs."""
        if node.id is not None:
            differing = {name: value for name, value in properties.items() if node.properties.get(name) != value}
            self.changes[node.kind].setdefault(node, {}).update(differing)
        node.properties.update(properties)

    def link(self, start: Node, edge: Edge, at: int) -> None:
        self.links.append((start, edge, self._nodes[edge.end][edge.key] or self.name(edge.end, edge.key, at)))
        if start.edges is not None:
            start.edges.append(edge)
        if start.id is not None:
            self.set(start, {})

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


def present(properties: Mapping[str, Any]) -> Properties:
    return {name: value for name, value in properties.items() if value is not None}
