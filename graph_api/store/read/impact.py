"""The groups whose leader would change without the runs that rest on one node."""

from collections.abc import Collection, Sequence
from functools import partial
from typing import NamedTuple

from graph_api.policy.ranking import ties
from graph_api.store.db.statements import statement
from graph_api.store.leader_table import Footing
from graph_api.store.model import graph
from graph_api.store.model.graph import Kind
from graph_api.store.read.leaders import leaders_of
from graph_api.store.read.rankings import members_of
from graph_api.store.read.refs import by_ref_if_any, only_match
from graph_api.store.read.run_counts import count_runs
from graph_api.store.read.run_filter import NO_FILTER
from graph_api.store.read.shapes import SORT_KEY, Shape
from graph_api.store.read.sieves import AllGroups, FewGroups, Sieve
from graph_api.store.read.view import View, by_keys

FEW_RUNS = 1000  # are quicker to walk than the table of leaders is to read

_RESTS = {
    graph.SOURCE: "MATCH (run)-[:REPORTED_BY]->(node) WHERE run.at < $at",
    graph.IMPLEMENTATION: "MATCH (run)-[:OF]->(node) WHERE run.at < $at",
    graph.PROTOCOL: "MATCH (run)-[:UNDER]->(node) WHERE run.at < $at",
    graph.ENVIRONMENT: "MATCH (run)-[:IN]->(node) WHERE run.at < $at",
    graph.SNAPSHOT: "MATCH (run)-[origin:READ_FROM]->(node) WHERE origin.at < $at",
}
_ROOT = Shape(None, lists={kind: Shape(kind, {"at"}) for kind in _RESTS})


class Basis(NamedTuple):
    """Something that runs rest on."""

    kind: Kind
    key: str
    at: int


async def basis_of(view: View, ref: str) -> Basis | None:
    seeks = [by_keys(kind, [ref.strip()]) if kind is graph.SOURCE else by_ref_if_any(kind, ref) for kind in _RESTS]
    found = await view.fetch(_ROOT, seeks)
    match = only_match([record | {"kind": kind} for kind in _RESTS for record in found.get(kind, ())], ref)
    return Basis(match["kind"], match[SORT_KEY], match["at"]) if match else None


async def groups_at_stake(view: View, basis: Basis) -> Sieve:
    kind, key, _ = basis
    check = partial(_changing_hands, view, basis)
    if kind is not graph.IMPLEMENTATION and (await count_runs(view, kind, [key], NO_FILTER))[key] > FEW_RUNS:
        return AllGroups(view, partial(_at_stake, basis), check)
    text = statement("impact/groups", label=kind.label, key=kind.key, rests=_RESTS[kind])
    [[groups]] = await view.rows(text, key=key)
    return FewGroups(view, sorted(groups), check)


def _at_stake(basis: Basis, footing: Footing) -> bool | None:
    if basis.kind is graph.PROTOCOL:
        return footing.protocol == basis.at
    if basis.kind is graph.ENVIRONMENT:
        return footing.environment == basis.at
    rests = footing.source == basis.key if basis.kind is graph.SOURCE else basis.at in footing.snapshots
    return rests or (None if footing.rivalled else False)


async def _changing_hands(view: View, basis: Basis, groups: Sequence[str]) -> dict[str, int]:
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
    return {group: leaders[group] for group in changing}


async def _resting(view: View, basis: Basis, runs: Collection[int]) -> set[int]:
    text = statement("impact/resting", label=basis.kind.label, key=basis.kind.key, rests=_RESTS[basis.kind])
    return set((await view.rows(text, key=basis.key, runs=list(runs)))[0][0]) if runs else set()
