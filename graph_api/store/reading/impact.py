"""The groups whose leader would change without the runs that rest on one node."""

from collections.abc import AsyncIterator, Collection, Sequence
from typing import NamedTuple

from graph_api.policy.ranking import ties
from graph_api.store import graph
from graph_api.store.graph import Kind
from graph_api.store.reading.leaders import GROUPS_AT_ONCE, leaders_of
from graph_api.store.reading.rankings import members_of
from graph_api.store.reading.refs import by_ref_if_any, only_match
from graph_api.store.reading.shapes import SORT_KEY, Shape
from graph_api.store.reading.view import View, by_keys
from graph_api.store.statements import statement

_RESTS = {
    graph.SOURCE: "MATCH (run)-[:REPORTED_BY]->(node) WHERE run.at < $at",
    graph.IMPLEMENTATION: "MATCH (run)-[:OF]->(node) WHERE run.at < $at",
    graph.PROTOCOL: "MATCH (run)-[:UNDER]->(node) WHERE run.at < $at",
    graph.ENVIRONMENT: "MATCH (run)-[:IN]->(node) WHERE run.at < $at",
    graph.SNAPSHOT: "MATCH (run)-[origin:READ_FROM]->(node) WHERE origin.at < $at",
}
# Whole groups rest on these, so their runs need not be walked.
_GROUP_LINKS = {graph.PROTOCOL: graph.GROUP_PROTOCOL, graph.ENVIRONMENT: graph.GROUP_ENVIRONMENT}
_ROOT = Shape(None, lists={kind: Shape(kind) for kind in _RESTS})


class Basis(NamedTuple):
    """Something that runs rest on."""

    kind: Kind
    key: str


async def basis_of(view: View, ref: str) -> Basis | None:
    seeks = [by_keys(kind, [ref.strip()]) if kind is graph.SOURCE else by_ref_if_any(kind, ref) for kind in _RESTS]
    found = await view.fetch(_ROOT, seeks)
    match = only_match([record | {"kind": kind} for kind in _RESTS for record in found.get(kind, ())], ref)
    return Basis(match["kind"], match[SORT_KEY]) if match else None


async def groups_at_stake(view: View, basis: Basis, after: int) -> AsyncIterator[list[tuple[int, int]]]:
    """In order, a stretch at a time. Each is given by its `seq`, both as its place in the list and as its key."""
    if link := _GROUP_LINKS.get(basis.kind):
        reach = f"MATCH (node)<-[:{link.type}]-(group)"
    else:
        reach = f"{_RESTS[basis.kind]}\nMATCH (run)-[:COMPARED_IN]->(group)"
    text = statement("impact/groups", label=basis.kind.label, key=basis.kind.key, reach=reach)
    [[groups]] = await view.rows(text, key=basis.key)
    groups = sorted(group for group in groups if group[0] > after)
    for start in range(0, len(groups), GROUPS_AT_ONCE):
        stretch = groups[start : start + GROUPS_AT_ONCE]
        changing = await _changing_hands(view, basis, [key for _, key in stretch])
        yield [(seq, seq) for seq, key in stretch if key in changing]


async def _changing_hands(view: View, basis: Basis, groups: Sequence[str]) -> set[str]:
    leaders = await leaders_of(view, groups)
    gone = await _resting(view, basis, leaders.values())
    changing = {group for group, leader in leaders.items() if leader in gone}
    # Where intervals can make ties, losing another run can put someone else first.
    summaries = view.summaries
    delicate = [
        key for key in leaders.keys() - changing if summaries[key].source_native_runs < summaries[key].ranked_runs
    ]
    members = await members_of(view, delicate)
    gone = await _resting(view, basis, [member.run for each in members.values() for member in each])
    for group, everyone in members.items():
        left = [member for member in everyone if member.run not in gone]
        if ties(left, source_native=any(member.source_native for member in left))[0][0].run != leaders[group]:
            changing.add(group)
    return changing


async def _resting(view: View, basis: Basis, runs: Collection[int]) -> set[int]:
    text = statement("impact/resting", label=basis.kind.label, key=basis.kind.key, rests=_RESTS[basis.kind])
    return set((await view.rows(text, key=basis.key, runs=list(runs)))[0][0]) if runs else set()
