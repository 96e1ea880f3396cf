"""Lists of runs, newest observation first: picks the index that serves a filter, and counts without reading runs."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from graph_api.policy.evidence import VERIFIED
from graph_api.policy.gpu import gpu_named
from graph_api.policy.states import EVIDENCE, STATES
from graph_api.store import graph
from graph_api.store.counts import total_before
from graph_api.store.graph import Kind
from graph_api.store.projections.records import POSITION_DIGITS, position_key, time_key, url_key
from graph_api.store.reading.lists import totals
from graph_api.store.reading.shapes import Seek
from graph_api.store.reading.view import View
from graph_api.store.statements import statement

_LAST = "g"  # sorts after every `order`

_GPU = "{0}.gpu = model AND ($gpu = model OR {0}.gpuName = $gpu)"
# As EXISTS, the planner may scan the whole index of origins for each run.
_ORIGIN = "any(origin IN [(node)-[read:READ_FROM]->() | read] WHERE origin.{0} = ${0} AND origin.at < at)"
_CONDITIONS = {
    "gpu": _GPU.format("node") + " AND coalesce(node.gpuSince, node.at) < at",
    "family": "node.family = $family AND coalesce(node.familySince, node.at) < at",
    "source": "node.source = $source",
    "status": "node.status = $status",
    "evidence": f"last([state IN node.states WHERE state < at * {STATES}]) % {EVIDENCE + 1} >= $evidence",
    "verified": "node.verified = $verified",
    "project": "EXISTS { MATCH (node)-[:OF]->(part)-[:PART_OF]->(:Project {slug: $project}) WHERE part.heldAt < at }",
    "externalId": _ORIGIN.format("externalId"),
    "urlKey": _ORIGIN.format("urlKey"),
}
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

_ON_GPU = "EXISTS {{ MATCH (place:Environment {{digest: tally.environment}}) WHERE place.heldAt < at AND {0} }}"
_TALLY_CONDITIONS = {
    "gpu": _ON_GPU.format(_GPU.format("place")),
    "family": "tally.family = $family",
    "source": "tally.source = $source",
    "status": "tally.status = $status",
    "evidence": "tally.evidence >= $evidence",
    "verified": f"tally.evidence >= {VERIFIED}",
}
_SETTLED_BY_LANE = frozenset({"gpu", "source", "status"})
_TALLY_UNDER_PARENT = {
    None: "tally.id IS NOT NULL",
    graph.PROTOCOL: "tally.protocol = parent.digest",
    graph.ENVIRONMENT: "tally.environment = parent.digest",
    graph.SOURCE: "tally.source = parent.slug",
    graph.GPU: _ON_GPU.format("place.gpuName = parent.key"),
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
_WORKLOADS_OF_PARENT = {
    graph.GROUP: "MATCH (parent)-[:FOR_WORKLOAD]->(workload)",
    graph.OPERATION: "MATCH (parent)<-[:INSTANCE_OF]-(workload) WHERE workload.heldAt < at",
}


@dataclass(frozen=True, slots=True)
class RunFilter:
    gpu: str | None = None
    source: str | None = None
    external_id: str | None = None
    url: str | None = None
    project: str | None = None
    family: str | None = None
    status: str | None = None
    min_evidence: int | None = None
    observed_after: int | None = None  # microseconds; both bounds are exclusive
    observed_before: int | None = None

    @property
    def timeless(self) -> bool:
        return self.observed_after is None and self.observed_before is None

    def conditions(self) -> dict[str, Any]:
        given = {
            "gpu": None if self.gpu is None else _gpu_key(self.gpu),
            "source": self.source,
            "externalId": self.external_id,
            "urlKey": None if self.url is None else url_key(self.url),
            "project": self.project,
            "family": self.family,
            "status": self.status,
            "evidence": self.min_evidence or None,
            "verified": (self.min_evidence or 0) >= VERIFIED or None,  # implied, and has a narrower index
        }
        return {name: value for name, value in given.items() if value is not None}

    def bounds(self, after: str = _LAST) -> dict[str, str]:
        high = _LAST if self.observed_before is None else time_key(self.observed_before)
        return {
            "low": "" if self.observed_after is None else time_key(self.observed_after + 1),
            "high": min(high, after),
        }

    def for_counting(self, size: int) -> dict[str, Any]:
        return self.conditions() | self.bounds() | {"position": position_key(size)}


NO_FILTER = RunFilter()


def runs_page(parent: Kind | None, wanted: RunFilter, after: str | None, limit: int) -> Seek:
    conditions = wanted.conditions()
    text = _matching(parent, frozenset(conditions), paged=True)
    return Seek(text, "order", conditions | wanted.bounds(after or _LAST), limit, descending=True)


async def count_runs(
    view: View, parent: Kind | None, keys: Collection[str | None], wanted: RunFilter
) -> Mapping[Any, int]:
    """By parent key. Stored counts answer where they can; otherwise the runs are counted."""
    conditions = wanted.conditions()
    counts: dict[Any, int] = {}
    if wanted.timeless and (stored := _stored_counts(parent, frozenset(conditions))):
        # An absent count is one that a write is replacing, and `collect` would drop it.
        found = await totals(view, parent, keys, stored, conditions, "collect([tally.runCount])")
        for key, cells in found.items():
            if (total := total_before([cell for [cell] in cells], view.size)) is not None:
                counts[key] = total
    if rest := [key for key in keys if key not in counts]:
        counts |= await aggregate_runs(view, parent, rest, wanted, "count(node)")
    return counts


async def aggregate_runs(
    view: View, parent: Kind | None, keys: Collection[str | None], wanted: RunFilter, total: str
) -> dict[Any, Any]:
    match = _matching(parent, frozenset(wanted.conditions()), paged=False)
    return await totals(view, parent, keys, match, wanted.for_counting(view.size), total)


def ways_to_count(wanted: RunFilter) -> tuple[str | None, str]:
    """Cypher that binds each `tally` of the filter's runs, if tallies can tell, and Cypher that binds each `node`."""
    names = frozenset(wanted.conditions())
    return _stored_counts(None, names) if wanted.timeless else None, _matching(None, names, paged=False)


