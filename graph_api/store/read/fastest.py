"""The best run of each group that passes a filter, nearest shape first."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from graph_api.store.db.statements import statement
from graph_api.store.read.filter_values import axis_name, check_length
from graph_api.store.read.lists import totals
from graph_api.store.read.run_filter import RunFilter, is_ranked
from graph_api.store.read.view import View
from graph_api.store.views.rankings import in_ranking_order
from graph_api.store.views.run_lists import every_run


class Fastest(NamedTuple):
    run: int  # its log position
    exact: bool


async def fastest(
    view: View, wanted: RunFilter, near: Sequence[Mapping[str, Any]], shown: slice
) -> tuple[list[Fastest], int]:
    """Those at these places in the list, and its length."""
    check_length(near, "axes", field=["near"])
    runs = every_run(None, frozenset(wanted.values))
    match = statement("questions/fastest", runs=runs, ranked=is_ranked(), axis=statement("filters/axis"))
    axes = [{"name": axis_name(axis["name"]), "value": axis["value"]} for axis in near]
    parameters = wanted.parameters() | {"near": axes, "start": shown.start, "end": shown.stop}
    returned = "[collect([id, passing, exact])[$start..$end], count(*)]"
    page, total = (await totals(view, None, [None], match, parameters, returned))[None]
    ranked = await in_ranking_order(view, {group: passing for group, passing, _ in page})
    return [Fastest(ranked[group][0], exact) for group, _, exact in page], total
