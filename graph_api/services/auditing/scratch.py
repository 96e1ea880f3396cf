"""The graph that the log gives, kept in a temporary SQLite file so that memory stays bounded."""

import marshal
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from graph_api.store.model import graph
from graph_api.store.model.graph import Kind
from graph_api.store.model.projection import Edge, Properties
from graph_api.store.write.nodes import Node, Nodes, present

PAGE = 1000

# `refs` is an index of nodes by a property, or by the end of a relationship. Each is filled when it is first needed.
_TABLES = """
PRAGMA page_size = 16384;
PRAGMA journal_mode = OFF;
PRAGMA cache_size = -65536;
CREATE TABLE nodes (label, key, properties, edges, UNIQUE (label, key));
CREATE TABLE refs (label, name, value, at, key, PRIMARY KEY (label, name, value, at, key)) WITHOUT ROWID;
CREATE TABLE suspects (label, key, PRIMARY KEY (label, key)) WITHOUT ROWID;
"""
_ONE = "FROM nodes WHERE label = ? AND key = ?"
_EVERY_POSITION = range(2**62)

Edges = list[list[Any]]  # each one's type, its end's label and key, and its properties


class Scratch:
    """A `Storage`, so the write path's own functions fill it."""

    def __init__(self) -> None:
        self.sql = sqlite3.connect("")  # a file that SQLite removes, however the process ends
        self.sql.executescript(_TABLES)
        self.counts: dict[str, int] = {}
        self._indexed: dict[Kind, set[str]] = defaultdict(set)

    async def where(self, kind: Kind, name: str, values: list[Any], equal: Mapping[str, Any]) -> list[Node]:
        keys = values if name == kind.key else self._referring(kind, name, values)
        rows = self._select("key, properties", kind, keys)
        return [Node(kind, key, marshal.loads(properties), "stored") for key, properties in rows]

    async def versions(self, kind: Kind, prefixes: list[str], position: int) -> list[Node]:
        query = "SELECT key, properties FROM nodes WHERE label = ?1 AND key > ?2 AND key < ?2 || 'g'"
        found = (row for prefix in prefixes for row in self.sql.execute(query, (kind.label, prefix)))
        rows = (Node(kind, key, marshal.loads(properties), "stored") for key, properties in found)
        return [row for row in rows if row.properties.get("until", position) >= position]

    async def load_edges(self, nodes: Sequence[Node]) -> None:
        for node in nodes:
            node.edges = [Edge(type_, graph.KINDS[label], key, said) for type_, label, key, said in self._edges(node)]

    async def load_texts(self, nodes: Sequence[Node]) -> None:
        """`where` leaves none out."""

    async def count_resting(self, kind: Kind, nodes: Sequence[Node], most: int) -> list[int]:
        return [len(list(islice(self._resting(kind, [node.key], _EVERY_POSITION), most))) for node in nodes]

    async def runs_resting(self, kind: Kind, nodes: Sequence[Node], positions: range | None) -> list[str]:
        return list(self._resting(kind, [node.key for node in nodes], positions or _EVERY_POSITION))

    async def save(self, nodes: Nodes) -> None:
        self.sql.executemany(f"DELETE {_ONE}", [(node.kind.label, node.key) for node in nodes.deleted])
        added: dict[Node, Edges] = defaultdict(list)
        for start, (type_, end, key, said), _ in nodes.links:
            added[start].append([type_, end.label, key, said or {}])
        for kind, changed in nodes.changes.items():
            rows = [
                (node.key, present(node.properties), (self._edges(node) if node.id else []) + added[node])
                for node in changed
            ]
            self.sql.executemany(
                "INSERT INTO nodes VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET properties = ?3, edges = ?4",
                [(kind.label, key, marshal.dumps(properties), marshal.dumps(edges)) for key, properties, edges in rows],
            )
            for name in self._indexed[kind]:
                self._index(kind, name, rows)

    def read(self, kind: Kind, keys: Iterable[str]) -> Iterator[tuple[str, Properties, Edges]]:
        for key, properties, edges in self._select("key, properties, edges", kind, keys):
            yield key, marshal.loads(properties), marshal.loads(edges)

    def lacking(self, kind: Kind, keys: Sequence[str]) -> list[str]:
        return list(set(keys).difference([key for (key,) in self._select("key", kind, keys)]))

    def keys(self, kind: Kind, table: str = "nodes") -> Iterator[list[str]]:
        """A page at a time. Nodes come in the order in which they were made, which is how Neo4j stored them."""
        order = "rowid" if table == "nodes" else "key"
        name = f"{table}_of_{kind.label}"
        self.sql.execute(f"DROP TABLE IF EXISTS {name}")
        self.sql.execute(
            f"CREATE TABLE {name} AS SELECT key FROM {table} WHERE label = ? ORDER BY {order}", [kind.label]
        )
        done = 0
        while rows := self.sql.execute(f"SELECT key FROM {name} WHERE rowid > ? LIMIT ?", (done, PAGE)).fetchall():
            done += len(rows)
            yield [key for (key,) in rows]

    def _select(self, columns: str, kind: Kind, keys: Iterable[str]) -> Iterator[Any]:
        rest = iter(keys)
        while page := list(islice(rest, PAGE)):
            query = f"SELECT {columns} FROM nodes WHERE label = ? AND key IN ({','.join('?' * len(page))})"
            yield from self.sql.execute(query, (kind.label, *page)).fetchall()

    def _edges(self, node: Node) -> Edges:
        [(edges,)] = self.sql.execute(f"SELECT edges {_ONE}", (node.kind.label, node.key))
        return list(marshal.loads(edges))

    def _resting(self, kind: Kind, keys: Iterable[str], positions: range) -> Iterator[str]:
        *via, last = graph.STEPS_TO_RUNS[kind]
        between = graph.SNAPSHOT if kind is graph.ACTOR else graph.WORKLOAD
        keys = list(self._referring(between, via[0], keys)) if via else keys
        return self._referring(graph.RUN, last, keys, positions)

    def _referring(self, kind: Kind, name: str, values: Iterable[Any], at: range = _EVERY_POSITION) -> Iterator[str]:
        if name not in self._indexed[kind]:
            self._indexed[kind].add(name)
            rows = self.sql.execute("SELECT key, properties, edges FROM nodes WHERE label = ?", [kind.label])
            self._index(kind, name, ((key, marshal.loads(stored), marshal.loads(edges)) for key, stored, edges in rows))
        query = "SELECT key FROM refs WHERE label = ? AND name = ? AND value = ? AND at >= ? AND at < ?"
        for value in values:
            yield from (key for (key,) in self.sql.execute(query, (kind.label, name, value, at.start, at.stop)))

    def _index(self, kind: Kind, name: str, nodes: Iterable[tuple[str, Properties, Edges]]) -> None:
        rows = (
            (kind.label, name, value, properties["at"], key)
            for key, properties, edges in nodes
            for value in ([properties[name]] if name in properties else [edge[2] for edge in edges if edge[0] == name])
        )
        self.sql.executemany("INSERT OR IGNORE INTO refs VALUES (?, ?, ?, ?, ?)", rows)
