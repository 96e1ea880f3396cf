"""The graph in Neo4j, as one transaction reads and writes it."""

from collections.abc import Mapping, Sequence
from typing import Any

from graph_api.store.db.database import Transaction
from graph_api.store.db.statements import statement
from graph_api.store.model import graph
from graph_api.store.model.graph import Kind
from graph_api.store.model.projection import Edge
from graph_api.store.write.nodes import Node, Nodes, present

_KEY_OF = {label: kind.key for label, kind in graph.KINDS.items()}
_SAVE_EDGES = "\n".join(
    statement("writes/save_edges", type=type_, place=str(place)) for place, type_ in enumerate(graph.RELATIONSHIP_TYPES)
)


class Neo4jStorage:
    def __init__(self, transaction: Transaction) -> None:
        self._transaction = transaction

    async def where(self, kind: Kind, name: str, values: list[Any], equal: Mapping[str, Any]) -> list[Node]:
        conditions = [f"node.{name} = value", *(f"node.{other} = $equal.{other}" for other in equal)]
        if (index := ", ".join((name, *equal, "at"))) in kind.indexes:
            conditions.append("node.at IS NOT NULL")  # an index serves only if all its properties are named
        else:
            index = name
        return await self._nodes(kind, index, " AND ".join(conditions), values=values, equal=equal)

    async def versions(self, kind: Kind, prefixes: list[str], position: int) -> list[Node]:
        conditions = "node.id STARTS WITH value AND coalesce(node.until, $position) >= $position"
        return await self._nodes(kind, "id", conditions, values=prefixes, position=position)

    async def load_edges(self, nodes: Sequence[Node]) -> None:
        [[found]] = await self._transaction.rows(statement("writes/edges"), nodes=_ids(nodes), keyOf=_KEY_OF)
        for node, edges in zip(nodes, found, strict=True):
            node.edges = [Edge(type_, graph.KINDS[label], key, said) for type_, label, key, said in edges]

    async def load_texts(self, nodes: Sequence[Node]) -> None:
        [[found]] = await self._transaction.rows(statement("writes/texts"), nodes=_ids(nodes))
        for node, texts in zip(nodes, found, strict=True):
            node.properties.update(texts)
            node.has_texts = True

    async def count_resting(self, kind: Kind, nodes: Sequence[Node], most: int) -> list[int]:
        text = statement("writes/count_resting", path=graph.PATH_TO_RUNS[kind])
        return list((await self._transaction.rows(text, nodes=_ids(nodes), most=most))[0][0])

    async def runs_resting(self, kind: Kind, nodes: Sequence[Node], positions: range | None) -> list[str]:
        name = "writes/runs_resting_between" if positions else "writes/runs_resting_on"
        text, between = statement(name, path=graph.PATH_TO_RUNS[kind]), positions and [positions.start, positions.stop]
        return list((await self._transaction.rows(text, nodes=_ids(nodes), between=between))[0][0])

    async def save(self, nodes: Nodes) -> None:
        if nodes.deleted:
            await self._transaction.rows(statement("writes/delete_nodes"), nodes=_ids(nodes.deleted))
        changes = [each for alike in nodes.changes.values() for each in alike.items()]
        created = [node for node, _ in changes if node.id is None]
        stored = {node: changed for node, changed in changes if node.id is not None}
        stored = {end: {} for _, _, end in nodes.links if end.id is not None} | stored
        numbers = {node: number for number, node in enumerate([*created, *stored])}
        edges: dict[str, list[Any]] = {type_: [] for type_ in graph.RELATIONSHIP_TYPES}
        for start, edge, end in nodes.links:
            edges[edge.type].append([numbers[start], numbers[end], edge.properties])
        await self._transaction.rows(
            statement("writes/save", edges=_SAVE_EDGES),
            created=[[node.kind.label, present(node.properties)] for node in created],
            stored=[[node.id, changed] for node, changed in stored.items()],
            edges=list(edges.values()),
        )

    async def _nodes(self, kind: Kind, index: str, conditions: str, **parameters: Any) -> list[Node]:
        text = statement("writes/find_nodes", label=kind.label, index=index, conditions=conditions)
        [[found]] = await self._transaction.rows(text, **parameters)
        return [Node(kind, stored[kind.key], stored, element_id, has_texts=False) for element_id, stored in found]


def _ids(nodes: Sequence[Node]) -> list[str | None]:
    return [node.id for node in nodes]
