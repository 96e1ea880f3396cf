"""The leaders of all groups, and what each lacks."""

from collections.abc import AsyncIterator, Collection

import orjson

from graph_api.policy.gaps import Gap, gaps_of
from graph_api.store import graph
from graph_api.store.reading.rankings import rankings_of
from graph_api.store.reading.runs import NO_FILTER
from graph_api.store.reading.shapes import Record, Shape
from graph_api.store.reading.view import View
from graph_api.store.statements import statement

GROUPS_AT_ONCE = 500


def want_gaps(shape: Shape) -> Shape:
    for each in (shape, shape.linked(graph.RUN_IMPLEMENTATION), shape.linked(graph.RUN_ENVIRONMENT)):
        each.properties.add("manifest")
    return shape


_WITH_MANIFESTS = want_gaps(Shape(graph.RUN))


def gaps_of_run(run: Record) -> list[Gap]:
    """Of a run that was read with `want_gaps`."""
    own, implementation, environment = (
        each["manifest"] and orjson.loads(each["manifest"])["spec"]
        for each in (run, run[graph.RUN_IMPLEMENTATION], run[graph.RUN_ENVIRONMENT])
    )
    return gaps_of(own, implementation, environment)


async def leaders_of(view: View, groups: Collection[str]) -> dict[str, int]:
    """The log position of each group's leader, where it has one."""
    rankings = await rankings_of(view, groups, slice(0, 1), NO_FILTER)
    return {group: ranked.runs[0] for group, ranked in rankings.items() if ranked.runs}


async def leaders_lacking(view: View, gaps: Collection[Gap] | None, after: int) -> AsyncIterator[list[tuple[int, int]]]:
    """The `seq` of each group whose leader has one of these gaps, and that leader's position. None takes all."""
    while groups := await view.rows(statement("findings/groups_after"), after=after, limit=GROUPS_AT_ONCE):
        leaders = await leaders_of(view, [key for _, key in groups])
        found = [(seq, leaders[key]) for seq, key in groups if key in leaders]
        if gaps is not None:
            runs = await view.load(_WITH_MANIFESTS, leaders.values(), by="at")
            found = [(seq, at) for seq, at in found if not set(gaps).isdisjoint(gaps_of_run(runs[at]))]
        yield found
        after = groups[-1][0]
