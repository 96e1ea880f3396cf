"""Twenty operations as a frontend would write them, with caches off."""

from benchmarks.bench import Bench, Json
from benchmarks.datasets import export_store
from benchmarks.markdown import number, table
from benchmarks.operations import Operation, operations
from benchmarks.stores import Neo4j, neo4j_in
from benchmarks.timing import Timer, median_of, slowness

TITLE = "Frontend operations"
_SMALL, _LARGE = 5, 50
_DRAWS_COUNTED = 5


def measure(bench: Bench, earlier: Json) -> Json:
    export, asked, random = export_store(bench), operations("frontend"), bench.random("frontend")
    timed = {}
    with neo4j_in(export.data) as neo4j, neo4j.serve(caches=False) as server:
        timer, keys = Timer(bench, server, random), {**export.keys, "first": [_LARGE]}
        timer.warm_up(asked, keys)
        for name, operation in asked.items():
            timed[name] = timer.time(operation, keys)
            if "error" not in timed[name]:
                draws = [operation.draw(export.keys, random) for _ in range(_DRAWS_COUNTED)]
                timed[name]["round_trips"] = [_round_trips(neo4j, operation, draws, size) for size in (_SMALL, _LARGE)]
    return {"operations": timed}


def _round_trips(neo4j: Neo4j, operation: Operation, draws: list[Json], first: int) -> int:
    """The most that any of the draws needs."""
    database, counts = neo4j.store.database, []
    for variables in draws:
        before = database.round_trips
        neo4j.ask(operation.text, **variables, first=first)
        counts.append(database.round_trips - before)
    return max(counts)


def report(results: Json) -> list[str]:
    head = ["Operation", "Median, ms", "Slowest, ms", f"Round trips, page of {_SMALL}", f"Page of {_LARGE}"]
    rows = (
        [name, median_of(figures), number(figures.get("worst_ms")), *figures.get("round_trips", ["", ""])]
        for name, figures in sorted(results["operations"].items(), key=lambda each: -slowness(each[1]))
    )
    return [f"On the export, with caches off, one connection and pages of {_LARGE}:", table(head, rows)]
