import subprocess
import time
from collections import Counter
from contextlib import ExitStack, suppress
from itertools import count, cycle, islice
from random import Random

import httpx
import psutil
import pytest

from graph_api.importers.options import ImportOptions
from graph_api.importers.reading import read_all
from graph_api.importers.synthetic import write_catalogue
from graph_api.ledger.facts import ManifestFact
from graph_api.policy.roles import Role
from graph_api.services.tokens import create_token
from graph_api.store.db.address import builtin_pid
from tests.faults.traffic import acknowledged, all_runs, audited_size, knob, publish, repeating
from tests.support.commands import GRAPH_API, environment, graph_api
from tests.support.records import PARENTS, facts, run
from tests.support.serving import serving
from tests.support.waiting import eventually


def catalogue(path, seed):
    """Writes one, and returns the digests of its runs."""
    with path.open("wb") as file:
        write_catalogue(file, runs=knob("RUNS", 1500), seed=seed)
    manifests = [each.manifest for each in read_all([path], ImportOptions()) if isinstance(each, ManifestFact)]
    return {manifest.digest for manifest in manifests if manifest.kind == "BenchmarkRun"}


class Publisher:
    """Sends two runs at a time, to whichever server is current."""

    def __init__(self, token):
        self.token, self.server = token, None
        self.acknowledged, self.in_doubt = [], []
        self._numbers = count(1000, 2)

    def send(self):
        number = next(self._numbers)
        pair = run(number), run(number + 1)
        with suppress(httpx.TransportError):
            response = publish(self.server, self.token, *pair)
            assert "INTERNAL_ERROR" not in response.text, self.server.log()
            if acknowledged(response):
                return self.acknowledged.append(pair)
        self.in_doubt.append(pair)
        time.sleep(0.2)


def digests(pairs):
    return {manifest.digest for pair in pairs for manifest in pair}


@pytest.mark.long
async def test_kills_under_writes_lose_nothing_acknowledged_and_leave_nothing_half_written(api, tmp_path):
    settings, random, file = api.store.settings, Random(knob("SEED", 1)), tmp_path / "synthetic.jsonl"
    await api.write(*facts(*PARENTS))
    publisher = Publisher(await create_token(api.store, "Synthetic publisher", Role.PUBLISHER))
    kills, cut_short = Counter(), 0

    def finish_import():
        started, result = time.monotonic(), graph_api(settings, "import", file)
        assert result.returncode == 0, result.stdout + result.stderr
        return time.monotonic() - started

    imported, seconds = catalogue(file, 0), finish_import()
    with ExitStack() as servers:
        publisher.server = servers.enter_context(serving(settings, writes_per_minute=0))
        assert acknowledged(publish(publisher.server, publisher.token, *PARENTS))
        for seed, victim in enumerate(islice(cycle(["importer", "server", "Neo4j"]), knob("KILLS", 30)), 1):
            imported |= catalogue(file, seed)
            command, output = [GRAPH_API, "import", file], {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
            with repeating(publisher.send), subprocess.Popen(command, env=environment(settings), **output) as importer:
                pids = {"importer": importer.pid, "server": publisher.server.process.pid}
                process = psutil.Process(pids.get(victim) or builtin_pid(settings))
                time.sleep(random.uniform(0.2, 0.9) * seconds)  # before that, Python is still starting
                process.kill()
                complaint = importer.communicate()[1].decode()
            assert "Traceback" not in complaint, complaint
            kills[victim] += 1
            cut_short += importer.returncode != 0
            if victim == "server":
                publisher.server = servers.enter_context(serving(settings, writes_per_minute=0))
            eventually(lambda: publisher.server.http.get("/readyz").status_code == 200, 180)
            seconds = min(seconds, finish_import()) if importer.returncode else seconds
        # The log only grows and a known fact is not written again, so damage from any kill would still be here.
        size, held = audited_size(settings), all_runs(publisher.server)
        landed = [pair for pair in publisher.in_doubt if digests([pair]) & held]
        assert held == imported | digests(publisher.acknowledged) | digests(landed)
        assert all(acknowledged(publish(publisher.server, publisher.token, *pair)) for pair in publisher.in_doubt)
        assert all_runs(publisher.server) == held | digests(publisher.in_doubt)
    print(
        f"\nKills: {dict(kills)}; {cut_short} imports cut short; {len(imported)} runs imported; "
        f"{len(publisher.acknowledged)} writes acknowledged; {len(publisher.in_doubt)} not, of which {len(landed)} "
        f"had landed whole; {size} log entries audited"
    )
