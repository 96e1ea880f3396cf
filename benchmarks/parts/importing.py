"""The `import` command against bare Cypher, and `audit`."""

from pathlib import Path

from benchmarks.bare_import import bare_import
from benchmarks.bench import Bench, BenchmarkError, Json, say
from benchmarks.datasets import scratch, synthetic_file
from benchmarks.markdown import number, table, times
from benchmarks.stores import Neo4j, graph_api, neo4j_in

TITLE = "Import and audit"
_WARMING_RUNS_A_SECOND = 500


def measure(bench: Bench, earlier: Json) -> Json:
    files = {"The export": bench.export, "Synthetic": synthetic_file(bench, bench.import_runs)}
    warming = synthetic_file(bench, _WARMING_RUNS_A_SECOND * (bench.warmup + 1))
    timed = {}
    with scratch(bench.work / "import") as folder, neo4j_in(folder / "data") as neo4j:
        say("Warming both")
        graph_api(neo4j.folder, "import", warming)
        bare_import(neo4j, warming)
        for name, file in files.items():
            neo4j.cypher("MATCH (node) CALL (node) { DETACH DELETE node } IN TRANSACTIONS OF 5000 ROWS")
            graph_api(neo4j.folder, "query", "{ __typename }")  # sets the store up, which neither side's time includes
            timed[name] = _time_both(neo4j, file)
            say(f"{name}: {timed[name]}")
    return {"files": timed}


def _time_both(neo4j: Neo4j, file: Path) -> Json:
    _, ours = graph_api(neo4j.folder, "import", file)
    _, audit = graph_api(neo4j.folder, "audit")  # before the bare nodes arrive, which are in no log
    [[runs]] = neo4j.cypher("MATCH (run:Run) RETURN count(run)")
    written, bare = bare_import(neo4j, file)
    if written != runs:
        raise BenchmarkError(f"Expected bare Cypher to write our {runs:,} runs, found {written:,}.")
    return {"runs": runs, "ours_seconds": ours, "bare_seconds": bare, "audit_seconds": audit}


def report(results: Json) -> list[str]:
    rows = (
        [
            name,
            number(each["runs"]),
            number(each["runs"] / each["ours_seconds"]),
            number(each["runs"] / each["bare_seconds"]),
            times(each["bare_seconds"] / each["ours_seconds"]),
            number(each["runs"] / each["audit_seconds"]),
        ]
        for name, each in results["files"].items()
    )
    return [
        "Runs a second, with their workloads and implementations, into an empty store on one warm JVM. Ours is the "
        "whole command, from Python's start; for bare Cypher only the writing is counted.",
        table(["File", "Runs", "`import`", "Bare Cypher", "Ratio", "`audit`"], rows),
    ]
