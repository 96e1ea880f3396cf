"""Lists of runs, newest observation first: picks the index that serves a filter."""

from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from graph_api.store.db.statements import statement
from graph_api.store.model import graph
from graph_api.store.model.graph import Kind
from graph_api.store.model.records import POSITION_DIGITS
from graph_api.store.read.lists import totals
from graph_api.store.read.run_filter import RUN_CONDITIONS, RunFilter, are_tallied, gpu_model, matching_tallies
from graph_api.store.read.shapes import Seek
from graph_api.store.read.view import View

_SETTLED_BY_LANE = frozenset({"gpu", "source", "status"})
_UNDER_PARENT = {
    graph.WORKLOAD: "node.workloadAt = parent.at",
    graph.GROUP: "node.group = parent.id",
    graph.PROJECT: "EXISTS { MATCH (node)-[:OF]->(part)-[:PART_OF]->(parent) WHERE part.heldAt < at }",
    graph.SNAPSHOT: "EXISTS { MATCH (node)-[read:READ_FROM]->(parent) WHERE read.at < at }",
    graph.GPU: "node.gpuName = parent.key AND coalesce(node.gpuSince, node.at) < at",
}
_UNDER_TALLIED_PARENT = {
    graph.PROTOCOL: "EXISTS { (node)-[:UNDER]->(parent) }",
    graph.ENVIRONMENT: "EXISTS { (node)-[:IN]->(parent) }",
    graph.SOURCE: "node.source = parent.slug",
}


class _Reach(NamedTuple):
    """Runs that no ordered index has together."""

    match: str
    breadth: str | None = None  # a cheap count that grows with their number, where that can be large


_BY_ORIGIN = "MATCH (node:Run)-[origin:READ_FROM]->() USING INDEX SEEK origin:READ_FROM({0}) WHERE origin.{0} = ${0}"
_REACHED_BY_FILTER = {
    "externalId": _Reach(_BY_ORIGIN.format("externalId")),
    "urlKey": _Reach(_BY_ORIGIN.format("urlKey"), f"COUNT {{ {_BY_ORIGIN.format('urlKey')} RETURN 0 LIMIT 2001 }}"),
    "project": _Reach(
        "MATCH (:Project {slug: $project})<-[:PART_OF]-()<-[:OF]-(node)",
        "COUNT { MATCH (:Project {slug: $project})<-[:PART_OF]-() RETURN 0 LIMIT 2001 }",
    ),
}
_REACHED_FROM_PARENT: dict[Kind | None, _Reach] = {
    graph.IMPLEMENTATION: _Reach("MATCH (parent)<-[:OF]-(node)"),
    graph.PROJECT: _Reach("MATCH (parent)<-[:PART_OF]-()<-[:OF]-(node)", "COUNT { (parent)<-[:PART_OF]-() }"),
    graph.SNAPSHOT: _Reach("MATCH (parent)<-[:READ_FROM]-(node:Run)", "COUNT { (parent)<-[:READ_FROM]-() }"),
}
WORKLOADS_OF_PARENT = {
    graph.GROUP: "MATCH (parent)-[:FOR_WORKLOAD]->(workload)",
    graph.OPERATION: "MATCH (parent)<-[:INSTANCE_OF]-(workload) WHERE workload.heldAt < at",
}


def runs_page(parent: Kind | None, wanted: RunFilter, after: str | None, limit: int) -> Seek:
    conditions = wanted.conditions()
    text = matching_runs(parent, frozenset(conditions), paged=True)
    return Seek(text, "order", conditions | wanted.bounds(after), limit, descending=True)


async def aggregate_runs(
    view: View, parent: Kind | None, keys: Collection[str | None], wanted: RunFilter, total: str
) -> dict[Any, Any]:
    match = matching_runs(parent, wanted.names, paged=False)
    return await totals(view, parent, keys, match, wanted.for_counting(view.size), total)


@lru_cache(maxsize=1024)
def matching_runs(parent: Kind | None, names: frozenset[str], *, paged: bool) -> str:
    # With the bound on the left, the planner would seek by the other bound alone.
    in_range = "node.order >= $low AND node.order < $high"
    # The index holds the position too, and a count that opens no run is ten times as quick.
    visible = "node.at < at" if paged else f"right(node.order, {POSITION_DIGITS}) < $position"
    conditions = [in_range, *(RUN_CONDITIONS[name] for name in sorted(names))]
    if not names & {"gpu", "family"}:  # theirs include it
        conditions.append(visible)
    if parent in _UNDER_PARENT:
        conditions.append(_UNDER_PARENT[parent])

    def newest(*index: str) -> str:
        order = ", ".join(f"node.{name} DESC" for name in (*index, "order"))
        return f"\nWITH node ORDER BY {order} LIMIT $limit" if paged else ""

    def in_order(*index: str, equal_to: str | None = None, meeting: Sequence[str] = conditions) -> str:
        where = " AND ".join([f"node.{index[0]} = {equal_to}", *meeting] if equal_to else meeting)
        return statement("lists/runs_in_order", index=", ".join((*index, "order")), conditions=where) + newest(*index)

    def merged(ranges: str, runs: str) -> str:
        return statement("lists/runs_merged", ranges=ranges, runs=runs) + newest()

    def by_lane() -> str:
        of_lane = names & _SETTLED_BY_LANE
        tallied = are_tallied(parent, of_lane)
        tallies, settled = matching_tallies(parent if tallied else None, of_lane), tallied and names == of_lane
        runs = in_order("lane", equal_to="lane", meeting=[in_range, visible] if settled else conditions)
        return merged(f"{tallies}\nWITH DISTINCT tally.lane AS lane{carried}", runs)

    def indexed() -> str:
        if parent in WORKLOADS_OF_PARENT:
            return merged(WORKLOADS_OF_PARENT[parent], in_order("workloadAt", equal_to="workload.at"))
        if parent is graph.WORKLOAD:
            return in_order("workloadAt")
        if "evidence" in names and parent not in _UNDER_TALLIED_PARENT:
            return in_order("verified" if "verified" in names else "evidenced", equal_to="true")
        if parent in _UNDER_TALLIED_PARENT or names & {"source", "status"}:
            return by_lane()
        if "family" in names:
            return in_order("family")
        if not paged and (parent is graph.GPU or "gpu" in names):
            return by_lane()
        if parent is graph.GPU:
            return in_order("gpu", equal_to="parent.modelKey")
        return in_order("gpu") if "gpu" in names else in_order()

    carried = ", model" if "gpu" in names else ""
    selective = next((reach for name, reach in _REACHED_BY_FILTER.items() if name in names), None)
    reach = _REACHED_FROM_PARENT.get(parent) or (None if parent is graph.OPERATION else selective)
    if reach is None:
        return gpu_model(names) + indexed()
    conditions += [_UNDER_TALLIED_PARENT[parent]] if parent in _UNDER_TALLIED_PARENT else []
    text = statement("lists/runs_reached", reach=reach.match, carried=carried, conditions=" AND ".join(conditions))
    if paged and reach.breadth:
        text = statement("lists/runs_by_breadth", breadth=reach.breadth, reached=text + newest(), walked=indexed())
        return gpu_model(names) + text
    return gpu_model(names) + text + newest()
