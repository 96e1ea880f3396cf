"""Checks the table of leaders."""

import marshal
from collections import Counter
from collections.abc import Iterator

from graph_api.policy.states import STATES
from graph_api.services.auditing.scratch import Scratch
from graph_api.services.auditing.summaries import UNREADABLE, members_now, runs_of_group
from graph_api.store.leader_table import Footing, LeaderPiece, Row, groups_in, place_of, unpack_counts
from graph_api.store.model import graph
from graph_api.store.model.projection import Properties
from graph_api.store.summary import Summary


def leader_pieces_of(scratch: Scratch) -> dict[str, range]:
    """Those that must exist, each with its groups."""
    held = scratch.counts.get(graph.GROUP.label, 0)
    return {str(number): groups_in(number, held) for number in range(place_of(held)[0] + 1)}


def leader_piece_problems(scratch: Scratch, groups: range, stored: Properties | None, size: int) -> Iterator[str]:
    if stored is None:
        yield "it is missing"
        return
    listed = scratch.sql.execute("SELECT id FROM groups WHERE seq >= ? AND seq < ?", (groups.start, groups.stop))
    wanted = {key: _row_of(scratch, key) for (key,) in listed.fetchall()}
    try:
        piece, (changed_at, counts) = LeaderPiece(stored["data"]), unpack_counts(stored["data"])
        rows = [piece[index] for index in range(len(piece))]
        for row, (key, right) in zip(rows, wanted.items(), strict=True):
            # A stamp that is too early would have reads at earlier positions use today's leader.
            if row[1:] != right[1:] or not right.changed_at <= row.changed_at <= changed_at:
                yield f"its row for the group {key} is not what the log gives"
        if not (
            Counter(counts) == Counter(row.footing for row in rows if row.footing)
            and stored == {"id": stored["id"], "at": stored["at"], **piece.pack(changed_at)}
            and stored["at"] <= changed_at < size
        ):
            yield "its counts or its stamp are not what the log gives"
    except UNREADABLE:
        yield "it is unreadable, or has the wrong number of rows"


def _row_of(scratch: Scratch, group: str) -> Row:
    """With the earliest stamp that it may have."""
    runs = runs_of_group(scratch, group)
    since = max((run["states"][-1] // STATES for run in runs), default=0)
    summary = Summary().changed(members_now(runs), [], 0)
    if not summary.pieces:
        return Row(since)
    [leader] = summary.runs_between(0, 1)
    [(packed,)] = scratch.sql.execute("SELECT footing FROM runs WHERE at = ?", [leader])
    settled_at, footing = marshal.loads(packed)
    return Row(max(since, settled_at), leader, Footing(*footing)._replace(rivalled=summary.leader_is_rivalled))
