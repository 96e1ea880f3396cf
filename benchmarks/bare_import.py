"""The least that Neo4j can do to hold a catalogue: no checks, no log, no ranks, no copy of the file."""

import io
import time
from collections import defaultdict
from compression import zstd
from pathlib import Path

import orjson

from benchmarks.bench import Json
from benchmarks.stores import Neo4j
from graph_api.policy.measurement import primary_measurement

_BATCH = 2000

# The labels are apart from ours, so that both imports run on one JVM.
_KEYED = ("Project", "Operation", "Workload", "Implementation", "Protocol", "Environment", "Source", "Group", "Run")
_RUN_INDEXES = ("run.observedAt", "run.gpu, run.observedAt", "run.group, run.value")

# In the order of writing. Each row is {node: properties, …: keys of its neighbours}.
_STATEMENTS = {
    "sources": "CREATE (node:BareSource) SET node = row.node",
    "protocols": "CREATE (node:BareProtocol) SET node = row.node",
    "environments": "CREATE (node:BareEnvironment) SET node = row.node",
    "groups": "CREATE (node:BareGroup) SET node = row.node",
    "projects": "CREATE (node:BareProject) SET node = row.node",
    "operations": "CREATE (node:BareOperation) SET node = row.node",
    "workloads": """
        MATCH (operation:BareOperation {key: row.operation})
        CREATE (node:BareWorkload)-[:INSTANCE_OF]->(operation) SET node = row.node""",
    "implementations": """
        MATCH (project:BareProject {key: row.project}) MATCH (operation:BareOperation {key: row.operation})
        CREATE (project)<-[:PART_OF]-(node:BareImplementation)-[:IMPLEMENTS]->(operation) SET node = row.node""",
    "benchmark_runs": """
        MATCH (implementation:BareImplementation {key: row.implementation})
        MATCH (workload:BareWorkload {key: row.workload})
        MATCH (protocol:BareProtocol {key: row.protocol})
        MATCH (environment:BareEnvironment {key: row.environment})
        MATCH (group:BareGroup {key: row.node.group})
        MATCH (source:BareSource {key: row.source})
        CREATE (node:BareRun) SET node = row.node
        CREATE (node)-[:OF]->(implementation), (node)-[:ON]->(workload), (node)-[:UNDER]->(protocol),
          (node)-[:IN]->(environment), (node)-[:COMPARED_IN]->(group), (node)-[:REPORTED_BY]->(source)""",
}


def bare_import(neo4j: Neo4j, file: Path) -> tuple[int, float]:
    """The runs written and the seconds spent writing. Reading the file is not counted."""
    for label in _KEYED:
        neo4j.cypher(f"CREATE CONSTRAINT IF NOT EXISTS FOR (node:Bare{label}) REQUIRE node.key IS UNIQUE")
    for properties in _RUN_INDEXES:
        neo4j.cypher(f"CREATE INDEX IF NOT EXISTS FOR (run:BareRun) ON ({properties})")
    neo4j.cypher("CALL db.awaitIndexes()")
    tables = _tables(file)
    start = time.perf_counter()
    for table, statement in _STATEMENTS.items():
        rows = list(tables[table].values())
        for offset in range(0, len(rows), _BATCH):
            neo4j.cypher(f"UNWIND $rows AS row {statement}", rows=rows[offset : offset + _BATCH])
    seconds = time.perf_counter() - start
    [[runs]] = neo4j.cypher("MATCH (run:BareRun) RETURN count(run)")
    return runs, seconds


def _tables(file: Path) -> dict[str, dict[str, Json]]:
    tables: dict[str, dict[str, Json]] = defaultdict(dict)

    def add(table: str, key: str, manifest: Json | None, properties: Json | None = None, **neighbours: str) -> None:
        node = {"key": key, "manifest": manifest and orjson.dumps(manifest).decode(), **(properties or {})}
        tables[table][key] = {"node": node, **neighbours}

    with zstd.open(file, "rb") as unpacked:
        for line in map(orjson.loads, io.BufferedReader(unpacked)):
            table, row = line["table"], line["row"]
            manifest = row.get("manifest")
            if table in ("sources", "projects"):
                add(table, row["id"], manifest)
            elif table == "operations":
                add(table, row["semanticDigest"], manifest)
            elif table == "workloads":
                add(table, row["workloadDigest"], manifest, operation=manifest["spec"]["operationSpecDigest"])
            elif table == "implementations":
                operation = manifest["spec"]["operation"]["specDigest"]
                add(table, row["implementationDigest"], manifest, project=row["projectId"], operation=operation)
            elif table == "benchmark_runs":
                spec = manifest["run"]["spec"]
                parents = {
                    name: spec[f"{name}Digest"] for name in ("implementation", "workload", "protocol", "environment")
                }
                primary = primary_measurement(spec)
                properties = {
                    "observedAt": spec["observedAt"],
                    "gpu": manifest["environment"]["spec"]["hardware"]["product"],
                    "group": row["comparisonKey"],
                    "value": primary and float(primary.value),
                }
                add(table, row["runDigest"], manifest["run"], properties, source=row["sourceId"], **parents)
                add("protocols", parents["protocol"], manifest["protocol"])
                add("environments", parents["environment"], manifest["environment"])
                add("groups", row["comparisonKey"], None)
    return tables
