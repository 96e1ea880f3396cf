"""Finds the runs to trace."""

from graph_api.ledger.facts import digest_in
from graph_api.policy.refs import read_ref
from graph_api.store.model import graph
from graph_api.store.read.refs import by_ref_if_any, copies_of, only_match
from graph_api.store.read.run_filter import NO_FILTER
from graph_api.store.read.shapes import SORT_KEY, Shape
from graph_api.store.read.view import View
from graph_api.store.views.run_lists import runs_page
from graph_api.store.views.search import identified

_RUN = Shape(graph.RUN, {"digest"})
_COPY = Shape(graph.SNAPSHOT, {"id"})
_SNAPSHOT_RUNS = Shape(graph.SNAPSHOT, lists={"runs": _RUN})


async def runs_named(view: View, text: str, limit: int) -> list[str]:
    """The run that a ref names, or else the runs of an external id, an upstream URL or a snapshot."""
    if (seek := by_ref_if_any(graph.RUN, text)) and (run := only_match(await view.listed(_RUN, seek), text)):
        return [run[SORT_KEY]]
    named = await identified(view, text, limit)
    runs = [key for label, key in named if label == graph.RUN.label]
    files = [key for label, key in named if label == graph.SNAPSHOT.label]
    if files and read_ref(text).digest_start:  # it names every sender's snapshot of these bytes
        files = [each["id"] for key in files for each in await copies_of(view, _COPY, digest_in(key))]
    for snapshot in (
        await view.load(_SNAPSHOT_RUNS, files, [runs_page(graph.SNAPSHOT, NO_FILTER, None, limit)])
    ).values():
        runs += [run["digest"] for run in snapshot["runs"]]
    return list(dict.fromkeys(runs))[:limit]
