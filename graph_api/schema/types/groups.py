"""Comparison groups: the runs that may be ranked together."""

from collections.abc import Sequence
from enum import Enum

import strawberry

from graph_api.policy.names import unit_as_written
from graph_api.schema.connections import PAGE_ARGUMENTS, page_at, window
from graph_api.schema.execution.context import Context
from graph_api.schema.execution.plan import Resolver, Step, Values
from graph_api.schema.fields import Arguments, batch, derived, field, link, stored
from graph_api.schema.loading import listed, load, shape_of
from graph_api.schema.scalars import Digest
from graph_api.schema.types import names
from graph_api.schema.types.common import Node
from graph_api.schema.types.environments import Environment
from graph_api.schema.types.protocols import Protocol
from graph_api.schema.types.run_lists import FILTER, described, filter_of, runs_of
from graph_api.store.model import graph
from graph_api.store.read.run_filter import NO_FILTER
from graph_api.store.read.shapes import SORT_KEY, Record, Seek, Shape
from graph_api.store.read.view import View
from graph_api.store.views import rankings


@strawberry.enum(description="When two runs of a group tie.")
class ComparisonProfile(Enum):
    SOURCE_NATIVE = described("source_native", "A source measured them its own way: only equal values tie.")
    STRICT = described("strict", "Runs also tie when their 95% intervals touch or overlap.")


def _ids(groups: Sequence[Record], view: View) -> list[str]:
    """Also hands the view the summaries that came with the groups."""
    view.stored_summaries.update({group["id"]: group["summary"] for group in groups})
    return [group["id"] for group in groups]


def _want_ranked_runs(shape: Shape, step: Step) -> None:
    shape.properties.update(("id", "summary"))
    shape.lists[step] = shape_of(step, graph.RUN)


async def _runs_at(
    groups: Sequence[Record], wanted: list[list[int]], step: Step, context: Context
) -> list[list[Record]]:
    """The runs at these log positions: those that came with their groups, and any that did not."""
    runs = {run[SORT_KEY]: run for guessed in listed(groups, step, context) for run in guessed}
    if missed := [at for positions in wanted for at in positions if at not in runs]:
        runs |= await load(step, context, graph.RUN, missed, by="at")
    return [[runs[at] for at in positions] for positions in wanted]


async def _leaders(groups: Sequence[Record], step: Step, context: Context) -> Values:
    ids = _ids(groups, context.view)
    ranked = await rankings.rankings_of(context.view, set(ids), slice(0, 1), NO_FILTER)
    found = await _runs_at(groups, [ranked[key].runs for key in ids], step, context)
    return [runs[0] if runs else None for runs in found]


def _guess_ranking(given: Arguments) -> Seek:
    shown = window(given, "rank")
    return rankings.ranking_guess(shown if filter_of(given) == NO_FILTER else slice(0, 0))


async def _rankings(groups: Sequence[Record], step: Step, context: Context) -> Values:
    given, ids = context.arguments(step), _ids(groups, context.view)
    shown = window(given, "rank")
    ranked = await rankings.rankings_of(context.view, set(ids), shown, filter_of(given))
    found = await _runs_at(groups, [ranked[key].runs for key in ids], step, context)
    return [page_at(runs, ranked[key].total, shown, "rank", context) for key, runs in zip(ids, found, strict=True)]


async def _record_histories(groups: Sequence[Record], step: Step, context: Context) -> Values:
    shown = window(context.arguments(step), "record")
    by_group = await rankings.record_histories_of(context.view, {group["id"]: group["records"] for group in groups})
    histories = [by_group[group["id"]] for group in groups]
    runs = await load(step, context, graph.RUN, [at for history in histories for at in history[shown]], by="at")
    return [page_at([runs[at] for at in each[shown]], len(each), shown, "record", context) for each in histories]


async def _profiles(groups: Sequence[Record], step: Step, context: Context) -> Values:
    ids = _ids(groups, context.view)
    summaries = await rankings.summaries_of(context.view, set(ids))
    return [
        ComparisonProfile.SOURCE_NATIVE if summaries[key].mix.source_native else ComparisonProfile.STRICT for key in ids
    ]


@strawberry.type(
    description="The runs with one workload, protocol, environment and metric. Only they are ranked together."
)
class ComparisonGroup(Node):
    key: Digest | None = stored("key", "KernelIndex's comparison key. Null while the workload is known only by digest.")
    profile: ComparisonProfile = batch(_profiles, "When two of its runs tie.", needs=["id", "summary"])
    metric: str | None = stored("metric", "What its runs measure. Null for the runs that measured nothing.")
    statistic: str | None = stored("statistic", "The statistic that they are ranked by.")
    unit: str | None = stored("unit", "Its unit. Times and sizes rank lowest first, rates highest first.")
    display_unit: str | None = derived(
        lambda group: group["unit"] and unit_as_written(group["unit"]), "Its unit as people write it.", needs=["unit"]
    )
    workload: names.Workload = link(graph.GROUP_WORKLOAD, "What its runs ran on.")
    protocol: Protocol = link(graph.GROUP_PROTOCOL, "How they were measured.")
    environment: Environment = link(graph.GROUP_ENVIRONMENT, "Where they ran.")
    leader: names.Run | None = field(
        "The first run of the ranking; null if none is ranked.",
        Resolver(_leaders, want=_want_ranked_runs, seek=lambda given: rankings.ranking_guess(slice(0, 1))),
    )
    ranking: names.RunConnection = field(
        "Ranked runs, best first. A filter hides runs; it changes no rank.",
        Resolver(_rankings, want=_want_ranked_runs, seek=_guess_ranking),
        [FILTER, *PAGE_ARGUMENTS],
    )
    record_history: names.RunConnection = batch(
        _record_histories,
        "Each run that was strictly better than all observed before it, in order of observation.",
        needs=["id", "records"],
        arguments=PAGE_ARGUMENTS,
    )
    runs: names.RunConnection = runs_of(graph.GROUP, "All its runs, ranked or not.")
