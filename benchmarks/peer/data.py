"""Copies a store of ours into the peer's Neo4j, with everything that it would have to compute already stored."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from benchmarks.bench import Json, say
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
_BATCH = 10_000
_RUN_INDEXES = ("run.groupKey, run.place", "run.workloadDigest", "run.gpuModel, run.sortKey")


def copy_to_peer(ours: Neo4j, theirs: Neo4j, keys: Keys) -> None:
    for label, key, _ in _NODES.values():
        theirs.cypher(f"CREATE CONSTRAINT FOR (node:{label}) REQUIRE node.{key} IS UNIQUE")
    graph = _Graph(theirs)
    for count, run in enumerate(_runs(ours, keys), 1):
        graph.add("run", run)
        if count % _BATCH == 0:
            graph.write()
        if count % 100_000 == 0:
            say(f"{count:,} runs copied")
    chain = operations("questions")["chain"].text
    for end in keys["chainEnd"]:
        graph.add("parent", _last_link(ours.ask(chain, chainEnd=end)["attestation"]["chain"]))
    graph.write()

    for properties in _RUN_INDEXES:
        theirs.cypher(f"CREATE INDEX FOR (run:Run) ON ({properties})")
    theirs.cypher("CALL db.awaitIndexes(3600)")
    theirs.cypher("CALL db.prepareForReplanning()")


class _Graph:
    def __init__(self, neo4j: Neo4j) -> None:
        self._neo4j = neo4j
        self._seen: dict[str, set[str]] = defaultdict(set)
        self._nodes: dict[str, list[Json]] = defaultdict(list)
        self._edges: dict[tuple[str, str], list[list[str]]] = defaultdict(list)

    def add(self, field: str, record: Json) -> str:
        key: str = record[_NODES[field][1]]
        if key not in self._seen[field]:
            self._seen[field].add(key)
            self._nodes[field].append({name: value for name, value in record.items() if name not in _NODES})
            for name, value in record.items():
                if name in _NODES and value:
                    self._edges[field, name].append([key, self.add(name, value)])
        return key

    def write(self) -> None:
        """What was added since the last time."""
        for field, rows in self._nodes.items():
            self._neo4j.cypher(f"UNWIND $rows AS row CREATE (node:{_NODES[field][0]}) SET node = row", rows=rows)
        for (start, end), rows in self._edges.items():
            (label, key, _), (end_label, end_key, relationship) = _NODES[start], _NODES[end]
            self._neo4j.cypher(
                f"UNWIND $rows AS row MATCH (a:{label} {{{key}: row[0]}}) "
                f"MATCH (b:{end_label} {{{end_key}: row[1]}}) CREATE (a)-[:{relationship}]->(b)",
                rows=rows,
            )
        self._nodes.clear()
        self._edges.clear()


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
