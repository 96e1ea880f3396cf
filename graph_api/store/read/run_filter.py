"""Each way to narrow a list of runs: a field of the filter, or the node that the list belongs to."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from graph_api.policy.gpu import gpu_named
from graph_api.store.model import graph
from graph_api.store.model.graph import Kind
from graph_api.store.model.records import url_key
from graph_api.times import micros_of

_YEAR_ONE = -micros_of("0001-01-01T00:00:00Z")
_LAST = "g"  # sorts after every `order`


class Condition(NamedTuple):
    """In Cypher. A filter's value is the parameter with its name. It needs `on_run` or `on_category`."""

    on_run: str | None = None  # over `node`
    on_category: str | None = None  # over `category`
    prelude: str = ""  # binds what the others use
    # Where to look for the runs, if there is a better way than through every category or every run:
    model: str | None = None  # the GPU model that they are all on
    workloads: str | None = None  # binds each `workload` that they are on
    reach: str | None = None  # binds them as `node`, where no ordered index has them together
    breadth: str | None = None  # a cheap count that grows with those reached, where they can be many
    value: Callable[[Any], Any] = lambda given: given  # gives the parameter; None if it excludes no run


@lru_cache(maxsize=256)
def _gpu_key(text: str) -> str:
    """A bare model stays one; a name with a vendor or a variant is spelled as we spell it."""
    gpu, tidy = gpu_named(text), " ".join(text.split()).casefold()
    return (
        gpu.model.casefold() if tidy.replace(" ", "") == gpu.model.casefold().replace(" ", "") else gpu.name.casefold()
    )


def _by_origin(stored: str, name: str) -> Condition:
    equal = f"origin.{stored} = ${name}"
    reach = f"MATCH (node:Run)-[origin:READ_FROM]->() USING INDEX SEEK origin:READ_FROM({stored}) WHERE {equal}"
    # As EXISTS, the planner may scan the whole index of origins for each run.
    return Condition(
        f"any(origin IN [(node)-[read:READ_FROM]->() | read] WHERE {equal} AND origin.at < at)",
        reach=reach,
        breadth=f"COUNT {{ {reach} RETURN 0 LIMIT 2001 }}",
    )


def _of_project(project: str) -> Condition:
    return Condition(
        f"EXISTS {{ MATCH (node)-[:OF]->(part)-[:PART_OF]->({project}) WHERE part.heldAt < at }}",
        reach=f"MATCH ({project})<-[:PART_OF]-()<-[:OF]-(node)",
        breadth=f"COUNT {{ MATCH ({project})<-[:PART_OF]-() RETURN 0 LIMIT 2001 }}",
    )


_ON_GPU = "{0}.gpu = model AND ($gpu = model OR {0}.gpuName = $gpu)"
_GPU_KNOWN = "coalesce(node.gpuSince, node.at) < at"

# Of those with a `reach`, the most selective comes first.
FILTERS = {
    "externalId": _by_origin("externalId", "externalId")._replace(breadth=None),
    "upstreamUrl": _by_origin("urlKey", "upstreamUrl")._replace(value=url_key),
    "project": _of_project(":Project {slug: $project}"),
    "gpu": Condition(
        f"{_ON_GPU.format('node')} AND {_GPU_KNOWN}",
        _ON_GPU.format("category"),
        prelude="OPTIONAL MATCH (named:Gpu {key: $gpu})\nWITH coalesce(named.modelKey, $gpu) AS model\n",
        model="model",
        value=_gpu_key,
    ),
    "source": Condition("node.source = $source", "category.source = $source"),
    "status": Condition("node.status = $status", "category.status = $status", value=lambda status: status.value),
    "operationFamily": Condition(on_category="category.family = $operationFamily"),
    "minEvidence": Condition(on_category="category.evidence >= $minEvidence", value=lambda level: level.value or None),
}

PARENTS: dict[Kind, Condition] = {
    graph.WORKLOAD: Condition("node.workloadAt = parent.at", workloads="WITH *, parent AS workload"),
    graph.GROUP: Condition("node.group = parent.id", workloads="MATCH (parent)-[:FOR_WORKLOAD]->(workload)"),
    graph.OPERATION: Condition(workloads="MATCH (parent)<-[:INSTANCE_OF]-(workload) WHERE workload.heldAt < at"),
    graph.IMPLEMENTATION: Condition(reach="MATCH (parent)<-[:OF]-(node)"),
    graph.PROJECT: _of_project("parent"),
    graph.SNAPSHOT: Condition(
        "EXISTS { MATCH (node)-[read:READ_FROM]->(parent) WHERE read.at < at }",
        reach="MATCH (parent)<-[:READ_FROM]-(node:Run)",
        breadth="COUNT { (parent)<-[:READ_FROM]-() }",
    ),
    graph.GPU: Condition(
        f"node.gpuName = parent.key AND {_GPU_KNOWN}", "category.gpuName = parent.key", model="parent.modelKey"
    ),
    graph.PROTOCOL: Condition(on_category="category.protocol = parent.digest"),
    graph.ENVIRONMENT: Condition(on_category="category.environment = parent.digest"),
    graph.SOURCE: Condition("node.source = parent.slug", "category.source = parent.slug"),
}


class RunFilter(NamedTuple):
    values: Mapping[str, Any]  # by the names of `FILTERS`
    low: str = ""  # of `order`, inclusive
    high: str = _LAST

    def parameters(self, after: str | None = None) -> dict[str, Any]:
        return {**self.values, "low": self.low, "high": min(self.high, after or _LAST)}


NO_FILTER = RunFilter({})


def run_filter(**given: Any) -> RunFilter:
    """From the fields of the API's filter. Its bounds of time are in microseconds, and exclusive."""
    values = {name: FILTERS[name].value(given[name]) for name in FILTERS.keys() & given if given[name] is not None}
    after, before = given.get("observedAfter"), given.get("observedBefore")
    return RunFilter(
        {name: value for name, value in values.items() if value is not None},
        "" if after is None else time_key(after + 1),
        _LAST if before is None else time_key(before),
    )


def time_key(micros: int) -> str:
    """Sorts as the time does. With a position after it, it is a run's `order`."""
    return f"{max(micros + _YEAR_ONE, 0):015x}"
