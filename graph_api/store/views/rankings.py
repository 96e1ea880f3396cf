"""Ranks, rankings and record histories. One arrival moves every rank, so these are replaced and not versioned.

A summary that no write has touched since a position is used as it is. One that has only gained runs is wound back,
chunk by chunk. Any other is made afresh from the group's runs, by the same rule.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from graph_api.policy.ranking import Member, gap, record_history
from graph_api.policy.states import STATES, state_before
from graph_api.store.db.statements import statement
from graph_api.store.model import graph
from graph_api.store.model.graph import Kind
from graph_api.store.model.summary import (
    MEMBER_PROPERTIES,
    Chunk,
    Summary,
    member_of,
    pack_members,
    rank_in,
    score_of,
    tells_ranks,
    unpack_members,
)
from graph_api.store.read.lists import totals
from graph_api.store.read.run_filter import NO_FILTER, RunFilter
from graph_api.store.read.shapes import SORT_KEY, Record, Seek, Shape
from graph_api.store.read.view import View
from graph_api.store.views.run_lists import every_run
from graph_api.store.views.view import DerivedView
from graph_api.store.write.change import Change, once_a_change
from graph_api.store.write.nodes import Node
from graph_api.store.write.runs import changed_runs

CHUNK = Kind("RankingChunk", "id")

TOP_RUNS = 256  # a group lists this many of its first runs, so that a statement can bring them with it
RANK_PROPERTIES = ("group", "at", "value", "unit")

_PLACES, _MEMBERS = Shape(CHUNK, {"places"}), Shape(CHUNK, {"places", "members"})
_GROUP_RUNS = Shape(graph.GROUP, lists={"runs": Shape(graph.RUN, set(MEMBER_PROPERTIES))})

_Wanted = Callable[[str, Summary], Iterable[Chunk]]


class Step(NamedTuple):
    """A run enters a ranking, leaves it, or changes in it."""

    position: int
    before: Member | None
    after: Member | None


class RankingChange:
    def __init__(self, group: Node) -> None:
        self.group = group
        self.before = Summary.unpack(group["summary"])
        self.revised_at = self.before.revised_at
        self.steps: list[Step] = []
        self.added: list[Member] = []
        self.removed: list[Member] = []
        self.touched: Sequence[Chunk] = ()  # those of `before` that are at hand; the first two always are


@once_a_change
async def ranking_changes(change: Change) -> list[RankingChange]:
    rankings: dict[Node, RankingChange] = {}
    for run in await changed_runs(change):
        ranking = rankings.get(run.group) or rankings.setdefault(run.group, RankingChange(run.group))
        states = run.node["states"]
        first = last = (
            member_of(run.node.properties, state_before(states, change.start)) if run.at < change.start else None
        )
        for entry in states:
            if entry // STATES >= change.start:
                ranking.steps.append(
                    Step(entry // STATES, last, last := member_of(run.node.properties, entry % STATES))
                )
        if len(states) > 1:
            ranking.revised_at = max(ranking.revised_at, states[-1] // STATES)
        if first != last:
            ranking.removed += filter(None, [first])
            ranking.added += filter(None, [last])
    for ranking in rankings.values():
        # A run that leaves may have been hiding others from the record history, or have begun a chunk.
        before, leaving = ranking.before, any(step.before for step in ranking.steps)
        ranking.touched = (
            before.chunks if leaving else sorted({*before.chunks[:2], *before.chunks_to_change(ranking.added, [])})
        )
    await change.nodes.find(CHUNK, [key for each in rankings.values() for key in _stored(each.before, each.touched)])
    for ranking in rankings.values():
        before = ranking.before
        if len(before.chunks) == 1:
            before.members[before.chunks[0]] = ranking.group["members"]
        for key, chunk in _stored(before, ranking.touched).items():
            before.members[chunk] = change.nodes.held(CHUNK, key)["members"]
    return list(rankings.values())


async def _update(change: Change) -> None:
    nodes = change.nodes
    for ranking in await ranking_changes(change):
        group, before = ranking.group, ranking.before
        if not ranking.steps:
            continue
        after = before.changed(ranking.touched, ranking.added, ranking.removed)
        after.revised_at = ranking.revised_at
        earlier = unpack_members((group["records"] or b"")[8:])
        records = record_history(after.members_of(after.chunks) if ranking.removed else earlier + ranking.added)
        records_at = max([after.revised_at, *[record.run for record in records]])
        properties = {
            "summary": after.pack(),
            "members": after.members[after.chunks[0]] if len(after.chunks) == 1 else None,
            "records": records_at.to_bytes(8, signed=True) + pack_members(records),
            "recordRuns": [records_at, *[record.run for record in records]],  # for `filters/set_record`
            "top": after.runs_between(0, min(sum([chunk.runs for chunk in after.chunks[:2]]), TOP_RUNS)),
        }
        nodes.set(group, properties)
        old, new = _stored(before, ranking.touched), _stored(after, after.members)
        nodes.deleted += [nodes.held(CHUNK, key) for key in old.keys() - new.keys()]
        for key in new.keys() - old.keys():
            nodes.create(CHUNK, key, {"places": after.places[new[key]], "members": after.members[new[key]]})


def _stored(summary: Summary, chunks: Iterable[Chunk]) -> dict[str, Chunk]:
    """By the keys of their nodes. A ranking of one chunk is stored on its group."""
    return {chunk.hash.hex(): chunk for chunk in chunks} if len(summary.chunks) > 1 else {}


VIEW = DerivedView(_update, [CHUNK])


class Ranked(NamedTuple):
    runs: list[int]  # log positions
    total: int


def ranking_guess(shown: slice) -> Seek:
    return Seek(statement("views/ranking_start"), "at", {"start": shown.start, "end": shown.stop})


def chunk_index(run: Mapping[str, Any], summary: Summary) -> int:
    """Of the chunk that holds the run, if any does."""
    return summary.index_for(score_of(run["value"], run["unit"])) if run.get("value") is not None else 0


async def ranks_of(view: View, runs: Sequence[Record]) -> list[int | None]:
    """Of runs that were read with `RANK_PROPERTIES`."""

    def holding(group: str, summary: Summary) -> set[Chunk]:
        return {summary.chunks[chunk_index(run, summary)] for run in others[group]}

    def rank_of(run: Record, summary: Summary) -> int | None:
        return summary.rank_of(run["at"], chunk_index(run, summary)) if summary.chunks else None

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
        rank and gap(score_of(run["value"], run["unit"]), summaries[run["group"]].chunks[0].best)
        for run, rank in zip(runs, ranks, strict=True)
    ]


async def rankings_of(view: View, groups: Collection[str], shown: slice, wanted: RunFilter) -> dict[str, Ranked]:
    """The runs at these places in each group's ranking, once the filter has hidden the others."""
    if wanted == NO_FILTER:
        summaries = await summaries_of(view, groups, lambda _, each: each.chunks_between(shown.start, shown.stop))
        return {
            group: Ranked(summaries[group].runs_between(shown.start, shown.stop), summaries[group].ranked_runs)
            for group in groups
        }
    match = every_run(graph.GROUP, frozenset(wanted.values))
    passing = await totals(view, graph.GROUP, groups, match, wanted.parameters(), "collect(node.at)")
    return {group: Ranked(runs[shown], len(runs)) for group, runs in (await in_ranking_order(view, passing)).items()}


