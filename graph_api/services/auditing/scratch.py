"""The graph that the log gives, kept in a temporary SQLite file so that memory stays bounded.

It is a `Draft`, so the write path's own functions build it.
"""

import marshal
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count
from typing import Any, cast

from graph_api.store.db.database import Transaction
from graph_api.store.model.graph import PATH_TO_RUNS, RUN, Kind
from graph_api.store.model.projection import Edge, Properties
from graph_api.store.write.draft import Draft, Node

PAGE = 1000
EDGES = "→"  # under this name, a node's properties hold its outgoing relationships

_UNDER_RUNS = {RUN, *PATH_TO_RUNS}

_TABLES = """
PRAGMA journal_mode = OFF;
PRAGMA cache_size = -65536;
CREATE TABLE nodes (label, key, data, UNIQUE (label, key));
CREATE TABLE revised (at INTEGER PRIMARY KEY, round);
CREATE TABLE runs (
  at INTEGER PRIMARY KEY, round, digest, "group", rests_on, member, footing, fingerprint, sighted_at
);
CREATE INDEX runs_by_round ON runs (round);
CREATE INDEX runs_by_group ON runs ("group");
CREATE INDEX runs_by_fingerprint ON runs (fingerprint, sighted_at);
CREATE TABLE stays (run, period, since, until, tally, PRIMARY KEY (run, since)) WITHOUT ROWID;
CREATE INDEX stays_by_tally ON stays (tally, since, until, period);
CREATE TABLE tallies (id PRIMARY KEY, cell);
CREATE TABLE groups (seq INTEGER PRIMARY KEY, id);
CREATE TABLE claims (digest PRIMARY KEY, subject, kind, key, unsettled);
CREATE INDEX claims_by_subject ON claims (subject, kind);
CREATE TABLE places (sequence PRIMARY KEY, last);
CREATE TABLE suspects (label, key, PRIMARY KEY (label, key)) WITHOUT ROWID;
"""


class Scratch(Draft):
    def __init__(self) -> None:
        super().__init__(cast(Transaction, None), {})
        self.sql = sqlite3.connect("")  # a file that SQLite removes, however the process ends
        self.sql.executescript(_TABLES)
        self.round = 0  # how many flushes there have been
        self._numbers = count()

    async def find(self, kind: Kind, keys: Iterable[str]) -> None:
        nodes = self._nodes[kind]
        if wanted := [key for key in set(keys) if key not in nodes]:
            nodes.update(dict.fromkeys(wanted))
            for key, properties in self.read(kind, wanted).items():
                nodes[key] = Node(kind, key, properties, key)

    def link(self, start: Node, edge: Edge, at: int) -> None:
        self.name(edge.end, edge.key, at)
        described = {name: value for name, value in (edge.properties or {}).items() if value is not None}
        edges = start.properties.setdefault(EDGES, [])
        edges.append([edge.type, edge.end.label, edge.key, described])
        self.set(start, {EDGES: edges})

    async def flush(self) -> None:
        """Also forgets every node."""
        changed = [*(node for nodes in self._created.values() for node in nodes), *self._updated]
        self.sql.executemany(
            "INSERT INTO nodes VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET data = excluded.data",
            [(node.kind.label, node.key, _packed(node.properties)) for node in changed],
        )
        revised = [
            (node["at"], self.round)
            for node, changes in self._updated.items()
            if node.kind in _UNDER_RUNS and changes.keys() != {"runCount"}  # no run follows from a snapshot's count
        ]
        self.sql.executemany("INSERT OR REPLACE INTO revised VALUES (?, ?)", revised)
        self.round += 1
        for held in (self._created, self._updated, self._nodes):
            held.clear()

    def read(self, kind: Kind, keys: Sequence[str]) -> dict[str, Properties]:
        return {key: marshal.loads(data) for key, data in self._rows("key, data", kind, keys)}

    def lacking(self, kind: Kind, keys: Sequence[str]) -> list[str]:
        held = {key for (key,) in self._rows("key", kind, keys)}
        return [key for key in keys if key not in held]

    def keys(self, kind: Kind) -> Iterator[list[str]]:
        """In log order, which is the order that Neo4j stored them in."""
        return self.pages("SELECT key FROM nodes WHERE label = ? ORDER BY rowid", kind.label)

    def pages(self, query: str, *parameters: Any) -> Iterator[list[str]]:
        """The query's one column, as it was at the start."""
        table, last = f"paged{next(self._numbers)}", 0
        self.sql.execute(f"CREATE TABLE {table} AS {query}", parameters)
        while rows := self.sql.execute(f"SELECT * FROM {table} WHERE rowid > ? LIMIT ?", (last, PAGE)).fetchall():
            last += len(rows)
            yield [key for (key,) in rows]
        self.sql.execute(f"DROP TABLE {table}")

    def _rows(self, columns: str, kind: Kind, keys: Sequence[str]) -> sqlite3.Cursor:
        # One parameter each, since SQLite's JSON functions end a text at a NUL.
        query = f"SELECT {columns} FROM nodes WHERE label = ? AND key IN ({','.join('?' * len(keys))})"
        return self.sql.execute(query, (kind.label, *keys))


def _packed(properties: Mapping[str, Any]) -> bytes:
    return marshal.dumps({name: value for name, value in properties.items() if value is not None})
