"""Brings the stored rankings, record histories, leaders and counts up to the end of a write."""

from collections.abc import Sequence

from graph_api.policy.ranking import record_history
from graph_api.store.counts import counted
from graph_api.store.model import graph
from graph_api.store.periods import pack_periods, unpack_periods
from graph_api.store.summary import TOP_RUNS, Piece, Summary, pack_members, piece_id, unpack_members
from graph_api.store.write.change import Change, GroupChange
from graph_api.store.write.draft import Node
from graph_api.store.write.leaders import update_leaders
from graph_api.store.write.marks import mark_leads

_CHUNK = 5000


async def update_tallies(change: Change) -> None:
    cells = {cell.key: cell for cell in change.tallies}
    await change.draft.find(graph.TALLY, cells)
    for key, cell in cells.items():
        tally = change.draft.name(graph.TALLY, key, change.start)
        gained, periods = change.tallies[cell], unpack_periods(tally["periods"])
        periods.update(gained)
        counts = {
            "runCount": counted(tally["runCount"], gained.total(), change.start, change.size),
            "periods": pack_periods(change.size - 1, periods),
        }
        change.draft.set(tally, counts | ({} if tally.id else cell._asdict()))


async def update_groups(change: Change) -> None:
    ids = list(change.groups)
    for start in range(0, len(ids), _CHUNK):
        if start:
            await change.draft.release(graph.GROUP, graph.RANKING_PIECE, graph.LEADER_PIECE)
        await change.draft.find(graph.GROUP, ids[start : start + _CHUNK])
        groups = [change.draft.held(graph.GROUP, key) for key in ids[start : start + _CHUNK]]
        await mark_leads(change, groups)
        rankings = [_Ranking(group, change.groups[group.key]) for group in groups]
        await _update(rankings, change)
        await update_leaders(change, {ranking.group: ranking.after for ranking in rankings})


class _Ranking:
    def __init__(self, group: Node, difference: GroupChange) -> None:
        self.group = group
        self.difference = difference
        self.added = list(difference.added.values())
        self.before = self.after = Summary.unpack(group["summary"])
        self.records = unpack_members(group["records"] or b"")
        # A run that leaves the history may have been hiding others, which only the whole ranking can tell.
        self.lost_record = not set(self.records).isdisjoint(difference.removed)
        touched = self.before.pieces_to_change(self.added, difference.removed)
        # A piece that is left alone moves into the summary, so it has to be at hand.
        may_be_left_alone = bool(difference.removed) and len(self.before.pieces) - len(touched) == 1
        self.needed: Sequence[Piece] = self.before.pieces if self.lost_record or may_be_left_alone else touched

    def piece_ids(self, pieces: Sequence[Piece]) -> list[str]:
        return [piece_id(self.group.key, piece) for piece in pieces]


async def _update(rankings: Sequence[_Ranking], change: Change) -> None:
    draft, last = change.draft, change.size - 1
    await draft.find(graph.RANKING_PIECE, [key for each in rankings for key in each.piece_ids(each.needed)])
    rewritten: dict[str, dict[str, bytes | None]] = {}
    dropped: set[str] = set()
    for ranking in rankings:
        group, difference, before = ranking.group, ranking.difference, ranking.before
        if difference.new_runs:
            draft.set(group, {"runCount": counted(group["runCount"], difference.new_runs, change.start, change.size)})
        for piece, key in zip(ranking.needed, ranking.piece_ids(ranking.needed), strict=True):
            before.with_piece(piece, draft.held(graph.RANKING_PIECE, key)["data"])
        if not (ranking.added or difference.removed or difference.revised or group["summary"] is None):
            continue
        after = ranking.after = before.changed(ranking.added, difference.removed, last)
        if difference.revised:
            after.revised_at = last
        candidates = after.members_of(after.pieces) if ranking.lost_record else ranking.records + ranking.added
        properties: dict[str, object] = {"summary": after.pack()}
        if (records := record_history(candidates)) != ranking.records or difference.revised or not group["records"]:
            properties["records"] = pack_members(last, records)
        if not after.pieces or not after.lacks(after.pieces[0], members=False):
            properties["top"] = after.runs_between(0, min(after.pieces[0].runs, TOP_RUNS)) if after.pieces else []
        draft.set(group, properties)
        for piece in after.pieces:
            # An earlier stretch of a backlog leaves pieces with this stamp too.
            if piece.changed_at == last and not after.lacks(piece, members=True):
                rewritten[piece_id(group.key, piece)] = after.pack_piece(piece)
        dropped.update(set(ranking.piece_ids(ranking.needed)).difference(ranking.piece_ids(after.pieces)))
    await draft.find(graph.RANKING_PIECE, rewritten)
    for key, packed in rewritten.items():
        draft.set(draft.name(graph.RANKING_PIECE, key, last), packed)
    await draft.delete(draft.held(graph.RANKING_PIECE, key) for key in dropped)