async def in_ranking_order(view: View, runs: Mapping[str, Collection[int]]) -> dict[str, list[int]]:
    """Those of each group's runs that are ranked, by log position."""
    summaries = await summaries_of(view, runs, lambda _, each: each.chunks)
    return {
        group: list(filter(set(chosen).__contains__, summaries[group].runs_between(0, summaries[group].ranked_runs)))
        for group, chosen in runs.items()
    }


async def leaders_of(view: View, groups: Collection[str]) -> dict[str, int]:
    """The log position of each group's leader, where it has one."""
    rankings = await rankings_of(view, groups, slice(0, 1), NO_FILTER)
    return {group: ranked.runs[0] for group, ranked in rankings.items() if ranked.runs}


async def record_histories_of(view: View, stored: Mapping[str, bytes | None]) -> dict[str, list[int]]:
    """`stored` has each group's `records`, which start with the position from which they hold."""
    histories = {
        group: unpack_members(data[8:])
        for group, data in stored.items()
        if data and int.from_bytes(data[:8], signed=True) < view.size
    }
    members = await members_of(view, [group for group in stored if group not in histories])
    histories |= {group: record_history(found) for group, found in members.items()}
    return {group: [member.run for member in history] for group, history in histories.items()}


async def summaries_of(view: View, groups: Collection[str], wanted: _Wanted | None = None) -> Mapping[str, Summary]:
    """Each group's summary at the view's position. `wanted` names the chunks of a large one that will be read."""
    summaries = view.summaries
    missing = [group for group in groups if group not in summaries and not _recall(view, group)]
    if unread := [group for group in missing if group not in view.stored_summaries]:
        await _read_summaries(view, unread)
    summaries.update({group: Summary.unpack(view.stored_summaries.get(group)) for group in missing})
    try:
        await _wind_back(view, missing)
        large = [group for group in groups if len(summaries[group].places) < len(summaries[group].chunks)]
        if wanted and (replaced := await _load_chunks(view, large, wanted, _PLACES)):
            # A write got there between the summary and its chunks. Its own summary can still be wound back.
            await _read_summaries(view, replaced)
            summaries.update({group: Summary.unpack(view.stored_summaries[group]) for group in replaced})
            await _wind_back(view, replaced)
            await _rank_afresh(view, await _load_chunks(view, replaced, wanted, _PLACES))
    except Exception:
        summaries.clear()  # some may be of a later position, and the operation's other fields go on
        raise
    return summaries


