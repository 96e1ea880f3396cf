"""What an operation may cost, known before it runs: one point for each field of each object that it could return."""

from collections.abc import Mapping
from math import ceil

from graph_api.schema.execution.plan import Selection, Step

MOST_ITEMS = 500
VALUES_PER_COST = 4  # what an answer may hold beyond its price, which can only guess at some lengths


def price(selection: Selection, sizes: Mapping[Step, int], page_size: int = 1, *, discounted: bool = False) -> int:
    """`sizes` has the `first` of each field that takes one. Of an interface's types, the dearest counts.

    One sparse page on each path is taken to be part full. More would multiply what a full graph can cost.
    """
    total = 0
    for step in selection.steps:
        resolver = step.resolver
        size = min(max(sizes.get(step, page_size), 0), MOST_ITEMS)
        if discount := resolver.sparse and not discounted:
            size = ceil(size / VALUES_PER_COST)
        inner = (price(each, sizes, size, discounted=discounted or discount) for each in step.selections.values())
        below = max(inner, default=0)
        total += resolver.cost + (page_size * (below + 1) if resolver.paged else resolver.length * below)
    return total
