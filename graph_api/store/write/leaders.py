"""Keeps the table of leaders in step with the rankings."""

from collections.abc import Mapping
from typing import NamedTuple

from graph_api.store.db.statements import statement
from graph_api.store.leader_table import Footing, LeaderPiece, Row, place_of
from graph_api.store.model import graph
from graph_api.store.summary import Summary
from graph_api.store.write.change import Change
from graph_api.store.write.draft import Node
from graph_api.store.write.runs import footing_of, runs_with_links


class _Led(NamedTuple):
    piece: LeaderPiece
    row: int
    leader: int
    footing: Footing | None
    rivalled: bool


async def update_leaders(change: Change, rankings: Mapping[Node, Summary]) -> None:
    """Takes each group that the write has touched, with its ranking afterwards."""
    draft, last = change.draft, change.size - 1
    keys = sorted({str(place_of(group["seq"])[0]) for group in rankings})
    await draft.find(graph.LEADER_PIECE, keys)
    nodes = {int(key): draft.name(graph.LEADER_PIECE, key, last) for key in keys}
    pieces = {number: LeaderPiece(node["data"]) for number, node in nodes.items()}
    led = []
    for group, summary in rankings.items():
        number, index = place_of(group["seq"])
        piece = pieces[number]
        if not summary.pieces:
            piece[index] = Row(last)
            continue
        before = piece[index] if index < len(piece) else Row(last)
        leader = before.leader if summary.lacks(summary.pieces[0], members=False) else summary.runs_between(0, 1)[0]
        assert leader is not None, "a write that changes the leader has the first piece at hand"
        footing = change.groups[group.key].footings.get(leader) or (before.footing if leader == before.leader else None)
        led.append(_Led(piece, index, leader, footing, summary.leader_is_rivalled))
    promoted = await _footings(change, [each.leader for each in led if each.footing is None])
    for piece, row, leader, footing, rivalled in led:
        piece[row] = Row(last, leader, (footing or promoted[leader])._replace(rivalled=rivalled))
    for number, piece in pieces.items():
        draft.set(nodes[number], piece.pack(last))


async def _footings(change: Change, positions: list[int]) -> dict[int, Footing]:
    """Of runs that lead now, though this write did not touch them."""
    if not positions:
        return {}
    [[digests]] = await change.draft.transaction.rows(statement("writes/runs_at"), positions=positions)
    runs = await runs_with_links(change.draft, digests)
    return {run["at"]: footing_of(change.draft, run, links) for run, links in runs}
