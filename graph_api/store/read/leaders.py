"""The leaders of groups, and what each lacks."""

from collections.abc import Collection, Mapping, Sequence

from graph_api.policy.gaps import Gap, gaps_left
from graph_api.store.model import graph
from graph_api.store.read.rankings import rankings_of
from graph_api.store.read.run_filter import NO_FILTER
from graph_api.store.read.shapes import Record, Shape
from graph_api.store.read.sieves import AllGroups, Sieve
from graph_api.store.read.view import View


def want_gaps(shape: Shape) -> Shape:
    for each in (shape, shape.linked(graph.RUN_IMPLEMENTATION), shape.linked(graph.RUN_ENVIRONMENT)):
        each.properties.add("shows")
    return shape


_WITH_GAPS = want_gaps(Shape(graph.RUN))


def gaps_of_run(run: Record) -> Gap:
    """Of a run that was read with `want_gaps`."""
    return Gap(gaps_left(run["shows"], run[graph.RUN_IMPLEMENTATION]["shows"], run[graph.RUN_ENVIRONMENT]["shows"]))


async def leaders_of(view: View, groups: Collection[str]) -> dict[str, int]:
    """The log position of each group's leader, where it has one."""
    rankings = await rankings_of(view, groups, slice(0, 1), NO_FILTER)
    return {group: ranked.runs[0] for group, ranked in rankings.items() if ranked.runs}


def leaders_lacking(view: View, gaps: Gap | None) -> Sieve:
    """Those that have one of these gaps. None takes all."""
    if gaps is None:
        return AllGroups(view, lambda footing: True, lambda groups: leaders_of(view, groups))

    async def check(groups: Sequence[str]) -> Mapping[str, int]:
        leaders = await leaders_of(view, groups)
        runs = await view.load(_WITH_GAPS, leaders.values(), by="at")
        return {group: at for group, at in leaders.items() if gaps & gaps_of_run(runs[at])}

    wanted = gaps.value
    return AllGroups(view, lambda footing: bool(footing.gaps & wanted), check)
