"""Lists of runs, newest observation first: the properties that their indexes hold, and which index serves a filter."""

from collections.abc import Collection, Sequence
from functools import lru_cache

from graph_api.store.db.statements import statement
from graph_api.store.model import graph
from graph_api.store.model.graph import Kind
from graph_api.store.read.run_filter import FILTERS, PARENTS, Condition, RunFilter, time_key
from graph_api.store.read.shapes import Seek
from graph_api.store.views.categories import CATEGORY_OF_RUN
from graph_api.store.views.view import DerivedView, is_current
from graph_api.store.write.change import Change
from graph_api.store.write.runs import changed_runs

# With a bound on the left, the planner would seek by the other bound alone.
_VISIBLE = "node.order >= $low AND node.order < $high AND node.at < at"
_NEWEST = "\nWITH node ORDER BY node.order DESC LIMIT $limit"


async def _update(change: Change) -> None:
    for run in await changed_runs(change):
        # `gpuSince` is there before the GPU is, so a commit that is half seen never shows a GPU too early.
        known = run.complete_at(run.environment)
        indexed = {
            "order": f"{time_key(run.node['observed'])}{run.at:010x}",
            "workloadAt": run.workload["at"],
            "gpu": run.environment["gpu"],
            "gpuName": run.environment["gpuName"],
            "gpuSince": known if known > run.at else None,
        }
        change.nodes.set(run.node, indexed)


VIEW = DerivedView(_update, indexes={graph.RUN: ["order", "gpu, order", "workloadAt, order, at"]})


def runs_page(parent: Kind | None, wanted: RunFilter, after: str | None, limit: int) -> Seek:
    return Seek(_page(parent, frozenset(wanted.values)), "order", wanted.parameters(after), limit, descending=True)


@lru_cache(maxsize=1024)
def _page(parent: Kind | None, names: frozenset[str]) -> str:
    conditions = conditions_of(parent, names)
    reach = _reach(conditions)
    if reach is None:
        return _prelude(conditions) + _walked(conditions)
    text = _reached(reach, conditions) + _NEWEST
    if reach.breadth:
        text = statement("runs/by_breadth", breadth=reach.breadth, reached=text, walked=_walked(conditions))
    return _prelude(conditions) + text


@lru_cache(maxsize=1024)
def every_run(parent: Kind | None, names: frozenset[str]) -> str | None:
    """Cypher that binds each run as `node`; None where `in_categories` is the way."""
    conditions = conditions_of(parent, names)
    if reach := _reach(conditions):
        return _prelude(conditions) + _reached(reach, conditions)
    return _prelude(conditions) + _on_workloads(conditions, "") if conditions and conditions[0].workloads else None


def counted_in_categories(parent: Kind | None, names: Collection[str]) -> str:
    """Cypher that binds `category` and `runs`. It opens no run, unless runs have left the category."""
    conditions = conditions_of(parent, names)
    return _prelude(conditions) + _in_categories(conditions, "count(*) AS runs", "count(*) AS runs")


def conditions_of(parent: Kind | None, names: Collection[str]) -> list[Condition]:
    return ([PARENTS[parent]] if parent else []) + [each for name, each in FILTERS.items() if name in names]


def _prelude(conditions: Sequence[Condition]) -> str:
    return "".join(each.prelude for each in conditions)


def _reach(conditions: Sequence[Condition]) -> Condition | None:
    """The condition to start from, if every other one can be put to the runs that it reaches."""
    reach = next((each for each in conditions if each.reach), None)
    return reach if all(each is reach or each.on_run or each.on_category for each in conditions) else None


def _reached(reach: Condition, conditions: Sequence[Condition]) -> str:
    categories, where = _on_each_run(conditions)
    return categories + statement("runs/reached", reach=str(reach.reach), conditions=where)


def _walked(conditions: Sequence[Condition]) -> str:
    """A page, from the narrowest ordered index."""
    if conditions and conditions[0].workloads:
        return _on_workloads(conditions, _newest_by("node", "workloadAt")) + _NEWEST
    if any(each.on_category and not each.model for each in conditions):
        newest = [f"node {_newest_by(name, 'category')}" for name in ("node", "move")]
        return _in_categories(conditions, *newest) + _NEWEST
    _, where = _on_each_run(conditions)
    if model := next((each.model for each in conditions if each.model), None):
        text = statement("runs/in_order", index="gpu, order", conditions=f"node.gpu = {model} AND {where}")
        return f"{text}\nWITH node {_newest_by('node', 'gpu')}"
    return statement("runs/in_order", index="order", conditions=where) + _NEWEST


def _newest_by(variable: str, first: str) -> str:
    """Repeating the index's first property in ORDER BY is what lets the index give the order."""
    return f"ORDER BY {variable}.{first} DESC, {variable}.order DESC LIMIT $limit"


def _on_workloads(conditions: Sequence[Condition], limit: str) -> str:
    categories, where = _on_each_run(conditions)
    return categories + statement(
        "runs/on_workloads", workloads=str(conditions[0].workloads), conditions=where, limit=limit
    )


def _in_categories(conditions: Sequence[Condition], first: str, moved: str) -> str:
    """`first` and `moved` say what to return of the runs that arrived in a category, and of those that came later."""
    return statement(
        "runs/in_categories",
        categories=" AND ".join(each.on_category for each in conditions if each.on_category) or "true",
        conditions=" AND ".join(
            [_VISIBLE, *(each.on_run for each in conditions if each.on_run and not each.on_category)]
        ),
        current=is_current("move"),
        first=first,
        moved=moved,
    )


def _on_each_run(conditions: Sequence[Condition]) -> tuple[str, str]:
    """What to bind beforehand, and then all the conditions as one on `node`."""
    where = [_VISIBLE, *(each.on_run for each in conditions if each.on_run)]
    if of_category := [each.on_category for each in conditions if each.on_category and not each.on_run]:
        categories = statement("runs/categories", conditions=" AND ".join(of_category))
        return f"{categories}\n", " AND ".join([*where, f"{CATEGORY_OF_RUN} IN categories"])
    return "", " AND ".join(where)
