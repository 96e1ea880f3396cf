import asyncio
import json
import shlex
import signal
import socket
from contextlib import closing
from http.client import HTTPConnection

import httpx
import psutil
import pytest

from graph_api.policy.roles import Role
from graph_api.server.workers import listen
from graph_api.services.tokens import create_token, revoke_tokens
from graph_api.settings import Settings
from graph_api.store.db.address import builtin_pid
from tests.support.commands import graph_api
from tests.support.records import facts, run
from tests.support.serving import code_of, serving
from tests.support.waiting import eventually, has_ended, suspended

COUNT = "{ runs { totalCount } }"
WRITE = "mutation { __typename }"
FEED = {"json": {"query": "subscription { changes { logIndex } }"}, "headers": {"accept": "text/event-stream"}}


def test_a_port_in_use_is_reported_before_neo4j_starts(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = graph_api(None, "serve", "--port", taken.getsockname()[1], data_dir=tmp_path)
    assert (result.returncode, list(tmp_path.iterdir())) == (1, [])
    assert "--port. [PORT_IN_USE]" in result.stderr


def test_every_worker_accepts_connections_with_nagle_off():
    with listen("127.0.0.1", 0) as listener, socket.create_connection(listener.getsockname()):
        accepted, _ = listener.accept()
        with accepted:
            assert accepted.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


def test_an_origin_without_a_scheme_is_refused_at_the_start(tmp_path):
    result = graph_api(None, "serve", "--port", 0, data_dir=tmp_path, allowed_origins="app.example.org")
    assert "GRAPH_API_ALLOWED_ORIGINS: expected entries such as https://" in result.stderr


async def test_private_reads_need_a_token_that_is_still_valid(stocked):
    token = await create_token(stocked.store, "private", Role.CONTRIBUTOR)
    bearer = {"authorization": f"Bearer {token}"}
    with serving(stocked.store.settings, private_reads=True, access_log=True, max_subscriptions=1) as server:
        for path in "/graphql?query={__typename}", "/checkpoint", "/metrics":
            refused = server.http.get(path)
            assert (refused.status_code, refused.json()["extensions"]["logSize"]) == (401, None)
            assert server.http.get(path, headers=bearer).status_code == 200
        assert server.http.put("/graphql").json()["extensions"]["logSize"] is None
        eventually(lambda: server.http.get("/readyz").json() == {"status": "ready"})
        with server.http.stream("POST", "/graphql", json=FEED["json"], headers=FEED["headers"] | bearer) as feed:
            with server.http.stream("POST", "/graphql", json=FEED["json"], headers=FEED["headers"] | bearer) as another:
                assert another.status_code == 503 and b"OVERLOADED" in another.read()
            await revoke_tokens(stocked.store, token)
            await stocked.write(*facts(run(9000)))
            streamed = feed.read().decode()
        assert "UNAUTHENTICATED" in streamed and "logIndex" not in streamed
        assert server.post(COUNT, token=token).status_code == 401
        assert '"status": 200' in server.log() and token not in server.log()


async def test_workers_share_metrics_and_write_limits_and_are_replaced(stocked):
    token, other = [await create_token(stocked.store, name, Role.CONTRIBUTOR) for name in ("busy", "idle")]
    with serving(stocked.store.settings, "--workers", 2, writes_per_minute=3) as server:
        workers = server.workers(2)

        def write_through(worker):
            [other_worker] = set(workers) - {worker}
            with suspended(other_worker), httpx.Client(trust_env=False, timeout=60, verify=False) as http:
                bearer = {"authorization": f"Bearer {token}"}
                return http.post(f"{server.url}/graphql", json={"query": WRITE}, headers=bearer)

        # The first look-up of a token is the slow one, so it comes before the allowance starts to refill.
        assert server.post(WRITE, token=other).status_code == 200
        responses = [write_through(worker) for worker in workers * 2]
        assert [response.status_code for response in responses] == [200, 200, 200, 429]
        assert (code_of(responses[-1]), responses[-1].headers["retry-after"]) == ("RATE_LIMITED", "20")
        assert server.post(WRITE, token=other).status_code == server.post(COUNT, token=token).status_code == 200
        assert server.metric("request_seconds_count") == 7

        for worker in workers:
            worker.kill()
        eventually(lambda: all(map(has_ended, workers)))
        assert (server.metric("request_seconds_count"), server.metric("responses_total", status="429")) == (7, 1)

        workers = psutil.Process(server.process.pid).children()
        server.process.kill()
        eventually(lambda: all(map(has_ended, workers)))


async def test_a_stalled_neo4j_gives_coded_errors_and_sheds_the_rest(stocked):
    java = psutil.Process(builtin_pid(stocked.store.settings))

    async def burst():
        """The refusals of three operations, if the third came before the deadline of the first."""
        async with httpx.AsyncClient(base_url=server.url, timeout=60, trust_env=False, verify=False) as http:
            operations = [http.post("/graphql", json={"query": COUNT}) for _ in range(3)]
            ready, *refusals = await asyncio.gather(http.get("/readyz"), *operations)
        assert (ready.status_code, code_of(ready)) == (503, "DATABASE_UNAVAILABLE")
        return "OVERLOADED" in map(code_of, refusals) and sorted(refusals, key=code_of)

    with serving(stocked.store.settings, max_in_flight=2, deadline_seconds=2) as server:
        eventually(lambda: server.post(COUNT).status_code == 200)
        with suspended(java):
            *waited, shed = await asyncio.to_thread(eventually, lambda: asyncio.run(burst()))
            assert (shed.status_code, code_of(shed), shed.headers["retry-after"]) == (503, "OVERLOADED", "1")
            assert list(map(code_of, waited)) == ["DEADLINE_EXCEEDED"] * 2
            assert server.http.get("/healthz").status_code == 200
        assert server.metric("shed_total") == 1
        eventually(lambda: server.post(COUNT).status_code == 200)


def test_a_shutdown_finishes_requests_and_ends_streams(stocked):
    body = json.dumps({"query": COUNT}).encode()
    with (
        serving(stocked.store.settings, "--workers", 2) as server,
        closing(HTTPConnection(server.url.removeprefix("http://"), timeout=60)) as unfinished,
    ):
        workers = server.workers(2)
        headers = {"content-type": "application/json", "content-length": len(body), "expect": "100-continue"}
        unfinished.request("POST", "/graphql", headers=headers)
        assert unfinished.sock.recv(100).startswith(b"HTTP/1.1 100")  # a worker has begun it, and awaits the body
        with server.http.stream("POST", "/graphql", **FEED) as feed:
            server.process.terminate()
            assert b"complete" not in feed.read()  # so that the client reconnects
        eventually(lambda: any(map(has_ended, workers)))
        unfinished.send(body)
        assert json.load(unfinished.getresponse())["data"]["runs"]["totalCount"] >= 30
        assert (server.process.wait(60), all(map(has_ended, workers)), server.log()) == (0, True, "")


@pytest.mark.long
async def test_service_and_subscriptions_return_after_neo4j_is_killed(stocked):
    with serving(stocked.store.settings) as server, server.http.stream("POST", "/graphql", **FEED) as feed:
        psutil.Process(builtin_pid(stocked.store.settings)).kill()
        down = server.post(COUNT)
        assert (down.status_code, code_of(down), down.headers["retry-after"]) == (503, "DATABASE_UNAVAILABLE", "1")
        assert server.http.get("/readyz").status_code == 503
        await asyncio.to_thread(eventually, lambda: server.http.get("/readyz").status_code == 200, 120)
        size = await stocked.write(*facts(run(9001)))
        line = next(line for line in feed.iter_lines() if line.startswith("data:"))
        assert json.loads(line[5:])["data"] == {"changes": {"logIndex": size - 1}}


@pytest.mark.long
def test_the_demo_answers_its_own_query_and_loads_once(tmp_path):
    given = {"data_dir": tmp_path, "neo4j_heap_mb": 1024, "neo4j_uri": "unused://"}
    with serving(None, "--demo", **given) as first:
        command = next(line for line in first.banner.splitlines() if "curl" in line)
        answer = first.post(json.loads(shlex.split(command)[-1])["query"]).json()
        assert "FrobeniusNorm" in answer["data"]["run"]["title"] and "errors" not in answer
        assert first.data(COUNT) == {"runs": {"totalCount": 198}}
        threads = "{ runs(first: 198) { nodes { title attestations { nodes { descendants { totalCount } } } } } }"
        [attested] = [each for each in first.data(threads)["runs"]["nodes"] if each["attestations"]["nodes"]]
        assert "synthetic" in attested["title"].lower()
        assert attested["attestations"]["nodes"][0]["descendants"]["totalCount"] == 3
        with serving(None, "--demo", **given) as second:
            assert second.post(COUNT).json()["extensions"]["logSize"] == answer["extensions"]["logSize"]
        java = psutil.Process(builtin_pid(Settings(data_dir=tmp_path / "demo")))
        first.process.send_signal(signal.SIGINT)
        assert (first.process.wait(60), has_ended(java), first.log()) == (0, True, "")
    assert [path.name for path in tmp_path.iterdir()] == ["demo"]