@lru_cache(maxsize=256)
def _gpu_key(text: str) -> str:
    """A bare model stays one; a name with a vendor or a variant is spelled as we spell it."""
    gpu, tidy = gpu_named(text), " ".join(text.split()).casefold()
    return (
        gpu.model.casefold() if tidy.replace(" ", "") == gpu.model.casefold().replace(" ", "") else gpu.name.casefold()
    )


def _gpu_model(names: frozenset[str]) -> str:
    return statement("lists/gpu_model") + "\n" if "gpu" in names else ""


def _tallies(parent: Kind | None, names: Collection[str]) -> str:
    conditions = [_TALLY_UNDER_PARENT[parent], *(_TALLY_CONDITIONS[name] for name in sorted(names))]
    return statement("lists/tallies", conditions=" AND ".join(conditions))


@lru_cache(maxsize=1024)
def _stored_counts(parent: Kind | None, names: frozenset[str]) -> str | None:
    if parent in _TALLY_UNDER_PARENT and names <= _TALLY_CONDITIONS.keys():
        return _gpu_model(names) + _tallies(parent, names)
    if parent in (graph.GROUP, graph.SNAPSHOT) and not names:
        return "WITH parent AS tally"
    if parent in (graph.WORKLOAD, graph.OPERATION) and names <= {"gpu"}:
        workloads = _WORKLOADS_OF_PARENT.get(parent, "WITH *, parent AS workload")
        on_gpu = (
            f"EXISTS {{ MATCH (tally)-[:FOR_ENVIRONMENT]->(place) WHERE place.heldAt < at AND {_GPU.format('place')} }}"
        )
        groups = f"MATCH (workload)<-[:FOR_WORKLOAD]-(tally) WHERE tally.at < at AND {on_gpu if names else 'true'}"
        return f"{_gpu_model(names)}{workloads}\n{groups}"
    return None


@lru_cache(maxsize=1024)
def _matching(parent: Kind | None, names: frozenset[str], *, paged: bool) -> str:
    # With the bound on the left, the planner would seek by the other bound alone.
    in_range = "node.order >= $low AND node.order < $high"
    # The index holds the position too, and a count that opens no run is ten times as quick.
    visible = "node.at < at" if paged else f"right(node.order, {POSITION_DIGITS}) < $position"
    conditions = [in_range, *(_CONDITIONS[name] for name in sorted(names))]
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
        tallies = _tallies(parent if parent in _TALLY_UNDER_PARENT else None, names & _SETTLED_BY_LANE)
        settled = parent in _TALLY_UNDER_PARENT and names <= _SETTLED_BY_LANE
        runs = in_order("lane", equal_to="lane", meeting=[in_range, visible] if settled else conditions)
        return merged(f"{tallies}\nWITH DISTINCT tally.lane AS lane{carried}", runs)

    def indexed() -> str:
        if parent in _WORKLOADS_OF_PARENT:
            return merged(_WORKLOADS_OF_PARENT[parent], in_order("workloadAt", equal_to="workload.at"))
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
        return _gpu_model(names) + indexed()
    conditions += [_UNDER_TALLIED_PARENT[parent]] if parent in _UNDER_TALLIED_PARENT else []
    text = statement("lists/runs_reached", reach=reach.match, carried=carried, conditions=" AND ".join(conditions))
    if paged and reach.breadth:
        text = statement("lists/runs_by_breadth", breadth=reach.breadth, reached=text + newest(), walked=indexed())
        return _gpu_model(names) + text
    return _gpu_model(names) + text + newest()
