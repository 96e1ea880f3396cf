"""A kernel engineer's questions, each against `page` on the same store."""

from benchmarks.bench import Bench, Json, say
from benchmarks.datasets import STORES, Dataset, export_store, large_store
from benchmarks.markdown import table, times
from benchmarks.operations import operations
from benchmarks.stores import neo4j_in
from benchmarks.timing import Timer, median_of

TITLE = "A kernel engineer's questions"


def measure(bench: Bench, earlier: Json) -> Json:
    stores = earlier.get("stores", {})
    for name in bench.stores:
        say(f"Timing: {STORES[name]}")
        stores[name] = _time_store(bench, export_store(bench) if name == "export" else large_store(bench))
    return {"stores": stores}


def _time_store(bench: Bench, dataset: Dataset) -> Json:
    """Leaves out a question that the store has no key for: synthetic operations have no tags."""
    keys = dataset.keys
    asked = {"page": operations("questions")["page"]} | operations("kernels")
    asked = {name: each for name, each in asked.items() if all(map(keys.get, each.variables))}
    with neo4j_in(dataset.data) as neo4j, neo4j.serve(caches=False) as server:
        timer = Timer(bench, server, bench.random("kernels"))
        timer.warm_up(asked, keys)
        return {name: timer.time(each, keys) for name, each in asked.items()}


def report(results: Json) -> list[str]:
    stores = {STORES[name]: results["stores"][name] for name in STORES if name in results["stores"]}
    names = dict.fromkeys(name for timed in stores.values() for name in timed)
    return [
        "Medians in ms and against `page`, with caches off and one connection.",
        table(
            ["Question", *stores], ([f"`{name}`", *(_cell(each, name) for each in stores.values())] for name in names)
        ),
    ]


def _cell(timed: Json, name: str) -> str:
    if name not in timed:
        return ""
    own, page = timed[name].get("median_ms"), timed["page"].get("median_ms")
    return median_of(timed[name]) + (f" ({times(own / page)})" if own and page else "")
