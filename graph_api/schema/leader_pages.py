"""Pages of the groups whose leader passes a test, or of those leaders."""

from collections.abc import Sequence
from typing import Any

from graph_api.schema.connections import Page, number_after, page_size
from graph_api.schema.execution.context import Context
from graph_api.schema.execution.plan import Step
from graph_api.schema.loading import load
from graph_api.schema.positions import Cursor
from graph_api.store.model import graph
from graph_api.store.model.graph import Kind
from graph_api.store.read.impact import AtStake
from graph_api.store.views.leaders import Leaders


async def leader_page(leaders: Leaders | AtStake, order: str, kind: Kind, step: Step, context: Context) -> Page:
    """`kind` is that of a group, or of a run for the leaders."""
    given, position = context.arguments(step), context.view.size
    first, resumed = page_size(given), given.get("after") is not None
    matches = await leaders.first(first + 1, number_after(given, order))

    async def count(parents: Sequence[Any]) -> list[int]:
        return [await leaders.count()]

    shown = [seq if kind is graph.GROUP else leader for seq, leader in matches[:first]]
    nodes = await load(step, context, kind, shown, by="seq" if kind is graph.GROUP else "at")
    more = len(matches) > first
    return Page(
        [nodes[key] for key in shown],
        more,
        resumed,
        lambda index: Cursor(position, order, str(matches[index][0])),
        None if more or resumed else len(matches),
        count,
    )
