"""Synthetic runs that join groups which a store holds already."""

import asyncio
import time
from collections.abc import Callable, Iterable
from copy import deepcopy
from pathlib import Path
from random import Random
from tempfile import NamedTemporaryFile

import orjson

from benchmarks.bench import BenchmarkError, Json
from benchmarks.operations import operations
from benchmarks.stores import Neo4j
from graph_api.importers.reading import ImportOptions, read_all
from graph_api.services.importing import import_outcomes

WRITES_A_SECOND = 10
_MOST_IN_FLIGHT = 4


class NewRuns:
    def __init__(self, neo4j: Neo4j, groups: Iterable[str], random: Random) -> None:
        self._neo4j = neo4j
        self._random = random
        query = operations("setup")["template"].text
        leaders = (neo4j.ask(query, group=group)["comparisonGroup"]["leader"] for group in groups)
        self._leaders = [leader for leader in leaders if leader]

    def document(self) -> str:
        """A run record like a leader's, with a value that puts it anywhere in the ranking."""
        leader = self._random.choice(self._leaders)
        run, factor = deepcopy(leader["manifest"]), 0.98 + self._random.lognormvariate(-0.7, 1)
        spec, name = run["spec"], f"synthetic-{time.time_ns()}"
        run["metadata"] = {"name": name, "title": "A benchmark's write (synthetic)"}
        if native := spec.get("sourceNative"):
            spec["sourceNative"] = {"source": native["source"], "externalId": name}
        for measurement in spec.get("measurements", ()):
            measurement["value"] *= factor
        if timing := spec.get("timing"):
            statistic = timing["primaryStatistic"]
            timing["latencyNs"] = {statistic: round(timing["latencyNs"][statistic] * factor)}
        parents = {part: leader[part]["manifest"] for part in ("protocol", "environment")}
        return orjson.dumps({"run": run, **parents}).decode()

    def add(self) -> float:
        """Imports one, as the `import` command would. Returns the seconds until every reader saw it."""
        return self._neo4j.run(self._add())

    def keep_adding(self, going: Callable[[], bool]) -> Json:
        return self._neo4j.run(self._keep_adding(going))

    async def _add(self) -> float:
        with NamedTemporaryFile(suffix=".json") as file:
            file.write(self.document().encode())
            file.flush()
            start = time.perf_counter()
            report = await import_outcomes(self._neo4j.store, read_all([Path(file.name)], ImportOptions()))
        if report.new["Run"] != 1:
            raise BenchmarkError(f"Expected to add one run, found {report}.")
        return time.perf_counter() - start

    async def _keep_adding(self, going: Callable[[], bool]) -> Json:
        """Writes start by the clock, so that one slow write does not hold back the next."""
        start, writes = time.perf_counter(), []
        while going():
            if sum(not write.done() for write in writes) < _MOST_IN_FLIGHT:
                writes.append(asyncio.create_task(self._add()))
            await asyncio.sleep(max(0.005, start + len(writes) / WRITES_A_SECOND - time.perf_counter()))
        rate = sum(write.done() for write in writes) / (time.perf_counter() - start)
        await asyncio.gather(*writes)
        return {"writes_per_second": rate}
