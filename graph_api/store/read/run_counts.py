"""How many runs meet a filter, and how they divide. Stored counts answer where they can, and the runs otherwise."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any, NamedTuple

from graph_api.store.counts import count_before
from graph_api.store.db.statements import statement
from graph_api.store.model import graph
from graph_api.store.model.graph import Kind
from graph_api.store.periods import PERIOD_MICROS, period_of, runs_within
from graph_api.store.read.lists import totals
from graph_api.store.read.run_filter import ON_GPU, RunFilter, are_tallied, gpu_model, matching_tallies
from graph_api.store.read.runs import WORKLOADS_OF_PARENT, aggregate_runs, matching_runs
from graph_api.store.read.view import View

_PAST_EVERY_PERIOD = 2**31


class Facets(NamedTuple):
    """None stands for a value that is not known."""

    gpus: Counter[str | None]
    sources: Counter[str | None]
    families: Counter[str | None]


class _Stored(NamedTuple):
    match: str  # binds each `tally`
    property: str
    runs: Callable[[Any], int | None]  # from that property; None if it no longer tells
    uncovered: list[RunFilter]  # the runs that it leaves out


async def count_runs(
    view: View, parent: Kind | None, keys: Collection[str | None], wanted: RunFilter
) -> Mapping[Any, int]:
    """By parent key."""
    counts: dict[Any, int] = {}
    if stored := _stored(parent, wanted, view.size):
        # An absent count is one that a write is replacing, and `collect` would drop it.
        total = f"collect([tally.{stored.property}])"
        for key, cells in (await totals(view, parent, keys, stored.match, wanted.conditions(), total)).items():
            if None not in (parts := [stored.runs(cell) for [cell] in cells]):
                counts[key] = sum(filter(None, parts))
        for edge in stored.uncovered if counts else ():
            for key, count in (await aggregate_runs(view, parent, list(counts), edge, "count(node)")).items():
                counts[key] += count
    if rest := [key for key in keys if key not in counts]:
        counts |= await aggregate_runs(view, parent, rest, wanted, "count(node)")
    return counts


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
    async def read(text: str, each: RunFilter) -> list[list[Any]]:
        return list((await totals(view, None, [None], text, each.for_counting(view.size), "collect(cell)"))[None])

    counted = statement("search/counted_cells", match=matching_runs(None, wanted.names, paged=False))
    if stored := _stored(None, wanted, view.size):
        tallied = statement("search/tallied_cells", match=stored.match, property=stored.property)
        cells = [[*values, stored.runs(count)] for *values, count in await read(tallied, wanted)]
        if all(cell[-1] is not None for cell in cells):
            return cells + [cell for edge in stored.uncovered for cell in await read(counted, edge)]
    return await read(counted, wanted)


def _stored(parent: Kind | None, wanted: RunFilter, size: int) -> _Stored | None:
    after, before = wanted.observed_after, wanted.observed_before
    if (match := _with_run_counts(parent, wanted.names)) is None:
        return None
    if after is None and before is None:
        return _Stored(match, "runCount", partial(count_before, size), [])
    whole = range(
        -_PAST_EVERY_PERIOD if after is None else period_of(after) + 1,
        _PAST_EVERY_PERIOD if before is None else period_of(before),
    )
    if not (whole and are_tallied(parent, wanted.names)):
        return None
    edges = [] if after is None else [replace(wanted, observed_before=whole.start * PERIOD_MICROS)]
    edges += [] if before is None else [replace(wanted, observed_after=whole.stop * PERIOD_MICROS - 1)]
    return _Stored(match, "periods", partial(runs_within, whole, size), edges)


@lru_cache(maxsize=1024)
def _with_run_counts(parent: Kind | None, names: frozenset[str]) -> str | None:
    if are_tallied(parent, names):
        return gpu_model(names) + matching_tallies(parent, names)
    if parent in (graph.GROUP, graph.SNAPSHOT) and not names:
        return "WITH parent AS tally"
    if parent in (graph.WORKLOAD, graph.OPERATION) and names <= {"gpu"}:
        workloads = WORKLOADS_OF_PARENT.get(parent, "WITH *, parent AS workload")
        place = f"(tally)-[:FOR_ENVIRONMENT]->(place) WHERE place.heldAt < at AND {ON_GPU.format('place')}"
        on_gpu = f"EXISTS {{ MATCH {place} }}" if names else "true"
        groups = f"MATCH (workload)<-[:FOR_WORKLOAD]-(tally) WHERE tally.at < at AND {on_gpu}"
        return f"{gpu_model(names)}{workloads}\n{groups}"
    return None
