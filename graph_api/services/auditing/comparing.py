"""Compares stored nodes, with all their properties and relationships, with those of the scratch graph."""

from collections.abc import AsyncIterator, Iterator, Sequence
from operator import itemgetter
from typing import NamedTuple

from graph_api.services.auditing.damage import Damage, differences, shown
from graph_api.services.auditing.scratch import PAGE, Scratch
from graph_api.store.db.database import Database, Rows
from graph_api.store.db.statements import statement
from graph_api.store.indexes import BOOKKEEPING
from graph_api.store.model.graph import Kind
from graph_api.store.model.projection import Properties
from graph_api.store.private import faults_of
from graph_api.store.views.registry import NODE_KINDS

_KEY_OF = {kind.label: kind.key for kind in NODE_KINDS}
_ENDS = itemgetter(0, 2)  # a relationship's type, and its end's key


class Stored(NamedTuple):
    kind: Kind
    keys: Sequence[str]
    nodes: Rows


async def fetch(database: Database, kind: Kind, keys: Sequence[str]) -> Stored:
    text = statement("audit/nodes", label=kind.label, key=kind.key)
    [[nodes]] = await database.rows(text, {"keys": keys, "keyOf": _KEY_OF})
    return Stored(kind, keys, nodes)


async def stored_keys(database: Database, kind: Kind) -> AsyncIterator[list[str]]:
    text, after = statement("audit/keys", label=kind.label, key=kind.key), ""
    while keys := (await database.rows(text, {"after": after, "limit": 10 * PAGE}))[0][0]:
        yield keys
        after = max(keys)


async def strays(database: Database, limit: int) -> list[Damage]:
    given = {"keyOf": _KEY_OF, "unlinked": [kind.label for kind in BOOKKEEPING], "limit": limit}
    return [
        Damage(":".join(labels) or "Node", key, "its labels, key or relationships are none that the log can give")
        for labels, key in await database.rows(statement("audit/strays"), given)
    ]


def compare(scratch: Scratch, stored: Stored, mirror: bool) -> Iterator[Damage]:
    kind = stored.kind
    expected = {key: (properties, edges) for key, properties, edges in scratch.read(kind, stored.keys)}
    seen = set()
    for key, properties, edges in stored.nodes:
        if key in seen:
            yield Damage(kind.label, key, "two nodes have this key")
        elif key not in expected:
            yield Damage(kind.label, key, "it is in the graph, and no entry of the log accounts for it")
        else:
            yield from (
                Damage(kind.label, key, problem)
                for problem in _problems(kind, *expected[key], properties, edges, mirror)
            )
        seen.add(key)
    for key in expected.keys() - seen:
        yield Damage(kind.label, key, "the log gives it, and it is missing from the graph")


def _problems(
    kind: Kind, wanted: Properties, wanted_edges: Rows, properties: Properties, edges: Rows, mirror: bool
) -> Iterator[str]:
    if kind.private:
        faults = faults_of(kind.label, properties).items()
        yield from (f"its `{name}` is {fault}" for name, fault in faults if not (mirror and fault == "missing"))
        properties = {name: value for name, value in properties.items() if name not in kind.private}
    if wanted != properties:
        yield from differences(wanted, properties)
    if sorted(wanted_edges, key=_ENDS) != sorted(edges, key=_ENDS):
        yield from _edge_problems(wanted_edges, edges)


def _edge_problems(wanted: Rows, stored: Rows) -> Iterator[str]:
    extra = list(stored)
    for edge in wanted:
        if edge in extra:
            extra.remove(edge)
        elif altered := next((other for other in extra if other[:3] == edge[:3] and other not in wanted), None):
            extra.remove(altered)
            yield from (f"on its {edge[0]} relationship, {problem}" for problem in differences(edge[3], altered[3]))
        else:
            yield f"its {edge[0]} relationship to {edge[1]} {edge[2]} is missing"
    for kind, label, key, _ in extra:
        yield f"its {kind} relationship to {label} {shown(key)} is not in the log"
