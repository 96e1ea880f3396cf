import time
from collections import Counter
from functools import partial
from itertools import count
from random import Random

import httpx
import psutil
import pytest

from graph_api.policy.roles import Role
from graph_api.services.tokens import create_token
from graph_api.store.db.address import builtin_pid
from tests.faults.traffic import STANDINGS, audited_size, knob, repeating
from tests.support import records
from tests.support.people import mutation
from tests.support.serving import serving

CONNECTIONS = 64
RUN = "query ($ref: String!) { run(ref: $ref) { rank attestations { totalCount } comparisonGroup { leader { id } } } }"
PAGE = "query ($first: Int!) { runs(first: $first) { totalCount nodes { title rank environment { gpu { name } } } } }"


@pytest.mark.long
async def test_mixed_load_gives_no_server_error_and_memory_levels_off(api):
    seconds, settings = knob("SECONDS", 600), api.store.settings
    runs = [records.run(1000 + number, on=records.workload(1 + number % 50)) for number in range(1000)]
    size = await api.write(*records.facts(*records.PARENTS, *map(records.workload, range(1, 51)), *runs))
    token = await create_token(api.store, "Synthetic", Role.MAINTAINER)
    numbers = count(10_000)

    def requests(random):
        """Each with its weight, text, variables and position."""
        ref, number = random.choice(runs).digest, next(numbers)
        new_run = partial(records.run, number, on=records.workload(1 + number % 50))
        return [
            (45, RUN, lambda: {"ref": ref}, {}),
            (15, RUN, lambda: {"ref": ref}, {"asOf": size}),
            (20, PAGE, lambda: {"first": random.choice([5, 20, 50])}, {}),
            (17, STANDINGS, dict, {}),
            (2, mutation("attest"), lambda: {"input": {"subject": ref, "kind": "REPRODUCED", "text": str(number)}}, {}),
            (1, mutation("publish"), lambda: {"input": {"document": new_run().text}}, {}),
        ]

    def send(http, request):
        _, query, variables, position = request
        response = http.post("/graphql", json={"query": query, "variables": variables()}, params=position)
        assert response.status_code == 200 and "errors" not in response.json(), response.text
        return "writes" if query.startswith("mutation") else "reads"

    def send_any(http, random, sent):
        choices = requests(random)
        sent[send(http, *random.choices(choices, [weight for weight, *_ in choices]))] += 1

    # A small cache fills early, so that any later growth is a leak.
    with serving(settings, cache_mb=4, writes_per_minute=0, deadline_seconds=knob("DEADLINE", 10)) as server:
        bearer = {"authorization": f"Bearer {token}"}
        clients = [
            httpx.Client(base_url=server.url, headers=bearer, timeout=120, trust_env=False, verify=False)
            for _ in range(CONNECTIONS)
        ]
        for request in requests(Random(0)):
            send(clients[0], request)
        sent, python, java = [Counter() for _ in clients], [], []
        with repeating(*(partial(send_any, http, Random(seed), sent[seed]) for seed, http in enumerate(clients))):
            for _ in range(10):
                time.sleep(seconds / 10)
                python.append(psutil.Process(server.process.pid).memory_info().rss >> 20)
                java.append(psutil.Process(builtin_pid(settings)).memory_info().rss >> 20)
        for http in clients:
            http.close()
        assert server.log() == ""
    print(f"\n{dict(sum(sent, Counter()))} in {seconds} s; MB at each tenth: server {python}, Neo4j {java}")
    assert python[-1] < python[4] * 1.15
    assert audited_size(settings) > size
