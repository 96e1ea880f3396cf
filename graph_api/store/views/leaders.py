"""Every group's leader, as versioned rows. A row's category says what that leader rests on and lacks."""

from bisect import bisect_left, bisect_right, insort
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from math import inf
from operator import itemgetter
from typing import Any, NamedTuple

from graph_api.policy.findings import is_implausible
from graph_api.policy.gaps import EVERY_GAP, Gap, gaps_left
from graph_api.policy.ranking import Member, is_rivalled, leader_of
from graph_api.store.db.statements import statement
from graph_api.store.model import graph
from graph_api.store.model.graph import Kind, is_current
from graph_api.store.model.projection import Properties
from graph_api.store.read.lists import totals
from graph_api.store.read.shapes import Record, Shape
from graph_api.store.read.view import View
from graph_api.store.views.categories import add_categories, category_id, category_of
from graph_api.store.views.rankings import RankingChange, Step, ranking_changes
from graph_api.store.views.view import DerivedView, History, write_versions
from graph_api.store.write.change import Change, once_a_change
from graph_api.store.write.nodes import Node
from graph_api.store.write.runs import LinkedRun, changed_runs, linked

# No indexed value ever changes, since Neo4j's readers can miss a node whose key does.
LEADER = Kind(
    "Leader", "id", ("run", "category, id, since, runCategory, project", "category, until, runCategory, project")
)
LEADER_CATEGORY = Kind("LeaderCategory", "id")

_SEQ_DIGITS = 10  # a row's `id` starts with its group's `seq`


class Lead(NamedTuple):
    run: int  # its log position
    rivalled: bool  # losing other runs could put someone else first
    implausible: bool


@once_a_change
async def leads(change: Change) -> dict[Node, dict[int, Lead | None]]:
    """For each group whose lead or leading run changes, its lead from `change.start` on."""
    found: dict[Node, dict[int, Lead | None]] = {}
    changed = {run.at for run in await changed_runs(change)}
    for ranking in await ranking_changes(change):
        race = _Race(ranking)
        history = {change.start: (before := race.lead_after([]))}
        for position, steps in groupby(sorted(ranking.steps, key=itemgetter(0)), itemgetter(0)):
            history[position] = race.lead_after(list(steps))
        if set(history.values()) != {before} or (before and before.run in changed):
            found[ranking.group] = history
    return found


class _Race:
    """Follows the front of a ranking from one position to the next."""

    def __init__(self, ranking: RankingChange) -> None:
        self.ordered = sorted(ranking.before.members_of(ranking.touched))
        self.mix = ranking.before.mix
        self.leader: Member | None = None
        self.rivalled = False

    def lead_after(self, steps: Sequence[Step]) -> Lead | None:
        gone, come = [step.before for step in steps if step.before], [step.after for step in steps if step.after]
        ordered, was_native = self.ordered, self.mix.source_native
        for member in gone:
            del ordered[bisect_left(ordered, member)]
        for member in come:
            insort(ordered, member)
        self.mix = mix = self.mix.after(come, gone)
        # While runs only arrive and the rule for ties stays, the earlier ones need no second look.
        former, self.leader = None if gone or was_native != mix.source_native else self.leader, None
        if not ordered:
            return None
        if mix.source_native:
            self.leader = leader_of(sorted([former, *come]) if former else ordered, source_native=True)
            self.rivalled = mix.strict > 0  # without its source-native runs the group turns strict
        else:
            self.leader = leader_of(ordered, source_native=False)
            stays = self.leader == former
            self.rivalled = (stays and self.rivalled) or is_rivalled(self.leader, come if stays else ordered)
        best = ordered[0].score
        second = bisect_right(ordered, (best, inf))
        rivalled = self.rivalled or (mix.guests > 0 and not mix.source_native)
        return Lead(self.leader.run, rivalled, second < len(ordered) and is_implausible(best, ordered[second].score))


async def _update(change: Change) -> None:
    nodes, runs = change.nodes, {run.at: run for run in await changed_runs(change)}
    changing = await leads(change)
    others = {lead.run for history in changing.values() for lead in history.values() if lead} - runs.keys()
    runs |= {run.at: run for run in await linked(nodes, await nodes.where(graph.RUN, "at", others))}
    categories: dict[str, Properties] = {}
    histories: dict[str, History] = {}
    for group, history in changing.items():
        arrivals = [runs[run].arrivals() for run in {lead.run for lead in history.values() if lead}]
        rows, lead = dict[int, Properties | None](), None
        for position in sorted(set(history).union(*arrivals)):
            rows[position] = None
            if lead := history.get(position, lead):
                category = _category(run := runs[lead.run], position, lead)
                categories[key := category_id(category)] = category
                rows[position] = {
                    "run": lead.run,
                    "category": key,
                    # With these in its indexes, standings are counted without opening a row. An index holds no null.
                    "runCategory": category_id(category_of(run, position)),
                    "project": run.known(position, "project", run.implementation) or "",
                }
        histories[f"{group['seq']:0{_SEQ_DIGITS}}"] = rows
    await add_categories(nodes, LEADER_CATEGORY, categories)
    await write_versions(change, LEADER, histories)


def _category(run: LinkedRun, position: int, lead: Lead) -> Properties:
    shown = [run.known(position, "shows", part) for part in (run.implementation, run.environment)]
    return {
        "gaps": gaps_left(run.node["shows"], *shown),
        "protocol": run.protocol.key,
        "environment": run.environment.key,
        "source": run.worded(position, "source", run.node),
        "snapshots": sorted({snapshot["at"] for at, snapshot in run.origins if at <= position}),
        "rivalled": lead.rivalled,
    }


VIEW = DerivedView(_update, [LEADER, LEADER_CATEGORY])


@dataclass
class Leaders:
    """Those whose `category` meets a condition in Cypher, which may use `$value`."""

    view: View
    condition: str
    value: Any = None

    async def first(self, limit: int, after: int) -> list[tuple[int, int]]:
        """Past the group with the `seq` of `after`: each group's `seq`, and its leader's log position."""
        text = statement("views/leaders", condition=self.condition, current=is_current("leader", "$at"))
        rows = await self.view.rows(text, value=self.value, start=f"{after + 1:0{_SEQ_DIGITS}}", limit=limit)
        return [(int(key[:_SEQ_DIGITS]), run) for key, run in rows]

    async def count(self) -> int:
        counted = statement("views/count_leaders", condition=self.condition, rows="true", by="0")
        return int((await totals(self.view, None, [None], counted, {"value": self.value}, "sum(runs)"))[None])


def leaders_lacking(view: View, gaps: Gap | None) -> Leaders:
    """Those that have one of these gaps. None takes all."""
    return Leaders(
        view, "category.gaps IN $value", [each for each in range(EVERY_GAP + 1) if gaps is None or each & gaps.value]
    )


def want_gaps(shape: Shape) -> None:
    for each in (shape, shape.linked(graph.RUN_IMPLEMENTATION), shape.linked(graph.RUN_ENVIRONMENT)):
        each.properties.add("shows")


def gaps_of_run(run: Record) -> Gap:
    """Of a run that was read with `want_gaps`."""
    return Gap(gaps_left(run["shows"], run[graph.RUN_IMPLEMENTATION]["shows"], run[graph.RUN_ENVIRONMENT]["shows"]))