async def runs_of_groups(view: View, groups: Collection[str]) -> dict[str, list[Record]]:
    """Each with its `MEMBER_PROPERTIES`."""
    found = await view.load(_GROUP_RUNS, groups, [Seek(graph.RUN_GROUP.follow_back(), "at", {})])
    return {group: found[group]["runs"] for group in groups}


async def members_of(view: View, groups: Collection[str]) -> dict[str, list[Member]]:
    """The eligible runs of each group, from the runs themselves."""
    size = view.size
    return {
        group: [member for run in runs if (member := member_of(run, state_before(run["states"], size)))]
        for group, runs in (await runs_of_groups(view, groups)).items()
    }


async def _read_summaries(view: View, groups: list[str]) -> None:
    view.stored_summaries.update(await view.rows(statement("views/summaries"), groups=groups))


async def _wind_back(view: View, groups: list[str]) -> None:
    """Puts right those of these stored summaries that are of a later position."""
    size, summaries = view.size, view.summaries

    def later(_: str, summary: Summary) -> list[Chunk]:
        return [chunk for chunk in summary.chunks if chunk.newest >= size]

    groups = [each for each in groups if view.stored_summaries.get(each) is None or summaries[each].changed_at >= size]
    if not groups:
        return
    usable = {group for group in groups if len(summaries[group].chunks) > 1 and summaries[group].revised_at < size}
    usable -= set(await _load_chunks(view, usable, later, _MEMBERS))
    arrivals = {
        group: [member for member in summaries[group].members_of(later(group, summaries[group])) if member.run >= size]
        for group in usable
    }
    touched = {group: summaries[group].chunks_to_change([], arrivals[group]) for group in usable}
    usable -= set(await _load_chunks(view, usable, lambda group, _: touched[group], _MEMBERS))
    for group in usable:
        _keep(view, group, summaries[group].changed(touched[group], [], arrivals[group]))
    await _rank_afresh(view, [group for group in groups if group not in usable])


async def _rank_afresh(view: View, groups: Collection[str]) -> None:
    for group, members in (await members_of(view, groups)).items():
        _keep(view, group, Summary().changed([], members, []))


async def _load_chunks(view: View, groups: Iterable[str], wanted: _Wanted, shape: Shape) -> list[str]:
    """Returns the groups with a chunk that a later write has replaced."""
    lacking = {
        chunk.hash.hex(): (group, chunk)
        for group in groups
        for chunk in wanted(group, view.summaries[group])
        if chunk not in (view.summaries[group].places if shape is _PLACES else view.summaries[group].members)
    }
    for stored in (
        await view.listed(shape, Seek(statement("views/chunks"), "id", {"ids": list(lacking)})) if lacking else ()
    ):
        if all(stored.values()):
            group, chunk = lacking.pop(stored[SORT_KEY])
            view.summaries[group].places[chunk] = stored["places"]
            if shape is _MEMBERS:
                view.summaries[group].members[chunk] = stored["members"]
    return list({group for group, _ in lacking.values()})


def _keep(view: View, group: str, summary: Summary) -> None:
    """Takes a summary that was made for this position, so that paging makes it only once."""
    view.summaries[group] = summary
    kept = view.reader.past_rankings
    if summary.weight <= kept.maxsize // 4:
        kept[group, view.size, view.epoch] = replace(summary, places=dict(summary.places), members={})


def _recall(view: View, group: str) -> bool:
    if kept := view.reader.past_rankings.get((group, view.size, view.epoch)):
        view.summaries[group] = replace(kept, places=dict(kept.places))
    return kept is not None
