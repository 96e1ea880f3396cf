"""The `import` command against bare Cypher, and it and `audit` against the released version."""

from pathlib import Path

from benchmarks.bare_import import bare_import
from benchmarks.bench import Bench, BenchmarkError, Json, say
from benchmarks.datasets import scratch, synthetic_file
from benchmarks.markdown import number, table, times
from benchmarks.released import Version, versions
from benchmarks.stores import Neo4j, graph_api

TITLE = "Import and audit"
FILES = {"export": "The export", "synthetic": "Synthetic"}
_WARMING_RUNS_A_SECOND = 500


def measure(bench: Bench, earlier: Json) -> Json:
    files = {
        FILES[name]: bench.export if name == "export" else synthetic_file(bench, bench.import_runs)
        for name in bench.files
    }
    warming = synthetic_file(bench, _WARMING_RUNS_A_SECOND * (bench.warmup + 1))
    timed: Json = {name: {} for name in files}
    for side, version in versions(bench).items():
        with scratch(bench.work / "import") as folder, version.neo4j_in(folder / "data") as neo4j:
            say(f"Warming: {side}")
            graph_api(neo4j.folder, "import", warming, program=version.program)
            if side == "ours":
                bare_import(neo4j, warming)
            for name, file in files.items():
                figures = timed[name][side] = _time_commands(version, neo4j, file)
                if side == "ours":  # after the audit, since the bare nodes are in no log
                    runs, seconds = bare_import(neo4j, file)
                    timed[name]["bare"] = {"runs": runs, "import_seconds": seconds}
                say(f"{name}, {side}: {figures}")
    for name, sides in timed.items():
        if len({figures["runs"] for figures in sides.values()}) > 1:
            raise BenchmarkError(f"{name}: expected every side to hold the same runs, found {sides}.")
    return {"sides": timed}


def _time_commands(version: Version, neo4j: Neo4j, file: Path) -> Json:
    def seconds(*arguments: object) -> float:
        return graph_api(neo4j.folder, *arguments, program=version.program)[1]

    # Relationships go first: one protocol can have more than a transaction may hold.
    for pattern in ("()-[part]->()", "(part)"):
        neo4j.cypher(f"MATCH {pattern} CALL (part) {{ DELETE part }} IN TRANSACTIONS OF 5000 ROWS")
    seconds("query", "{ __typename }")  # sets the store up, which no side's time includes
    figures = {"import_seconds": seconds("import", file), "audit_seconds": seconds("audit")}
    [[runs]] = neo4j.cypher("MATCH (run:Run) RETURN count(run)")
    return figures | {"runs": runs}


def report(results: Json) -> list[str]:
    rows = (
        [
            name,
            number(sides["ours"]["runs"]),
            *_rates(sides, "import_seconds", "bare", "released"),
            *_rates(sides, "audit_seconds", "released"),
        ]
        for name, sides in results.get("sides", {}).items()
    )
    return [
        "Runs a second, with their workloads and implementations, into an empty store on a warm JVM. A version's time "
        "is the whole command, from Python's start; for bare Cypher only the writing is counted.",
        table(
            ["File", "Runs", "`import`", "Bare Cypher", "Ratio", "Released", "Ratio", "`audit`", "Released", "Ratio"],
            rows,
        ),
    ]


def _rates(sides: Json, figure: str, *baselines: str) -> list[str]:
    """Ours, then each baseline's with our ratio to it."""
    rates = {side: each["runs"] / each[figure] for side, each in sides.items() if figure in each}
    cells = [number(rates["ours"])]
    for side in baselines:
        cells += [number(rates[side]), times(rates["ours"] / rates[side])] if side in rates else ["", ""]
    return cells
