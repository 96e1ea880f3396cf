"""A filter on runs, and what it asks of a run and of a tally in Cypher."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from graph_api.policy.evidence import VERIFIED
from graph_api.policy.gpu import gpu_named
from graph_api.policy.states import EVIDENCE, STATES
from graph_api.store.db.statements import statement
from graph_api.store.model import graph
from graph_api.store.model.graph import Kind
from graph_api.store.model.records import position_key, time_key, url_key

_LAST = "g"  # sorts after every `order`

ON_GPU = "{0}.gpu = model AND ($gpu = model OR {0}.gpuName = $gpu)"
# As EXISTS, the planner may scan the whole index of origins for each run.
_ORIGIN = "any(origin IN [(node)-[read:READ_FROM]->() | read] WHERE origin.{0} = ${0} AND origin.at < at)"
_TIMELINE = graph.RUN.expression("states")
RUN_CONDITIONS = {
    "gpu": ON_GPU.format("node") + " AND coalesce(node.gpuSince, node.at) < at",
    "family": "node.family = $family AND coalesce(node.familySince, node.at) < at",
    "source": "node.source = $source",
    "status": "node.status = $status",
    "evidence": f"last([state IN {_TIMELINE} WHERE state < at * {STATES}]) % {EVIDENCE + 1} >= $evidence",
    "verified": "node.verified = $verified",
    "project": "EXISTS { MATCH (node)-[:OF]->(part)-[:PART_OF]->(:Project {slug: $project}) WHERE part.heldAt < at }",
    "externalId": _ORIGIN.format("externalId"),
    "urlKey": _ORIGIN.format("urlKey"),
}

_PLACED = "EXISTS {{ MATCH (place:Environment {{digest: tally.environment}}) WHERE place.heldAt < at AND {0} }}"
_TALLY_CONDITIONS = {
    "gpu": _PLACED.format(ON_GPU.format("place")),
    "family": "tally.family = $family",
    "source": "tally.source = $source",
    "status": "tally.status = $status",
    "evidence": "tally.evidence >= $evidence",
    "verified": f"tally.evidence >= {VERIFIED}",
}
_TALLY_UNDER_PARENT = {
    None: "tally.id IS NOT NULL",
    graph.PROTOCOL: "tally.protocol = parent.digest",
    graph.ENVIRONMENT: "tally.environment = parent.digest",
    graph.SOURCE: "tally.source = parent.slug",
    graph.GPU: _PLACED.format("place.gpuName = parent.key"),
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
    def names(self) -> frozenset[str]:
        """Of its conditions other than time, which alone decide the statement."""
        return frozenset(self.conditions())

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

    def bounds(self, after: str | None = None) -> dict[str, str]:
        high = _LAST if self.observed_before is None else time_key(self.observed_before)
        return {
            "low": "" if self.observed_after is None else time_key(self.observed_after + 1),
            "high": min(high, after or _LAST),
        }

    def for_counting(self, size: int) -> dict[str, Any]:
        return self.conditions() | self.bounds() | {"position": position_key(size)}


NO_FILTER = RunFilter()


@lru_cache(maxsize=256)
def _gpu_key(text: str) -> str:
    """A bare model stays one; a name with a vendor or a variant is spelled as we spell it."""
    gpu, tidy = gpu_named(text), " ".join(text.split()).casefold()
    return (
        gpu.model.casefold() if tidy.replace(" ", "") == gpu.model.casefold().replace(" ", "") else gpu.name.casefold()
    )


def gpu_model(names: frozenset[str]) -> str:
    return statement("lists/gpu_model") + "\n" if "gpu" in names else ""


def matching_tallies(parent: Kind | None, names: Collection[str]) -> str:
    conditions = [_TALLY_UNDER_PARENT[parent], *(_TALLY_CONDITIONS[name] for name in sorted(names))]
    return statement("lists/tallies", conditions=" AND ".join(conditions))


def are_tallied(parent: Kind | None, names: frozenset[str]) -> bool:
    return parent in _TALLY_UNDER_PARENT and names <= _TALLY_CONDITIONS.keys()
