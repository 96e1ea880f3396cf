"""Ranks, rankings and record histories at a position.

A summary that no write has touched since the position is used as it is. One that has only gained runs is wound back,
piece by piece. Any other is made afresh from the group's members, by the same rule.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from graph_api.policy.ranking import Member, gap, record_history
from graph_api.policy.states import state_before
from graph_api.store.db.statements import statement
from graph_api.store.model import graph
from graph_api.store.read.run_filter import NO_FILTER, RunFilter
from graph_api.store.read.runs import aggregate_runs
from graph_api.store.read.shapes import SORT_KEY, Record, Seek, Shape
from graph_api.store.read.view import View
from graph_api.store.summary import (
    GROUP_MEMBERS,
    Piece,
    Summary,
    member_of,
    piece_id,
    rank_in,
    score_of,
    stamp_of,
    tells_ranks,
    unpack_members,
)

RANK_PROPERTIES = ("group", "at", "value", "unit")

_PLACES, _DATA = Shape(graph.RANKING_PIECE, {"places"}), Shape(graph.RANKING_PIECE, {"data"})

_Wanted = Callable[[str, Summary], Iterable[Piece]]


class Ranked(NamedTuple):
    runs: list[int]  # log positions
    total: int


def ranking_guess(shown: slice) -> Seek:
    return Seek(statement("lists/ranking_start"), "at", {"start": shown.start, "end": shown.stop})


async def ranks_of(view: View, runs: Sequence[Record]) -> list[int | None]:
    """Of runs that were read with `RANK_PROPERTIES`."""

    def index_of(run: Record, summary: Summary) -> int:
        return summary.index_for(score_of(run["value"], run["unit"])) if run["value"] is not None else 0

    def holding(group: str, summary: Summary) -> set[Piece]:
        return {summary.pieces[index_of(run, summary)] for run in others[group]}

    def rank_of(run: Record, summary: Summary) -> int | None:
        return summary.rank_of(run["at"], index_of(run, summary)) if summary.pieces else None

    size, stored, groups = view.size, view.stored_summaries, {run["group"] for run in runs}
    plain = {group: data for group in groups if (data := stored.get(group)) and tells_ranks(data, size)}
    others = defaultdict(list)
    for run in runs:
        if run["group"] not in plain:
            others[run["group"]].append(run)
    summaries = await summaries_of(view, others, holding)
    return [
        rank_in(data, run["at"]) if (data := plain.get(run["group"])) else rank_of(run, summaries[run["group"]])
        for run in runs
    ]


async def gaps_of(view: View, runs: Sequence[Record]) -> list[float | None]:
    ranks, summaries = await ranks_of(view, runs), await summaries_of(view, {run["group"] for run in runs})
    return [
        rank and gap(score_of(run["value"], run["unit"]), summaries[run["group"]].pieces[0].best)
        for run, rank in zip(runs, ranks, strict=True)
    ]


async def rankings_of(view: View, groups: Collection[str], shown: slice, wanted: RunFilter) -> dict[str, Ranked]:
    """The runs at these places in each group's ranking, once the filter has hidden the others."""
    if wanted == NO_FILTER:
        summaries = await summaries_of(view, groups, lambda _, each: dict(each.pieces_between(shown.start, shown.stop)))
        return {
            group: Ranked(summaries[group].runs_between(shown.start, shown.stop), summaries[group].ranked_runs)
            for group in groups
        }
    summaries = await summaries_of(view, groups, lambda _, each: each.pieces)
    ranked = {}
    for group, positions in (await aggregate_runs(view, graph.GROUP, groups, wanted, "collect(node.at)")).items():
        runs = list(filter(set(positions).__contains__, summaries[group].runs_between(0, summaries[group].ranked_runs)))
        ranked[group] = Ranked(runs[shown], len(runs))
    return ranked


async def record_histories_of(view: View, stored: Mapping[str, bytes | None]) -> dict[str, list[int]]:
    """`stored` has each group's `records`."""
    histories = {group: unpack_members(data) for group, data in stored.items() if data and stamp_of(data) < view.size}
    members = await members_of(view, [group for group in stored if group not in histories])
    histories |= {group: record_history(found) for group, found in members.items()}
    return {group: [member.run for member in history] for group, history in histories.items()}


