"""Copies a store of ours into the peer's Neo4j, with everything that it would have to compute already stored."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from benchmarks.bench import Json
from benchmarks.keys import instant
from benchmarks.operations import Keys, operations
from benchmarks.stores import Neo4j

# By the field that leads to a node: its label, its key and the relationship.
_NODES = {
    "run": ("Run", "digest", None),
    "implementation": ("Implementation", "digest", "OF"),
    "project": ("Project", "slug", "PART_OF"),
    "workload": ("Workload", "digest", "ON"),
    "operation": ("Operation", "digest", "INSTANCE_OF"),
    "protocol": ("Protocol", "digest", "UNDER"),
    "environment": ("Environment", "digest", "IN"),
    "gpu": ("Gpu", "name", "ON_GPU"),
    "source": ("Source", "slug", "REPORTED_BY"),
    "parent": ("Attestation", "digest", "RESPONDS_TO"),
}
_RUN_INDEXES = ("run.groupKey, run.place", "run.workloadDigest", "run.gpuModel, run.sortKey")


def copy_to_peer(ours: Neo4j, theirs: Neo4j, keys: Keys) -> None:
    graph = _Graph()
    for run in _runs(ours, keys):
        graph.add("run", run)
    chain = operations("questions")["chain"].text
    for end in keys["chainEnd"]:
        graph.add("parent", _last_link(ours.ask(chain, chainEnd=end)["attestation"]["chain"]))

    for label, key, _ in _NODES.values():
        theirs.cypher(f"CREATE CONSTRAINT FOR (node:{label}) REQUIRE node.{key} IS UNIQUE")
    for properties in _RUN_INDEXES:
        theirs.cypher(f"CREATE INDEX FOR (run:Run) ON ({properties})")
    theirs.cypher("CALL db.awaitIndexes()")
    for field, nodes in graph.nodes.items():
        theirs.cypher(f"UNWIND $rows AS row CREATE (node:{_NODES[field][0]}) SET node = row", rows=[*nodes.values()])
    for (start, end), pairs in graph.edges.items():
        (label, key, _), (end_label, end_key, relationship) = _NODES[start], _NODES[end]
        theirs.cypher(
            f"UNWIND $rows AS row MATCH (a:{label} {{{key}: row[0]}}) MATCH (b:{end_label} {{{end_key}: row[1]}}) "
            f"CREATE (a)-[:{relationship}]->(b)",
            rows=[*pairs.items()],
        )
    theirs.cypher("CALL db.prepareForReplanning()")


class _Graph:
    def __init__(self) -> None:
        self.nodes: dict[str, dict[str, Json]] = defaultdict(dict)
        self.edges: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)

    def add(self, field: str, record: Json) -> str:
        key: str = record[_NODES[field][1]]
        self.nodes[field][key] = {name: value for name, value in record.items() if name not in _NODES}
        for name, value in record.items():
            if name in _NODES and value:
                self.edges[field, name][key] = self.add(name, value)
        return key


def _runs(ours: Neo4j, keys: Keys) -> Iterator[Json]:
    asked = operations("setup")
    places = {
        run["digest"]: place
        for group in keys["largeGroup"]
        for place, run in enumerate(_all(ours, asked["places"].text, "comparisonGroup", "ranking", group=group), 1)
    }
    for run in _all(ours, asked["allRuns"].text, "runs"):
        stored = {
            "value": (run.pop("primary") or {}).get("value"),
            "groupKey": run.pop("comparisonGroup")["key"],
            "place": places.get(run["digest"]),
            "workloadDigest": run["workload"]["digest"],
            "gpuModel": (run["environment"]["gpu"] or {}).get("model"),
            "sortKey": f"{instant(datetime.fromisoformat(run['observedAt']))}{run.pop('logIndex'):012}",
        }
        yield run | stored


def _last_link(chain: list[Json]) -> Json:
    link: Json = {}
    for depth, each in enumerate(chain):
        author = each.pop("author")
        link = each | {"authorName": author["name"], "depth": depth, "parent": link}
    return link


def _all(ours: Neo4j, query: str, *path: str, **variables: Any) -> Iterator[Json]:
    after = None
    while True:
        page = ours.ask(query, after=after, **variables)
        for name in path:
            page = page[name]
        yield from page["nodes"]
        if not page["pageInfo"]["hasNextPage"]:
            return
        after = page["pageInfo"]["endCursor"]
