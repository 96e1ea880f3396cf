"""Finds the runs to trace."""

from graph_api.store.model import graph
from graph_api.store.read.refs import by_ref_if_any, only_match
from graph_api.store.read.run_filter import NO_FILTER
from graph_api.store.read.shapes import SORT_KEY, Shape
from graph_api.store.read.view import View
from graph_api.store.views.run_lists import runs_page
from graph_api.store.views.search import identified

_RUN = Shape(graph.RUN, {"digest"})
_SNAPSHOT_RUNS = Shape(graph.SNAPSHOT, lists={"runs": _RUN})


async def runs_named(view: View, text: str, limit: int) -> list[str]:
    """The run that a ref names, or else the runs of an external id, an upstream URL or a snapshot."""
    if (seek := by_ref_if_any(graph.RUN, text)) and (run := only_match(await view.listed(_RUN, seek), text)):
        return [run[SORT_KEY]]
    named = await identified(view, text, limit)
    runs = [key for label, key in named if label == graph.RUN.label]
    files = [key for label, key in named if label == graph.SNAPSHOT.label]
    for snapshot in (
        await view.load(_SNAPSHOT_RUNS, files, [runs_page(graph.SNAPSHOT, NO_FILTER, None, limit)])
    ).values():
        runs += [run["digest"] for run in snapshot["runs"]]
    return list(dict.fromkeys(runs))[:limit]
