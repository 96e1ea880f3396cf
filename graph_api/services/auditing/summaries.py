"""Checks rankings, record histories and counts.

Their bytes depend on how the facts were batched into writes, so they are held to what they mean.
"""

import marshal
import struct
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from graph_api.policy.ranking import Member, record_history, ties
from graph_api.policy.states import STATES
from graph_api.services.auditing.damage import differences, shown
from graph_api.services.auditing.scratch import Scratch
from graph_api.store.model.projection import Properties
from graph_api.store.periods import pack_periods
from graph_api.store.summary import MEMBER_PROPERTIES, TOP_RUNS, Summary, member_of, piece_id, stamp_of, unpack_members
from graph_api.store.write.change import Cell

GROUP_SUMMARIES = ("summary", "records", "top", "runCount")

UNREADABLE = (struct.error, TypeError, ValueError, LookupError)


def runs_of_group(scratch: Scratch, group: str) -> list[Properties]:
    """Each with its `MEMBER_PROPERTIES`."""
    rows = scratch.sql.execute('SELECT member FROM runs WHERE "group" = ?', [group])
    return [dict(zip(MEMBER_PROPERTIES, marshal.loads(values), strict=True)) for (values,) in rows]


def members_now(runs: Sequence[Properties]) -> list[Member]:
    return [member for run in runs if (member := member_of(run, run["states"][-1] % STATES))]


def group_problems(
    group: Properties, pieces: Sequence[Properties], runs: Sequence[Properties], size: int
) -> Iterator[str]:
    yield from _count_problems(group.get("runCount"), lambda before: sum(run["at"] < before for run in runs), size)
    members = members_now(runs)
    revised_at = max((run["states"][-1] // STATES for run in runs if len(run["states"]) > 1), default=-1)
    try:
        yield from _ranking_problems(group, pieces, members, range(revised_at, size))
    except UNREADABLE:
        yield "its stored ranking is unreadable, or lacks a piece"
    try:
        records = record_history(members)
        since = max([revised_at, *(record.run for record in records)])
        if unpack_members(group["records"]) != records or not since <= stamp_of(group["records"]) < size:
            yield "its stored record history is not what the log gives"
    except UNREADABLE:
        yield "its stored record history is unreadable"


def _ranking_problems(
    group: Properties, pieces: Sequence[Properties], members: Sequence[Member], revised: range
) -> Iterator[str]:
    summary = Summary.unpack(group["summary"])
    inline = dict(summary.contents)
    stored = {piece["id"]: piece for piece in pieces}
    for piece in summary.pieces:
        node = stored.pop(piece_id(group["id"], piece))
        whole = summary.with_piece(piece, node["data"]) and node.keys() <= {"id", "at", "data", "places"}
        whole = whole and node.get("places") == summary.pack_piece(piece)["places"]
        if not (whole and node["at"] <= piece.changed_at <= summary.changed_at):
            yield f"piece {piece.number} does not belong to its ranking"
    if stored:
        yield f"its ranking does not list piece {shown(min(stored))}"

    source_native_runs = sum(member.source_native for member in members)
    ranked = ties(members, source_native=source_native_runs > 0)
    for rank, tie in enumerate(ranked, 1):
        for member in tie:
            if (found := summary.rank_of(member.run, summary.index_for(member.score))) != rank:
                yield f"the stored rank of the run at entry {member.run} is {shown(found)}, and the log gives {rank}"
                return
    in_order = [member for tie in ranked for member in tie]
    runs = [member.run for member in in_order]
    if not (
        summary.members_of(summary.pieces) == in_order
        and summary.runs_between(0, summary.ranked_runs) == runs
        and group["top"] == runs[: min(summary.pieces[0].runs, TOP_RUNS) if summary.pieces else 0]
        and summary.source_native_runs == source_native_runs
        and sum(piece.ranks for piece in summary.pieces) == len(ranked)
        and all(piece.best == min(summary.members_of([piece])).score for piece in summary.pieces)
    ):
        yield "its stored ranking is not what the log gives"
    elif inline and summary.pack() != group["summary"]:
        yield "the stored ranks in its summary are not what the log gives"
    # A stamp that is too early would have reads at earlier positions use today's ranking.
    if summary.revised_at not in revised or not max([summary.revised_at, *runs]) <= summary.changed_at < revised.stop:
        yield "its stored ranking is stamped with the wrong position"


def tallies_of(scratch: Scratch) -> dict[str, Cell]:
    query = "SELECT id, cell FROM tallies WHERE EXISTS (SELECT 1 FROM stays WHERE tally = id)"
    return {key: Cell(*marshal.loads(cell)) for key, cell in scratch.sql.execute(query)}


def tally_problems(scratch: Scratch, cell: Cell, stored: Properties | None, size: int) -> Iterator[str]:
    count_before = partial(_runs_in_tally, scratch, cell.key)
    if stored is None:
        yield f"it is missing, and the log gives it {count_before(size)} runs"
        return
    own = {name: stored.get(name) for name in ("id", "at", "runCount", "periods")}
    yield from differences(cell._asdict() | own, stored)
    if problems := list(_count_problems(own["runCount"], count_before, size)):
        yield from problems
    elif own["periods"] != pack_periods(stored["runCount"][1] - 1, _periods_of_tally(scratch, cell.key, size)):
        yield "its counts by period are not what the log gives"
    if not isinstance(own["at"], int) or count_before(own["at"]):
        yield f"`at` is {shown(own['at'])}, which is after its first run"


def _runs_in_tally(scratch: Scratch, key: str, size: int) -> int:
    [(count,)] = scratch.sql.execute(
        "SELECT count(*) FROM stays WHERE tally = ?1 AND since < ?2 AND until >= ?2", (key, size)
    )
    return int(count)


def _periods_of_tally(scratch: Scratch, key: str, size: int) -> dict[int, int]:
    query = "SELECT period, count(*) FROM stays WHERE tally = ? AND until >= ? GROUP BY period"
    return dict(scratch.sql.execute(query, (key, size)).fetchall())


def _count_problems(stored: Any, count_before: Callable[[int], int], size: int) -> Iterator[str]:
    try:
        start, end, count, previous_end, previous = stored
        right = (
            previous_end <= start < end <= size
            and count_before(size) == count == count_before(end)
            and count_before(previous_end) == previous == count_before(start)
        )
    except UNREADABLE:
        right = False
    if not right:
        yield f"`runCount` is {shown(stored)}, which does not fit the log's {count_before(size)} runs"
