"""How many runs meet a filter, and how they divide. Indexes are counted, at any position alike.

No index has a group's or a snapshot's runs together. So each of those has `runCount`: the number, and the position of
the last. An earlier position counts the runs themselves.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from graph_api.store.db.statements import statement
from graph_api.store.model import graph
from graph_api.store.model.graph import Kind
from graph_api.store.model.projection import Properties
from graph_api.store.read.lists import totals
from graph_api.store.read.run_filter import FILTERS, NO_FILTER, RunFilter
from graph_api.store.read.view import View
from graph_api.store.views.categories import CATEGORY_OF_RUN
from graph_api.store.views.run_lists import categories_alone, counted_in_categories, every_run
from graph_api.store.views.view import DerivedView
from graph_api.store.write.change import Change
from graph_api.store.write.nodes import Node
from graph_api.store.write.runs import changed_runs


async def _update(change: Change) -> None:
    arrivals: dict[Node, list[int]] = defaultdict(list)
    for run in await changed_runs(change):
        firsts = {snapshot: at for at, snapshot in sorted(run.origins, key=lambda origin: -origin[0])}
        for node, at in (firsts | {run.group: run.at}).items():
            if at >= change.start:
                arrivals[node].append(at)
    for node, positions in arrivals.items():
        change.nodes.set(node, {"runCount": [(node["runCount"] or [0])[0] + len(positions), max(positions)]})


VIEW = DerivedView(_update)


async def count_runs(view: View, parent: Kind | None, keys: Collection[Any], wanted: RunFilter) -> Mapping[Any, int]:
    """By parent key."""
    if parent in (graph.GROUP, graph.SNAPSHOT) and wanted == NO_FILTER:
        return await settled_counts(view, parent, await totals(view, parent, keys, "", {}, "parent.runCount"))
    if parent is None and wanted == NO_FILTER:
        return await totals(view, None, keys, statement("runs/every_run"), {}, "count(*)")
    return await _counted(view, parent, keys, wanted)


async def settled_counts(view: View, kind: Kind, stored: Mapping[str, Sequence[int] | None]) -> dict[str, int]:
    """From each node's `runCount`."""
    counts = {key: count[0] for key, count in stored.items() if count and count[1] < view.size}
    return counts | await _counted(view, kind, stored.keys() - counts.keys(), NO_FILTER)


async def _counted(view: View, parent: Kind | None, keys: Collection[Any], wanted: RunFilter) -> dict[Any, int]:
    counted = _leading(parent, wanted, "0") or _records(parent, wanted) or counted_in_categories(parent, wanted.values)
    match, total = (counted, "sum(runs)") if counted else (every_run(parent, frozenset(wanted.values)), "count(*)")
    return await totals(view, parent, keys, match, wanted.parameters(), total) if keys else {}


def _leading(parent: Kind | None, wanted: RunFilter, by: str) -> str | None:
    """Cypher that binds each `value` of `by` and its `runs`, if the leaders' own indexes can tell."""
    if "leading" not in wanted.values or wanted != RunFilter(wanted.values):  # they hold no time
        return None
    categories = categories_alone(parent, wanted.values.keys() - {"leading"})
    counted = statement("views/count_leaders", condition="true", rows="leader.runCategory IN categories", by=by)
    return categories and f"{categories}\n{counted}"


def _records(parent: Kind | None, wanted: RunFilter) -> str | None:
    """Cypher that binds `runs` for each group, if every record is wanted."""
    if parent or wanted != RunFilter({"setRecord": True}):
        return None
    return statement("runs/count_records", set_record=str(FILTERS["setRecord"].on_run))


async def runs_by_project(view: View, wanted: RunFilter, limit: int) -> list[tuple[str | None, int]]:
    """Largest first."""
    counted = _leading(None, wanted, "leader.project")
    counted = counted or statement(
        "runs/by_project", runs=every_run(None, frozenset(wanted.values)), projects=graph.worded("made", "project")
    )
    match, parameters = statement("runs/largest", counted=counted), wanted.parameters() | {"limit": limit}
    found = (await totals(view, None, [None], match, parameters, "collect([value, runs])"))[None]
    return [(slug or None, runs) for slug, runs in found]


async def runs_by_category(view: View, wanted: RunFilter) -> list[tuple[Properties, int]]:
    """Each category that has such runs, with its GPU's `model` as people spell it, and how many it has."""
    by_id = _leading(None, wanted, "leader.runCategory")
    counted = None if by_id else counted_in_categories(None, wanted.values)
    if counted is None:
        runs = every_run(None, frozenset(wanted.values))
        counted = statement(
            "runs/by_category", counted=by_id or f"{runs}\nWITH {CATEGORY_OF_RUN} AS value, count(*) AS runs"
        )
    match = statement("runs/category_counts", counted=counted, model=graph.worded("gpu", "model"))
    found = (await totals(view, None, [None], match, wanted.parameters(), "collect([described, runs])"))[None]
    spellings: dict[str, str] = {}
    for category, _ in sorted(found, key=lambda each: each[0]["model"] or ""):
        category["model"] = category["model"] and spellings.setdefault(category["gpu"], category["model"])
    return list(found)


def divided_by(name: str, categories: Sequence[tuple[Properties, int]]) -> Counter[str | None]:
    """None stands for a value that is not known."""
    counts: Counter[str | None] = Counter()
    for category, runs in categories:
        value = category.get(name)
        for each in value.split() if value and name == "dtypes" else [value]:
            counts[each] += runs
    return counts
