"""What a newcomer waits for, against the released version: a first import, and each page's first load."""

import time
from contextlib import closing
from pathlib import Path

import orjson

from benchmarks.bench import Bench, BenchmarkError, Json, say
from benchmarks.datasets import scratch, size_mb, synthetic_file
from benchmarks.markdown import number, table, times
from benchmarks.operations import explorer_pages
from benchmarks.released import Version, versions
from benchmarks.servers import Server, request_body
from benchmarks.stores import graph_api, serve
from graph_api.server.warming import RUN_FIELDS, variables_of_pages

TITLE = "A new data folder"
_SETTLING_SECONDS = 10
_PATIENT = {"GRAPH_API_DEADLINE_SECONDS": "120"}  # so that a slow page is a figure, not a failure
_SOME_RUNS = f"{{ runs(first: 500) {{ nodes {{ {RUN_FIELDS} }} }} }}"


def measure(bench: Bench, earlier: Json) -> Json:
    file = bench.export if "export" in bench.files else synthetic_file(bench, bench.import_runs)
    sides, run = {}, None
    for side, version in versions(bench).items():
        with scratch(bench.work / "start") as folder:
            data = folder / "data"
            graph_api(folder / "other", "query", "{ __typename }", program=version.program)  # downloads, if need be
            _, seconds = graph_api(data, "import", file, program=version.program)
            sides[side] = {
                "First import, s": seconds,
                "Store on disk, MB": size_mb(data),
                "With Neo4j's transaction log, MB": size_mb(data) + size_mb(data, "transactions"),
            }
            say(f"{side}: {sides[side]}")
            if run is None:  # any but the newest, which the server itself asks about
                found, _ = graph_api(data, "query", _SOME_RUNS, program=version.program)
                run = bench.random("start").choice(orjson.loads(found)["data"]["runs"]["nodes"][1:])
            sides[side] |= _first_loads(version, data, run)
    shared = [
        name for name in sides["ours"] if name.startswith("Page") and all(name in each for each in sides.values())
    ]
    for figures in sides.values():
        figures["The pages that every version has, ms"] = sum(figures[name] for name in shared)
    return {"file": file.name, "sides": sides}


def _first_loads(version: Version, data: Path, run: Json) -> Json:
    """One after another on one start, so a page gains from what those before it have warmed."""
    pages, variables, timed = explorer_pages(version.source), variables_of_pages(run), {}
    with serve(data, _PATIENT, program=version.program) as server:
        _await_readiness(server)
        time.sleep(_SETTLING_SECONDS)
        with closing(server.connect()) as connection:
            for name in sorted(pages, key=lambda name: (name != "Home", name)):
                found, seconds = connection.ask(request_body(pages[name].text, variables.get(name.lower(), {})))
                if not any(found.values()) and name != "Account":  # an anonymous visitor has none
                    raise BenchmarkError(f"The page {name} found nothing.")
                timed[f"Page `{name.lower()}`, ms"] = seconds * 1000
    return timed


def _await_readiness(server: Server) -> None:
    while True:
        with closing(server.connect()) as connection:
            connection.request("GET", "/readyz")
            if connection.getresponse().status == 200:
                return
        time.sleep(0.05)


def report(results: Json) -> list[str]:
    ours, released = results["sides"]["ours"], results["sides"].get("released", {})
    rows = (
        [name, number(figure), number(released.get(name)), times(figure / released[name] if name in released else None)]
        for name, figure in ours.items()
    )
    return [
        f"`{results['file']}` goes into a new folder, with Neo4j downloaded and not running. Then the server starts, "
        f"and {_SETTLING_SECONDS} s after `/readyz` each page's operation is sent once. Lower is better.",
        table(["", "Ours", "Released", "Ratio"], rows),
    ]
