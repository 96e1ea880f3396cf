import asyncio
import json
import shlex
import signal
import socket
from concurrent.futures import ThreadPoolExecutor

import httpx
import psutil
import pytest

from graph_api.policy.roles import Role
from graph_api.server.workers import listen
from graph_api.settings import Settings
from graph_api.store.address import builtin_pid
from graph_api.store.tokens import create_token, revoke_tokens
from tests.support.commands import graph_api
from tests.support.records import facts, run
from tests.support.serving import code_of, eventually, serving

COUNT = "{ runs { totalCount } }"
WRITE = "mutation { __typename }"
FEED = {"json": {"query": "subscription { changes { logIndex } }"}, "headers": {"accept": "text/event-stream"}}


def ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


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
    with serving(stocked.store.settings, private_reads=True, access_log=True) as server:
        for path in "/graphql?query={__typename}", "/checkpoint", "/metrics":
            refused = server.http.get(path)
            assert (refused.status_code, refused.json()["extensions"]["logSize"]) == (401, None)
            assert server.http.get(path, headers=bearer).status_code == 200
        assert server.http.put("/graphql").json()["extensions"]["logSize"] is None
        assert server.http.get("/readyz").json() == {"status": "ready"}
        with server.http.stream("POST", "/graphql", json=FEED["json"], headers=FEED["headers"] | bearer) as feed:
            await revoke_tokens(stocked.store, token)
            await stocked.write(*facts(run(9000)))
            streamed = feed.read().decode()
        assert "UNAUTHENTICATED" in streamed and "logIndex" not in streamed
        assert server.post(COUNT, token=token).status_code == 401
        assert '"status": 200' in server.log() and token not in server.log()


async def test_workers_share_metrics_and_write_limits_and_are_replaced(stocked):
    token, other = [await create_token(stocked.store, name, Role.CONTRIBUTOR) for name in ("busy", "idle")]
    with serving(stocked.store.settings, "--workers", 2, writes_per_minute=3) as server:
        workers = psutil.Process(server.process.pid).children()

        def write_through(worker):
            [paused] = set(workers) - {worker}
            paused.suspend()
            try:
                eventually(lambda: paused.status() == psutil.STATUS_STOPPED)
                with httpx.Client(trust_env=False, timeout=60, headers={"authorization": f"Bearer {token}"}) as http:
                    return http.post(f"{server.url}/graphql", json={"query": WRITE})
            finally:
                paused.resume()

        responses = [write_through(worker) for worker in workers * 2]
        assert [response.status_code for response in responses] == [200, 200, 200, 429]
        assert (code_of(responses[-1]), responses[-1].headers["retry-after"]) == ("RATE_LIMITED", "20")
        assert server.post(WRITE, token=other).status_code == server.post(COUNT, token=token).status_code == 200
        assert server.metric("request_seconds_count") == 6

        for worker in workers:
            worker.kill()
        eventually(lambda: all(map(ended, workers)))
        assert (server.metric("request_seconds_count"), server.metric("responses_total", status="429")) == (6, 1)

        workers = psutil.Process(server.process.pid).children()
        server.process.kill()
        eventually(lambda: all(map(ended, workers)))


def test_a_stalled_neo4j_gives_coded_errors_and_sheds_the_rest(stocked):
    java = psutil.Process(builtin_pid(stocked.store.settings))
    limits = {"max_in_flight": 2, "max_subscriptions": 1, "deadline_seconds": 2}
    with serving(stocked.store.settings, **limits) as server, ThreadPoolExecutor() as threads:
        eventually(lambda: server.post(COUNT).status_code == 200)
        with server.http.stream("POST", "/graphql", **FEED):
            assert code_of(server.http.post("/graphql", **FEED)) == "OVERLOADED"
        java.suspend()
        try:
            readiness = threads.submit(server.http.get, "/readyz")
            waiting = [threads.submit(server.post, COUNT) for _ in range(2)]
            eventually(lambda: server.metric("in_flight") == 2)
            shed = server.post(COUNT)
            assert (shed.status_code, code_of(shed), shed.headers["retry-after"]) == (503, "OVERLOADED", "1")
            assert [code_of(each.result()) for each in waiting] == ["DEADLINE_EXCEEDED"] * 2
            assert (readiness.result().status_code, code_of(readiness.result())) == (503, "DATABASE_UNAVAILABLE")
            assert server.http.get("/healthz").status_code == 200
        finally:
            java.resume()
        eventually(lambda: server.post(COUNT).status_code == 200)


def test_a_shutdown_finishes_requests_and_ends_streams(stocked):
    java = psutil.Process(builtin_pid(stocked.store.settings))
    with serving(stocked.store.settings, "--workers", 2) as server, ThreadPoolExecutor() as threads:
        workers = psutil.Process(server.process.pid).children()
        with server.http.stream("POST", "/graphql", **FEED) as feed:
            java.suspend()
            try:
                running = threads.submit(server.post, COUNT)
                eventually(lambda: server.metric("in_flight") == 1)
                server.process.terminate()
                assert b"complete" not in feed.read()  # so that the client reconnects
            finally:
                java.resume()
        assert running.result().json()["data"]["runs"]["totalCount"] >= 30
        assert (server.process.wait(60), all(map(ended, workers)), server.log()) == (0, True, "")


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


def test_the_demo_answers_its_own_query_and_loads_once(tmp_path):
    given = {"data_dir": tmp_path, "neo4j_heap_mb": 1024, "neo4j_uri": "unused://"}
    with serving(None, "--demo", **given) as first:
        command = next(line for line in first.banner.splitlines() if "curl" in line)
        answer = first.post(json.loads(shlex.split(command)[-1])["query"]).json()
        assert "FrobeniusNorm" in answer["data"]["run"]["title"] and "errors" not in answer
        assert first.data(COUNT) == {"runs": {"totalCount": 125}}
        threads = "{ runs(first: 125) { nodes { title attestations { nodes { descendants { totalCount } } } } } }"
        [attested] = [each for each in first.data(threads)["runs"]["nodes"] if each["attestations"]["nodes"]]
        assert "synthetic" in attested["title"].lower()
        assert attested["attestations"]["nodes"][0]["descendants"]["totalCount"] == 3
        with serving(None, "--demo", **given) as second:
            assert second.post(COUNT).json()["extensions"]["logSize"] == answer["extensions"]["logSize"]
        java = psutil.Process(builtin_pid(Settings(data_dir=tmp_path / "demo")))
        first.process.send_signal(signal.SIGINT)
        assert (first.process.wait(60), ended(java), first.log()) == (0, True, "")
    assert [path.name for path in tmp_path.iterdir()] == ["demo"]