async def summaries_of(view: View, groups: Collection[str], wanted: _Wanted | None = None) -> Mapping[str, Summary]:
    """Each group's summary at the view's position. `wanted` names the pieces of a large one that will be read."""
    summaries = view.summaries
    missing = [group for group in groups if group not in summaries and not view.recall_ranking(group)]
    if unread := [group for group in missing if group not in view.stored_summaries]:
        await _read_summaries(view, unread)
    overtaken = []
    for group in missing:
        data = view.stored_summaries.get(group)
        summary = summaries[group] = Summary.unpack(data)
        if data is None or summary.changed_at >= view.size:
            overtaken.append(group)
    try:
        if overtaken:
            await _wind_back(view, overtaken)
        if wanted and (large := [group for group in groups if summaries[group].partial]):
            await _complete(view, large, wanted)
    except Exception:
        summaries.clear()  # some may be of a later position, and the operation's other fields go on
        raise
    return summaries


async def members_of(view: View, groups: Collection[str]) -> dict[str, list[Member]]:
    """The eligible runs of each group, from the runs themselves."""
    members: dict[str, list[Member]] = {group: [] for group in groups}
    if groups:
        for group, runs in await view.rows(GROUP_MEMBERS, groups=list(groups)):
            members[group] = [
                member for run in runs if (member := member_of(run, state_before(run["states"], view.size)))
            ]
    return members


async def _read_summaries(view: View, groups: list[str]) -> None:
    view.stored_summaries.update(await view.rows(statement("reads/group_summaries"), groups=groups))


async def _complete(view: View, groups: list[str], wanted: _Wanted) -> None:
    if replaced := await _load_pieces(view, groups, wanted, members=False):
        # A write got there between the summary and its pieces. Its own summary can still be wound back.
        await _read_summaries(view, replaced)
        view.summaries.update({group: Summary.unpack(view.stored_summaries[group]) for group in replaced})
        await _wind_back(view, replaced)
        await _rebuild(view, await _load_pieces(view, replaced, wanted, members=False))


async def _wind_back(view: View, groups: list[str]) -> None:
    size, summaries = view.size, view.summaries

    def changed(_: str, summary: Summary) -> list[Piece]:
        return [piece for piece in summary.pieces if piece.changed_at >= size]

    def late(summary: Summary) -> list[Member]:
        return [member for member in summary.members_of(changed("", summary)) if member.run >= size]

    usable = {group for group in groups if summaries[group].changed_at >= size > summaries[group].revised_at}
    usable -= set(await _load_pieces(view, usable, changed, members=True))
    arrivals = {group: late(summaries[group]) for group in usable}
    usable -= set(
        await _load_pieces(view, usable, lambda group, each: each.pieces_to_change([], arrivals[group]), members=True)
    )
    for group in usable:
        view.keep_ranking(group, summaries[group].changed([], arrivals[group], size - 1))
    await _rebuild(view, [group for group in groups if group not in usable])


async def _rebuild(view: View, groups: Collection[str]) -> None:
    for group, members in (await members_of(view, groups)).items():
        view.keep_ranking(group, Summary().changed(members, [], view.size - 1))


async def _load_pieces(view: View, groups: Iterable[str], wanted: _Wanted, *, members: bool) -> list[str]:
    """Returns the groups with a piece that is no longer the one that their summary lists."""
    lacking = {
        piece_id(group, piece): (group, piece)
        for group in groups
        for piece in wanted(group, view.summaries[group])
        if view.summaries[group].lacks(piece, members=members)
    }
    if not lacking:
        return []
    shape, part = (_DATA, "data") if members else (_PLACES, "places")
    stored = await view.listed(shape, Seek(statement("lists/ranking_pieces"), "id", {"ids": list(lacking)}))
    found = {piece[SORT_KEY]: piece[part] for piece in stored}
    failed = [
        group for key, (group, piece) in lacking.items() if not view.summaries[group].with_piece(piece, found.get(key))
    ]
    return list(set(failed))
