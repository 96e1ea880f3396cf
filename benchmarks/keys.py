"""What a store holds, as keys for the operations to draw from."""

from collections import defaultdict
from datetime import UTC, datetime
from itertools import pairwise
from random import Random
from typing import Any

from benchmarks.stores import Neo4j
from graph_api.schema.types.common import node_id
from graph_api.store.model import graph

_MOST_KEPT = 50_000  # of each kind, sampled from the whole store
_LARGE_GROUP = 50
PAGE_GPU, GPU_WITHOUT_GIANTS = "B200", "MI355X"

_KINDS = {
    "implementation": graph.IMPLEMENTATION,
    "operation": graph.OPERATION,
    "protocol": graph.PROTOCOL,
    "environment": graph.ENVIRONMENT,
    "project": graph.PROJECT,
    "source": graph.SOURCE,
    "snapshot": graph.SNAPSHOT,
}
_GROUPS = """
MATCH (group:ComparisonGroup)-[:FOR_WORKLOAD]->(workload), (group)-[:FOR_ENVIRONMENT]->()-[:ON_GPU]->(gpu)
WHERE group.key IS NOT NULL AND group.metric IS NOT NULL
RETURN group.key, workload.digest, gpu.model, COUNT { (group)<-[:COMPARED_IN]-() }
"""
_RUNS = """
MATCH (run:Run) WHERE rand() < $share
MATCH (run)-[:ON]->(workload)
OPTIONAL MATCH (run)-[:IN]->()-[:ON_GPU]->(gpu)
RETURN run.digest, run.observedAt, workload.digest, gpu.model
"""
_OPERATION_NAMES = """
MATCH (node:Operation) UNWIND node.called AS name
WITH name, count(*) AS operations WHERE operations = 1 RETURN name LIMIT 5000
"""
_OF_RUNS = """
MATCH (run:Run)-[:OF]->(made), (run)-[:ON]->()-[:INSTANCE_OF]->(operation) WHERE run.digest IN $runs
RETURN made.kernel, made.commit, operation.tags[0], operation.digest
"""
_AXES = """
MATCH (run:Run)-[:ON]->(workload) WHERE run.digest IN $runs AND workload.sizes IS NOT NULL
WITH split(split(workload.sizes, ' ')[1], '=') AS axis
RETURN {name: axis[0], equals: toInteger(axis[1])}
"""
_EXTERNAL_IDS = """
MATCH (run:Run)-[origin:READ_FROM]->() WHERE run.digest IN $runs AND origin.externalId IS NOT NULL
RETURN origin.externalId
"""


def instant(moment: datetime) -> str:
    """Of fixed width, so that the peer can compare it as text."""
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")


def survey(neo4j: Neo4j, giant_workloads: dict[str, str] | None = None) -> dict[str, list[Any]]:
    """`giant_workloads` are digests by name. Their runs and groups are listed under that name, and under no other."""
    giants = {digest: name for name, digest in (giant_workloads or {}).items()}
    keys: dict[str, list[Any]] = defaultdict(list)
    for name, kind in _KINDS.items():
        keys[name] = [key for [key] in neo4j.cypher(f"MATCH (node:{kind.label}) RETURN node.{kind.key}")]
    keys["family"] = [
        family for [family] in neo4j.cypher("MATCH (node:Operation) RETURN DISTINCT node.family") if family
    ]
    keys["gpu"] = [model for [model] in neo4j.cypher("MATCH (node:Gpu) RETURN DISTINCT node.model")]
    _add_groups(neo4j, keys, giants)
    _add_runs(neo4j, keys, giants)
    titles = neo4j.cypher("MATCH (node:Implementation) WHERE node.title IS NOT NULL RETURN node.title LIMIT 5000")
    keys["words"] = [" ".join(title.split()[:2]) for [title] in titles] + keys["family"]
    keys["operationName"] = [name for [name] in neo4j.cypher(_OPERATION_NAMES)]
    names = ("kernel", "commit", "tag", "operationWithRuns")
    for name, values in zip(names, zip(*neo4j.cypher(_OF_RUNS, runs=keys["run"]), strict=True), strict=True):
        keys[name] = sorted(set(values) - {None})
    keys["axis"] = [axis for [axis] in neo4j.cypher(_AXES, runs=keys["run"])]
    keys["operationAndGpu"] = [f"{name} {PAGE_GPU}" for name in keys["operationName"]]
    keys["externalId"] = [
        found for [found] in neo4j.cypher(_EXTERNAL_IDS, runs=keys["run"][:: max(1, len(keys["run"]) // 2000)])
    ]
    random = Random(0)
    keys["position"] = random.sample(range(1, neo4j.log_size()), 2000)
    return {name: random.sample(found, min(len(found), _MOST_KEPT)) for name, found in keys.items()}


def other_forms_of(runs: list[str]) -> dict[str, list[Any]]:
    return {
        "otherRun": runs,
        "runPair": list(pairwise(runs)),
        "runId": [node_id((graph.RUN.label, run)) for run in runs],
        "runPrefix": [run.removeprefix("sha256:")[:12] for run in runs],
    }


def _add_groups(neo4j: Neo4j, keys: dict[str, list[Any]], giants: dict[str, str]) -> None:
    gpus: dict[str, set[str]] = defaultdict(set)
    for group, workload, gpu, size in neo4j.cypher(_GROUPS):
        if workload in giants:
            keys[f"groupOf{giants[workload]}"].append(group)
            continue
        gpus[workload].add(gpu)
        keys["group"].append(group)
        if size >= _LARGE_GROUP:
            keys["largeGroup"].append(group)
    keys["workload"] = list(gpus)
    keys["sharedWorkload"] = [workload for workload, models in gpus.items() if len(models) > 1]


def _add_runs(neo4j: Neo4j, keys: dict[str, list[Any]], giants: dict[str, str]) -> None:
    [[runs]] = neo4j.cypher("MATCH (run:Run) RETURN count(run)")
    times = defaultdict(list)
    for run, observed, workload, gpu in neo4j.cypher(_RUNS, share=_MOST_KEPT / runs):
        keys[f"runOf{giants[workload]}" if workload in giants else "run"].append(run)
        times[gpu].append(instant(datetime.fromisoformat(observed)))
    for name, gpu in (("time", PAGE_GPU), ("timeWithoutGiants", GPU_WITHOUT_GIANTS)):
        hundredth = sorted(times[gpu])[100]
        keys[name] = sorted({time for time in times[gpu] if time > hundredth})  # so that each page of 100 is full
