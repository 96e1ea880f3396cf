"""The groups whose leader would change without the runs that rest on one node."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from graph_api.policy.ranking import Mix, leader_of
from graph_api.policy.refs import actor_id
from graph_api.store.db.statements import statement
from graph_api.store.model import graph
from graph_api.store.model.graph import Kind, is_current
from graph_api.store.read.refs import by_ref_if_any, only_match
from graph_api.store.read.shapes import SORT_KEY, Shape
from graph_api.store.read.view import View, by_keys
from graph_api.store.views.leaders import Leaders
from graph_api.store.views.rankings import members_of

_ALL = 2**31

# For each kind of basis: Cypher that binds each `run` resting on `node`, and what says so of a leader's `category`.
_RESTS = {
    graph.SOURCE: (
        f"MATCH (run)-[:REPORTED_BY]->(node) WHERE {graph.RUN_SOURCE.holds('run', 'node', '$at')}",
        "category.source = $value.key",
    ),
    graph.IMPLEMENTATION: ("MATCH (run)-[:OF]->(node) WHERE run.at < $at", None),
    graph.PROTOCOL: ("MATCH (run)-[:UNDER]->(node) WHERE run.at < $at", "category.protocol = $value.key"),
    graph.ENVIRONMENT: ("MATCH (run)-[:IN]->(node) WHERE run.at < $at", "category.environment = $value.key"),
    graph.SNAPSHOT: ("MATCH (run)-[origin:READ_FROM]->(node) WHERE origin.at < $at", "$value.at IN category.snapshots"),
    graph.ACTOR: (
        statement("impact/sent", only=statement("runs/only_sent_by", run="run", actor="node.id", at="$at")),
        None,
    ),
}
_ROOT = Shape(None, lists={kind: Shape(kind, {"at"}) for kind in _RESTS})
_GROUP_ID = Shape(graph.GROUP, {"id"})

_Led = tuple[int, int]  # a group's `seq`, and its leader's log position


class Basis(NamedTuple):
    """Something that runs rest on."""

    kind: Kind
    key: str
    at: int


async def basis_of(view: View, ref: str) -> Basis | None:
    keys = {graph.SOURCE: ref.strip(), graph.ACTOR: actor_id(ref)}
    if ref.strip().startswith("Snapshot:"):
        keys[graph.SNAPSHOT] = ref.strip().removeprefix("Snapshot:")
    seeks = [by_keys(kind, [keys[kind]]) if kind in keys else by_ref_if_any(kind, ref) for kind in _RESTS]
    found = await view.fetch(_ROOT, seeks)
    match = only_match([record | {"kind": kind} for kind in _RESTS for record in found.get(kind, ())], ref)
    return Basis(match["kind"], match[SORT_KEY], match["at"]) if match else None


@dataclass
class AtStake:
    """A group's leader rests on the basis, or is rivalled and would be overtaken."""

    resting: Leaders | None
    others: list[_Led]

    async def first(self, limit: int, after: int) -> list[_Led]:
        resting = await self.resting.first(limit, after) if self.resting else []
        return sorted(resting + [each for each in self.others if each[0] > after])[:limit]

    async def count(self) -> int:
        return len(self.others) + (await self.resting.count() if self.resting else 0)


async def groups_at_stake(view: View, basis: Basis) -> AtStake:
    rests, condition = _RESTS[basis.kind]
    if condition is None:
        text = statement(
            "impact/groups",
            label=basis.kind.label,
            key=basis.kind.key,
            rests=rests,
            current=is_current("leader", "$at"),
        )
        rows = await view.rows(text, key=basis.key)
        rivalled = [(seq, leader) for seq, leader, lost in rows if not lost]
        return AtStake(
            None, [(seq, leader) for seq, leader, lost in rows if lost] + await _overtaken(view, basis, rivalled)
        )
    value = {"key": basis.key, "at": basis.at}
    if basis.kind in (graph.PROTOCOL, graph.ENVIRONMENT):  # all the runs of a group share them
        return AtStake(Leaders(view, condition, value), [])
    rivalled = await Leaders(view, f"category.rivalled AND NOT coalesce({condition}, false)", value).first(_ALL, 0)
    return AtStake(Leaders(view, condition, value), await _overtaken(view, basis, rivalled))


async def _overtaken(view: View, basis: Basis, rivalled: Sequence[_Led]) -> list[_Led]:
    if not rivalled:
        return []
    groups = await view.load(_GROUP_ID, [seq for seq, _ in rivalled], by="seq")
    members = await members_of(view, [group["id"] for group in groups.values()])
    text = statement("impact/resting", label=basis.kind.label, key=basis.kind.key, rests=_RESTS[basis.kind][0])
    [[resting]] = await view.rows(
        text, key=basis.key, runs=[member.run for each in members.values() for member in each]
    )
    gone, found = set(resting), []
    for seq, leader in rivalled:
        left = sorted(member for member in members[groups[seq]["id"]] if member.run not in gone)
        if leader_of(left, source_native=Mix().after(left).source_native).run != leader:
            found.append((seq, leader))
    return found
