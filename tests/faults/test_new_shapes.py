"""A flood of operations that the server has never met."""

import asyncio
import time
from itertools import combinations, islice

import httpx
import pytest

from graph_api.errors import ExpectedError
from graph_api.store.read.planning import Planning
from graph_api.turns import MOST_WAITING
from tests.support.serving import code_of, serving

LINKS = ("workload", "implementation", "protocol", "environment", "supersededBy", "repeats")


async def test_new_statements_take_turns_and_known_ones_do_not_wait():
    planning, started, finish = Planning(60), [], asyncio.Event()

    async def run(text, *, slow=True):
        async def send():
            started.append(text)
            if slow:
                await finish.wait()
            return [text]

        return await planning.run(text, send)

    await run("known", slow=False)
    texts = ["first"] * 300 + [f"new {number}" for number in range(MOST_WAITING)]
    flood = asyncio.gather(*map(run, texts))
    await asyncio.sleep(0)
    assert await run("known", slow=False) == ["known"]
    assert started == ["known", "first", "known"]
    with pytest.raises(ExpectedError, match="busy planning"):
        await run("one too many")
    finish.set()
    assert await flood == [[text] for text in texts]


async def test_a_statement_that_waits_too_long_is_refused_and_never_sent():
    planning, finish = Planning(0.01), asyncio.Event()
    first = asyncio.create_task(planning.run("slow", finish.wait))
    await asyncio.sleep(0)
    for text in ("slow", "other"):
        with pytest.raises(ExpectedError, match="busy planning"):
            await planning.run(text, pytest.fail)
    finish.set()
    assert await first and await planning.run("other", finish.wait)


def shapes(count):
    parts = [f"{link} {{ {field} }}" for link in LINKS for field in ("digest", "title")]
    for chosen in islice(combinations(parts, 5), 0, None, 792 // count):
        page = f"nodes {{ rank origins {{ snapshot {{ name }} }} {' '.join(chosen)} }}"
        yield f"{{ runs {{ {page} }} workloads(first: 2) {{ nodes {{ runs {{ {page} }} }} }} }}"


@pytest.mark.long
async def test_known_operations_and_readiness_are_answered_during_a_flood(site, scratch_server):
    known = {"query": "{ runs(first: 3) { nodes { digest rank } } }"}
    with serving(scratch_server[1], deadline_seconds=10, cache_mb=0) as server:
        server.data(known["query"])
        limits = httpx.Limits(max_connections=None)
        async with httpx.AsyncClient(base_url=server.url, timeout=60, trust_env=False, limits=limits) as http:
            flood = asyncio.gather(*(http.post("/graphql", json={"query": text}) for text in islice(shapes(120), 120)))
            waits = []
            while not flood.done():
                started = time.monotonic()
                assert (await http.get("/readyz")).status_code == 200
                assert "errors" not in (await http.post("/graphql", json=known)).json()
                waits.append(time.monotonic() - started)
                await asyncio.sleep(0.05)
            codes = [code_of(each) if "errors" in each.json() else None for each in await flood]
    assert None in codes and set(codes) <= {None, "OVERLOADED"}
    print(f"{codes.count(None)} of 120 answered. Beside them {len(waits)} rounds, the slowest {max(waits):.2f} s")
