"""What an operation may cost, known before it runs: one point for each field of each object that it could return."""

from collections.abc import Mapping

from graph_api.schema.execution.plan import Selection, Step

MOST_ITEMS = 500


def price(selection: Selection, sizes: Mapping[Step, int], page_size: int = 1) -> int:
    """`sizes` has the `first` of each field that takes one. Of an interface's types, the dearest counts."""
    total = 0
    for step in selection.steps:
        resolver = step.resolver
        size = min(max(sizes.get(step, page_size), 0), MOST_ITEMS)
        below = max((price(inner, sizes, size) for inner in step.selections.values()), default=0)
        total += resolver.cost + (page_size * (below + 1) if resolver.paged else resolver.length * below)
    return total
