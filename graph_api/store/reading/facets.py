"""How the runs that meet a filter divide by GPU model, source and operation family."""

from collections import Counter
from typing import Any, NamedTuple

from graph_api.store.counts import total_before
from graph_api.store.reading.lists import totals
from graph_api.store.reading.runs import RunFilter, ways_to_count
from graph_api.store.reading.view import View
from graph_api.store.statements import statement


class Facets(NamedTuple):
    """None stands for a value that is not known."""

    gpus: Counter[str | None]
    sources: Counter[str | None]
    families: Counter[str | None]


async def facets_of(view: View, wanted: RunFilter) -> Facets:
    facets = Facets(Counter(), Counter(), Counter())
    spellings: dict[str, str] = {}
    for gpu, source, family, runs in sorted(await _cells(view, wanted), key=lambda cell: cell[0] or ""):
        if runs:
            facets.gpus[gpu and spellings.setdefault(gpu.casefold(), gpu)] += runs
            facets.sources[source] += runs
            facets.families[family] += runs
    return facets


async def _cells(view: View, wanted: RunFilter) -> list[list[Any]]:
    """Stored counts answer where they can; otherwise the runs are counted."""
    tallies, runs = ways_to_count(wanted)

    async def read(name: str, match: str) -> list[list[Any]]:
        parameters = wanted.for_counting(view.size)
        text = statement(f"search/{name}", match=match)
        cells: list[list[Any]] = (await totals(view, None, [None], text, parameters, "collect(cell)"))[None]
        return cells

    if tallies:
        cells = [[*values, total_before([count], view.size)] for *values, count in await read("tallied_cells", tallies)]
        if all(cell[-1] is not None for cell in cells):
            return cells
    return await read("counted_cells", runs)
