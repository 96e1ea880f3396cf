"""Runs the `import` command on a large file, and watches its pace, its memory and the reads beside it."""

import subprocess
import time
from contextlib import closing
from itertools import pairwise
from pathlib import Path
from statistics import median

from benchmarks.bench import BenchmarkError, Json, say
from benchmarks.operations import operations
from benchmarks.servers import AnswerError, request_body, resident_mb
from benchmarks.stores import GRAPH_API, Neo4j, environment_for

_PAUSE_SECONDS = 0.2
_STRETCHES = 10


def watched_import(neo4j: Neo4j, file: Path, runs: int) -> Json:
    read = request_body(operations("questions")["page"].text, {"time": "2100-01-01T00:00:00Z"})
    log = neo4j.folder.with_name("import.log")
    marks: list[tuple[float, int]] = []  # seconds and runs held, at the first run and after each stretch
    latencies, failed, peak_mb = [], 0, 0.0
    with neo4j.serve(caches=False) as server, closing(server.connect()) as connection, log.open("wb") as output:
        start = time.perf_counter()
        command = [GRAPH_API, "import", str(file)]
        with subprocess.Popen(command, env=environment_for(neo4j.folder), stdout=output, stderr=output) as importer:
            going = True
            while going:
                time.sleep(_PAUSE_SECONDS)
                going = importer.poll() is None
                peak_mb = max(peak_mb, resident_mb(importer.pid) if going else 0)
                [[held]] = neo4j.cypher("MATCH (run:Run) RETURN count(run)")
                seconds = time.perf_counter() - start
                if held and (not marks or held * _STRETCHES // runs > marks[-1][1] * _STRETCHES // runs):
                    marks.append((seconds, held))
                    say(f"{held:,} runs held, {peak_mb:.0f} MB at most")
                try:
                    latencies.append(connection.ask(read)[1] * 1000)
                except AnswerError:
                    failed += 1
    if importer.returncode or held != runs:
        raise BenchmarkError(f"Expected {runs:,} runs after the import, found {held:,}:\n{log.read_text()[-2000:]}")
    return {
        "runs": runs,
        "seconds": seconds,
        "seconds_to_first_run": marks[0][0],
        "stretches": [[now, (now - before) / (end - begin)] for (begin, before), (end, now) in pairwise(marks)],
        "python_mb": peak_mb,
        "neo4j_mb": neo4j.resident_mb(),
        "reads": {
            "answered": len(latencies),
            "failed": failed,
            "median_ms": median(latencies),
            "worst_ms": max(latencies),
        },
    }
