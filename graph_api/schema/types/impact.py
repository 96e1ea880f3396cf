"""What rests on a node."""

from collections.abc import Sequence
from typing import Any

import strawberry

from graph_api.schema.connections import PAGE_ARGUMENTS, key_after, keyset_page, page_size
from graph_api.schema.execution.context import Context
from graph_api.schema.execution.plan import Step, Values
from graph_api.schema.fields import argument, batch
from graph_api.schema.leader_pages import leader_page
from graph_api.schema.loading import load_nodes, seeks_of, shape_of
from graph_api.schema.types import names
from graph_api.schema.types.common import Node
from graph_api.schema.types.run_lists import FILTER, filter_of
from graph_api.store.model import graph
from graph_api.store.read.impact import Basis, basis_of, groups_at_stake
from graph_api.store.read.shapes import Record, Shape
from graph_api.store.views.run_counts import count_runs
from graph_api.store.views.run_lists import runs_page


async def _subjects(bases: Sequence[Basis], step: Step, context: Context) -> Values:
    return list((await load_nodes(step, context, [(kind.label, key) for kind, key, _ in bases])).values())


async def _runs(bases: Sequence[Basis], step: Step, context: Context) -> Values:
    [(kind, key, _)], given, view = bases, context.arguments(step), context.view
    first, wanted, after = page_size(given), filter_of(given), key_after(given, "run")
    each_run = shape_of(step, graph.RUN)
    shape = step.memo.setdefault(kind.label, Shape(kind, lists={"runs": each_run}))
    seeks = [runs_page(kind, wanted, after, first + 1), *seeks_of(each_run, context)]
    runs = (await view.load(shape, [key], seeks))[key]["runs"]

    async def count(parents: Sequence[Any]) -> list[int]:
        return [(await count_runs(view, kind, [key], wanted))[key]]

    return [keyset_page(runs, given, "run", view.size, count)]


async def _records_at_stake(bases: Sequence[Basis], step: Step, context: Context) -> Values:
    [basis] = bases
    return [await leader_page(await groups_at_stake(context.view, basis), "stake", graph.GROUP, step, context)]


@strawberry.type(description="What rests on one implementation, protocol, environment, snapshot, source or sender.")
class Impact:
    subject: Node = batch(_subjects, "What `ref` names.")
    runs: names.RunConnection = batch(
        _runs,
        "The runs that use it, were read from it, were reported by it or rest on this sender alone. "
        "Newest observation first.",
        arguments=[FILTER, *PAGE_ARGUMENTS],
    )
    records_at_stake: names.ComparisonGroupConnection = batch(
        _records_at_stake,
        "Groups whose leader would change if all those runs were retracted. In order of arrival.",
        arguments=PAGE_ARGUMENTS,
        cost=2000,
    )


async def _impact(roots: Sequence[Record], step: Step, context: Context) -> Values:
    return [await basis_of(context.view, context.arguments(step)["ref"])]


@strawberry.type
class ImpactQuery:
    impact: Impact | None = batch(
        _impact,
        "What rests on an implementation, protocol, environment, snapshot, source or sender.",
        arguments=[
            argument("ref", str, "A digest, its first 8 or more hex digits, a source's slug, or an actor's id.")
        ],
        cost=10,
    )
