"""Pages of a list that no index holds: its items are found by testing candidates in order, a stretch at a time."""

from collections.abc import AsyncIterator, Callable, Sequence
from typing import Any

from graph_api.schema.connections import Page, number_after, page_size
from graph_api.schema.execution.context import Context
from graph_api.schema.execution.plan import Step
from graph_api.schema.loading import load
from graph_api.schema.positions import Cursor
from graph_api.store.graph import Kind

# From the number to start after, stretches of (an item's number, the value to load its node by).
Sieve = Callable[[int], AsyncIterator[list[tuple[int, int]]]]


async def sieved_page(sieve: Sieve, order: str, kind: Kind, by: str, step: Step, context: Context) -> Page:
    given, position = context.arguments(step), context.view.size
    first, resumed = page_size(given), given.get("after") is not None
    items: list[tuple[int, int]] = []
    async for stretch in sieve(number_after(given, order)):
        items += stretch
        if len(items) > first:
            break

    async def count(parents: Sequence[Any]) -> list[int]:
        return [sum([len(stretch) async for stretch in sieve(0)])]

    more, shown = len(items) > first, [key for _, key in items[:first]]
    nodes = await load(step, context, kind, shown, by=by)
    return Page(
        [nodes[key] for key in shown],
        more,
        resumed,
        lambda index: Cursor(position, order, str(items[index][0])),
        None if more or resumed else len(items),
        count,
    )
