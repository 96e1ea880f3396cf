"""Which run is fastest, and by how much one set of runs beats another."""

from collections.abc import Sequence
from enum import Enum
from typing import TYPE_CHECKING, Any

import strawberry

from graph_api.schema.connections import PAGE_ARGUMENTS, connection_type, page_at, window
from graph_api.schema.execution.context import Context
from graph_api.schema.execution.plan import Step, Values
from graph_api.schema.fields import argument, batch, derived, part
from graph_api.schema.loading import load
from graph_api.schema.scalars import Long
from graph_api.schema.types import names
from graph_api.schema.types.run_lists import RunFilter, described, filter_of
from graph_api.store.model import graph
from graph_api.store.read import speedup as pairing
from graph_api.store.read.fastest import fastest
from graph_api.store.read.shapes import Record

_COST = 2000  # each reads every run that passes its filters


def _run_at(attribute: str, description: str) -> Any:
    async def resolve(objects: Sequence[Any], step: Step, context: Context) -> Values:
        positions = [getattr(each, attribute) for each in objects]
        runs = await load(step, context, graph.RUN, positions, by="at")
        return [runs[at] for at in positions]

    return batch(resolve, description)


@strawberry.input(description="A size along one axis.")
class AxisValue:
    name: str = part("The axis, in any case.")
    value: Long = part("Its size.")


@strawberry.type(description="The best run of one group, among those that pass a filter.")
class Fastest:
    run: names.Run = _run_at("run", "The first of them in the group's ranking.")
    exact: bool = derived(lambda found: found.exact, "Whether its workload has every axis of `near`, with that value.")


@strawberry.enum(description="Which runs of a group are set against each other.")
class Pairing(Enum):
    BEST = described("best", "One pair a group: each side's first run in the ranking.")
    SAME_KERNEL = described(
        "same_kernel", "One pair for each kernel of a group: each side's latest run of it. For commit against commit."
    )


@strawberry.type(description="Two runs of one group.")
class Pair:
    candidate: names.Run = _run_at("candidate", "The candidate's run.")
    baseline: names.Run = _run_at("baseline", "The baseline's run.")
    ratio: float = derived(lambda pair: pair.ratio, "Above 1, the candidate is better, for times and rates alike.")


if TYPE_CHECKING:
    type FastestConnection = Any
    type PairConnection = Any
else:
    FastestConnection = connection_type("Fastest", Fastest, "best runs")
    PairConnection = connection_type("Pair", Pair, "pairs")


def _pairs(found: Sequence[pairing.Speedup], step: Step, context: Context) -> Values:
    shown = window(context.arguments(step), "pair")
    return [page_at(each.pairs[shown], len(each.pairs), shown, "pair", context) for each in found]


@strawberry.type(description="How one set of ranked runs does against another, inside the groups that both have.")
class Speedup:
    geometric_mean: float | None = derived(lambda each: each.geometric_mean, "Of all ratios. Null without a pair.")
    wins: int = derived(lambda each: each.wins, "Pairs in which the candidate has the better rank.")
    losses: int = derived(lambda each: each.losses, "Pairs in which the baseline has the better rank.")
    ties: int = derived(lambda each: len(each.pairs) - each.wins - each.losses, "Pairs that share a rank.")
    candidate_only: int = derived(
        lambda each: each.candidate_only, "Groups in which only the candidate has a ranked run. The mean omits them."
    )
    baseline_only: int = derived(lambda each: each.baseline_only, "Groups in which only the baseline has one.")
    unpaired_kernels: int = derived(
        lambda each: each.unpaired_kernels,
        "With `SAME_KERNEL`: how often, in a group that both sides have, only one of them has a kernel.",
    )
    pairs: PairConnection = batch(_pairs, "Lowest ratio first.", arguments=PAGE_ARGUMENTS)


async def _fastest(roots: Sequence[Record], step: Step, context: Context) -> Values:
    given = context.arguments(step)
    shown = window(given, "fastest")
    found, total = await fastest(context.view, filter_of(given), given.get("near") or [], shown)
    return [page_at(found, total, shown, "fastest", context)]


async def _speedup(roots: Sequence[Record], step: Step, context: Context) -> Values:
    given = context.arguments(step)
    sides = filter_of(given, "candidate"), filter_of(given, "baseline")
    return [await pairing.speedup(context.view, *sides, same_kernel=given["pairing"] is Pairing.SAME_KERNEL)]


@strawberry.type
class FastestQuery:
    fastest: FastestConnection = batch(
        _fastest,
        "In each group, the best ranked run that passes the filter. Groups are never ranked against each other: they "
        "come by `near`, and then in order of arrival.",
        arguments=[
            argument("filter", RunFilter, "Which runs may be chosen."),
            argument(
                "near",
                list[AxisValue] | None,
                "Exact shapes come first, then the nearest by the sum of the absolute log ratios of these axes, then "
                "the workloads that lack one.",
            ),
            *PAGE_ARGUMENTS,
        ],
        cost=_COST,
    )
    speedup: Speedup = batch(
        _speedup,
        f"Two sets of runs, paired inside groups. Each may match {pairing.MOST_RUNS:,} runs.",
        arguments=[
            argument("candidate", RunFilter, "The runs in question."),
            argument("baseline", RunFilter, "The runs that they are measured against."),
            argument("pairing", Pairing, "Which runs of a group make a pair.", Pairing.BEST),
        ],
        cost=2 * _COST,
    )
