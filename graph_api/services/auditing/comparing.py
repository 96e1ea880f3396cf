"""Compares stored nodes, with all their properties and relationships, with those of the scratch graph."""

from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from graph_api.services.auditing import leaders, summaries
from graph_api.services.auditing.damage import Damage, differences, shown
from graph_api.services.auditing.scratch import EDGES, PAGE, Scratch
from graph_api.store.db.database import Database, Rows
from graph_api.store.db.statements import statement
from graph_api.store.model import graph
from graph_api.store.model.graph import Kind
from graph_api.store.model.marks import lead_marks, lead_of
from graph_api.store.model.moderation import PRIVATE_PROPERTIES
from graph_api.store.model.projection import Properties
from graph_api.store.private import TOKEN, faults_of

NODE_KINDS = [kind for kind in graph.KINDS.values() if kind is not graph.ORIGIN]

_KEY_OF = {kind.label: kind.key for kind in NODE_KINDS}
_OUTSIDE_THE_GRAPH = ["Head", "LogEnd", "LogSegment", "FilePiece", TOKEN]
_NOT_IN_LOG = "it is in the graph, and no entry of the log accounts for it"


class Stored(NamedTuple):
    kind: Kind
    keys: Sequence[str]
    nodes: Rows
    pieces: Rows


async def fetch(database: Database, kind: Kind, keys: Sequence[str]) -> Stored:
    text = statement("audit/nodes", label=kind.label, key=kind.key)
    nodes = await database.rows(text, {"keys": keys, "keyOf": _KEY_OF})
    pieces = await database.rows(statement("audit/pieces_of_groups"), {"groups": keys}) if kind is graph.GROUP else []
    return Stored(kind, keys, nodes, pieces)


async def stored_keys(database: Database, kind: Kind) -> AsyncIterator[list[str]]:
    text, after = statement("audit/keys", label=kind.label, key=kind.key), ""
    while rows := await database.rows(text, {"after": after, "limit": 10 * PAGE}):
        yield [key for [key] in rows]
        [after] = rows[-1]


async def strays(database: Database, limit: int) -> list[Damage]:
    given = {"keyOf": _KEY_OF, "unlinked": _OUTSIDE_THE_GRAPH, "limit": limit}
    return [
        Damage(":".join(labels) or "Node", key, "its labels, key or relationships are none that the log can give")
        for labels, key in await database.rows(statement("audit/strays"), given)
    ]


def compare(scratch: Scratch, stored: Stored, size: int) -> Iterator[Damage]:
    kind = stored.kind
    found: dict[str, tuple[Properties, Rows]] = {}
    for key, properties, edges in stored.nodes:
        if key in found:
            yield Damage(kind.label, key, "two nodes have this key")
        found[key] = properties, edges
    for key, problem in _CHECKS.get(kind, _projected)(scratch, stored, found, size):
        yield Damage(kind.label, key, problem)


_Found = dict[str, tuple[Properties, Rows]]
_Problems = Iterator[tuple[str, str]]


def _projected(scratch: Scratch, stored: Stored, found: _Found, size: int) -> _Problems:
    return _node_problems(stored.keys, scratch.read(stored.kind, stored.keys), found)


def _node_problems(keys: Sequence[str], expected: dict[str, Properties], found: _Found) -> _Problems:
    for key in keys:
        if key in found and key in expected:
            wanted, (properties, edges) = expected[key], found[key]
            wanted_edges = sorted(wanted.pop(EDGES, ()), key=_ends)
            if wanted != properties:
                yield from ((key, problem) for problem in differences(wanted, properties))
            if wanted_edges != sorted(edges, key=_ends):
                yield from ((key, problem) for problem in _edge_problems(wanted_edges, edges))
        elif key in found:
            yield key, _NOT_IN_LOG
        elif key in expected:
            yield key, f"entry {expected[key]['at']} of the log brings it, and it is missing from the graph"


def _ends(edge: Sequence[Any]) -> tuple[str, str]:
    return edge[0], str(edge[2])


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


def _groups(scratch: Scratch, stored: Stored, found: _Found, size: int) -> _Problems:
    pieces = defaultdict(list)
    for group, properties, linked in stored.pieces:
        pieces[group].append(properties)
        if linked:
            yield group, f"its piece {properties['id']} has a relationship"
    expected = scratch.read(graph.GROUP, stored.keys)
    for key in expected.keys() & found.keys():
        runs, (properties, _) = summaries.runs_of_group(scratch, key), found[key]
        expected[key] |= lead_marks(lead_of(runs), expected[key]["at"])
        expected[key] |= {name: properties.get(name) for name in summaries.GROUP_SUMMARIES}
        yield from ((key, problem) for problem in summaries.group_problems(properties, pieces[key], runs, size))
    yield from _node_problems(stored.keys, expected, found)


def _pieces(scratch: Scratch, stored: Stored, found: _Found, size: int) -> _Problems:
    """The pieces of a group that the log gives are checked with it."""
    orphans = set(scratch.lacking(graph.GROUP, [group_of_piece(key) for key in found]))
    yield from ((key, _NOT_IN_LOG) for key in found if group_of_piece(key) in orphans)


def group_of_piece(key: str) -> str:
    return key.rpartition(":")[0]


def _bookkeeping(
    expected: Callable[[Scratch], Mapping[str, Any]],
    problems: Callable[[Scratch, Any, Properties | None, int], Iterator[str]],
) -> Callable[[Scratch, Stored, _Found, int], _Problems]:
    """For derived nodes that the scratch graph does not hold. `expected` has what `problems` needs of each."""

    def check(scratch: Scratch, stored: Stored, found: _Found, size: int) -> _Problems:
        wanted = expected(scratch)
        for key in stored.keys:
            properties, edges = found.get(key, (None, []))
            if key in wanted:
                yield from ((key, problem) for problem in problems(scratch, wanted[key], properties, size))
                yield from ((key, problem) for problem in _edge_problems([], edges))
            elif properties:
                yield key, _NOT_IN_LOG

    return check


def _partly_private(scratch: Scratch, stored: Stored, found: _Found, size: int) -> _Problems:
    label = stored.kind.label
    for key, (properties, _) in found.items():
        yield from ((key, f"its `{name}` is {fault}") for name, fault in faults_of(label, properties).items())
        for name in PRIVATE_PROPERTIES[label]:
            properties.pop(name, None)
    yield from _projected(scratch, stored, found, size)


_CHECKS = {
    graph.GROUP: _groups,
    graph.RANKING_PIECE: _pieces,
    graph.TALLY: _bookkeeping(summaries.tallies_of, summaries.tally_problems),
    graph.LEADER_PIECE: _bookkeeping(leaders.leader_pieces_of, leaders.leader_piece_problems),
    **{graph.KINDS[label]: _partly_private for label in PRIVATE_PROPERTIES},
}
