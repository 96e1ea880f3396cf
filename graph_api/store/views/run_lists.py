"""Lists of runs, newest observation first: the properties that their indexes hold, and which index serves a filter."""

from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache

from graph_api.store.db.statements import statement
from graph_api.store.model import graph
from graph_api.store.model.graph import Kind, is_current
from graph_api.store.read.run_filter import FILTERS, PARENTS, Condition, RunFilter, reaches_many, time_key
from graph_api.store.read.shapes import Seek
from graph_api.store.views.categories import CATEGORY_OF_RUN
from graph_api.store.views.view import DerivedView
from graph_api.store.write.change import Change
from graph_api.store.write.runs import changed_runs

# With a bound on the left, the planner would seek by the other bound alone.
_VISIBLE = "node.order >= $low AND node.order < $high AND node.at < at"
_NEWEST = "\nWITH node ORDER BY node.order DESC LIMIT $limit"
_FEW_IN_CATEGORIES = 50_000  # runs, which are quicker to test than all that a common word or a large file reaches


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
    return _prelude(conditions) + _found(conditions, _NEWEST, _walked(conditions))


@lru_cache(maxsize=1024)
def every_run(parent: Kind | None, names: frozenset[str]) -> str:
    """Cypher that binds each run as `node`."""
    conditions = conditions_of(parent, names)
    if any(each.workloads for each in conditions):
        return _prelude(conditions) + _found(conditions, "", _on_workloads(conditions, ""))
    walked, reach = _in_categories(conditions, "node", "node"), _first(conditions, "reach")
    if reach is None:
        return _prelude(conditions) + walked
    text = _reached(reach, conditions)
    if (
        reach.wide
        and not reach.narrow
        and (of_category := [each.on_category for each in conditions if each.on_category])
    ):
        arrived = statement("runs/arrived_in", categories=_all(of_category), conditions=_VISIBLE)
        wide = f"CASE WHEN {reach.wide} THEN NOT {reaches_many(arrived, _FEW_IN_CATEGORIES)} ELSE false END"
        text = statement("runs/by_breadth", wide=wide, reached=text, walked=walked)
    return _prelude(conditions) + reach.before_reach + text


def counted_in_categories(parent: Kind | None, names: Collection[str]) -> str | None:
    """Cypher that binds `category` and `runs`, and opens no run for a condition on categories.

    None where there is a shorter way to the runs, which `every_run` takes.
    """
    conditions = conditions_of(parent, names)
    if any(each.reach or each.workloads for each in conditions):
        return None
    return _prelude(conditions) + _in_categories(conditions, "count(*) AS runs", "count(*) AS runs")


def categories_alone(parent: Kind | None, names: Collection[str]) -> str | None:
    """Cypher that binds the ids of the `categories` that pass; None if they do not decide every condition."""
    conditions = conditions_of(parent, names)
    if not all(each.on_category for each in conditions):
        return None
    return _prelude(conditions) + statement("runs/categories", conditions=_all(each.on_category for each in conditions))


def conditions_of(parent: Kind | None, names: Collection[str]) -> list[Condition]:
    return ([PARENTS[parent]] if parent else []) + [each for name, each in FILTERS.items() if name in names]


def _prelude(conditions: Sequence[Condition]) -> str:
    return "".join(each.prelude for each in conditions)


def _first(conditions: Sequence[Condition], having: str) -> Condition | None:
    return next((each for each in conditions if getattr(each, having)), None)


def _all(conditions: Iterable[str | None]) -> str:
    return " AND ".join(filter(None, conditions)) or "true"


def _found(conditions: Sequence[Condition], ending: str, walked: str) -> str:
    """By a condition's `reach` where that is the shorter way, and otherwise as `walked` finds them."""
    narrow, start = _first(conditions, "narrow"), _first(conditions, "workloads")
    reach = narrow or _first(conditions, "reach")
    if reach is None or (start and not start.wide and not narrow):
        return walked
    text, wide = _reached(reach, conditions) + ending, reach.wide
    if start:  # a parent, with so many runs that the other way may be shorter
        wide = f"CASE WHEN {start.wide} THEN {wide or reaches_many(str(reach.reach))} ELSE true END"
    if wide and not narrow:
        text = statement("runs/by_breadth", wide=wide, reached=text, walked=walked)
    return reach.before_reach + text


def _reached(reach: Condition, conditions: Sequence[Condition]) -> str:
    categories, where = _on_each_run([each for each in conditions if not (each is reach and reach.exact)])
    return categories + statement("runs/reached", reach=str(reach.reach), conditions=where)


def _walked(conditions: Sequence[Condition]) -> str:
    """A page, from the narrowest ordered index."""
    if any(each.workloads for each in conditions):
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
    categories, where = _on_each_run([each for each in conditions if not each.on_workload])
    workloads = next(each.workloads for each in conditions if each.workloads)
    chosen = _all(each.on_workload for each in conditions)
    return categories + statement(
        "runs/on_workloads", workloads=workloads, chosen=chosen, conditions=where, limit=limit
    )


def _in_categories(conditions: Sequence[Condition], first: str, moved: str) -> str:
    """`first` and `moved` say what to return of the runs that arrived in a category, and of those that came later."""
    return statement(
        "runs/in_categories",
        categories=_all(each.on_category for each in conditions),
        conditions=_on_each_run([each for each in conditions if not each.on_category])[1],
        current=is_current("move"),
        first=first,
        moved=moved,
    )


def _on_each_run(conditions: Sequence[Condition]) -> tuple[str, str]:
    """What to bind beforehand, and then all the conditions as one on `node`."""
    before, cheap = "", [each.on_run for each in conditions if each.on_run and each.on_category]
    costly = [each.on_run for each in conditions if each.on_run and not each.on_category]
    if of_workload := [each.on_workload for each in conditions if each.on_workload]:
        costly.append(f"any(workload IN [(node)-[:ON]->(ran) | ran] WHERE {_all(of_workload)})")
    if of_category := [each.on_category for each in conditions if each.on_category and not each.on_run]:
        before = statement("runs/categories", conditions=_all(of_category)) + "\n"
        cheap.append(f"{CATEGORY_OF_RUN} IN categories")
    if cheap and costly:  # joined by AND, the planner would follow every run's relationships first
        return before, f"{_VISIBLE} AND CASE WHEN {_all(cheap)} THEN {_all(costly)} ELSE false END"
    return before, _all([_VISIBLE, *cheap, *costly])
