"""A data folder that release 0.1 wrote is upgraded whole through kills and a full disk, and beside that release."""

import asyncio
import json
import os
import re
import shutil
import subprocess
import time
from collections import Counter
from contextlib import suppress
from random import Random
from types import SimpleNamespace

import httpx
import psutil
import pytest
from neo4j import GraphDatabase
from neo4j.exceptions import DriverError, Neo4jError

from graph_api.importers.synthetic import write_catalogue
from graph_api.settings import APPLICATION, Settings
from graph_api.store.db.address import bolt_address, builtin_pid
from graph_api.store.store import open_store
from tests.faults.traffic import knob
from tests.released import kept_store
from tests.support.commands import GRAPH_API, environment, graph_api
from tests.support.disk import fill
from tests.support.people import mutation
from tests.support.records import run
from tests.support.waiting import eventually

pytestmark = pytest.mark.long

LOG = "{ log { size rootHash } runs { totalCount } leaders { totalCount } }"
PROGRESS = """
MATCH (head:Head) OPTIONAL MATCH (logEnd:LogEnd)
RETURN CASE
  WHEN head.format = 1 THEN 'checking'
  WHEN head.size IS NOT NULL THEN 'done'
  WHEN logEnd.clearedFor IS NOT NULL THEN 'replaying'
  WHEN EXISTS { (:Run|Workload) } THEN 'deleting'
  ELSE 'indexes'
END, COUNT { () }, COUNT { ()-->() }"""


@pytest.fixture(scope="module")
def old(release, tmp_path_factory):
    """The small store of `kept/`, written anew, with a synthetic catalogue after it."""
    folder = tmp_path_factory.mktemp("old")
    with (catalogue := folder / "synthetic.jsonl").open("wb") as file:
        write_catalogue(file, runs=knob("RUNS", 5000), seed=1)
    release.script("write_kept.py", folder / "data", folder, catalogue, LOG)
    return SimpleNamespace(data=folder / "data", kept=kept_store.read(folder))


def copy(old, folder):
    shutil.copytree(old.data, folder / "data")
    return Settings(data_dir=folder / "data", neo4j_uri=None, neo4j_heap_mb=1024, deadline_seconds=600)


def start_upgrade(settings):
    command = [GRAPH_API, "token", "list"]
    return subprocess.Popen(command, env=environment(settings), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)


def progress(address):
    """The stage, and numbers that change with each step. None while Neo4j is away."""
    auth = address.user, address.password
    with (
        suppress(DriverError, Neo4jError),
        GraphDatabase.driver(address.uri, auth=auth, user_agent=APPLICATION) as driver,
        driver.session(database=address.database) as session,
    ):
        return session.run(PROGRESS).single().values()


def assert_whole(address, settings, kept):
    async def check():
        async with open_store(address, settings) as store:
            await kept_store.assert_whole(store, kept=kept)

    asyncio.run(check())
    assert json.loads(graph_api(settings, "query", LOG).stdout)["data"] == kept.head


def test_each_command_after_a_kill_goes_on_with_it(old, tmp_path):
    settings, random, kills = copy(old, tmp_path), Random(knob("SEED", 1)), Counter()
    with bolt_address(settings) as address:
        while (before := eventually(lambda: progress(address), 300))[0] != "done":
            with start_upgrade(settings) as command:
                eventually(lambda: command.poll() is not None or progress(address) != before, 300)
                time.sleep(random.random() ** 2 * 2)
                assert command.poll() in (None, 0), command.stderr.read()
                kills[eventually(lambda: progress(address))[0]] += 1
                if kills.total() % 6 == 0:
                    psutil.Process(builtin_pid(settings)).kill()
                command.kill()
        print(f"\nKills: {dict(kills)}, every sixth with Neo4j")
        assert kills["deleting"] and kills["replaying"]
        assert_whole(address, settings, old.kept)


def test_a_full_disk_ends_it_with_a_code_and_the_next_command_goes_on(old, small_disk):
    settings = copy(old, small_disk)
    for stage in ("deleting", "replaying"):
        with start_upgrade(settings) as command:
            with bolt_address(settings) as address:
                eventually(lambda: command.poll() is not None or stage in (progress(address) or ()), 600)  # noqa: B023
                filler = fill(small_disk)
            complaint = command.communicate()[1].decode()
        assert command.returncode == 1 and re.search(r"\[[A-Z4_]+\]$", complaint.rstrip()), complaint
        assert "Traceback" not in complaint, complaint
        filler.unlink()
    with bolt_address(settings) as address:
        assert graph_api(settings, "token", "list").returncode == 0
        assert_whole(address, settings, old.kept)


def test_a_server_of_the_release_neither_writes_nor_answers_wrongly_and_memory_is_bounded(old, release, tmp_path):
    settings, statuses = copy(old, tmp_path), Counter()
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with release.command(settings.data_dir, "serve", "--port", 0, **output) as server:
        try:
            url = next(found[1] for line in server.stdout if (found := re.match(r"Serving (http://\S+/graphql)", line)))
            headers = {"authorization": f"Bearer {old.kept.token}"}

            def send(query, **variables):
                body = {"query": query, "variables": variables}
                return httpx.post(url, json=body, headers=headers, timeout=120, trust_env=False).json()

            def try_it():
                assert "errors" in send(mutation("publish"), input={"document": run(9999).text})
                answer = send(LOG + " " * statuses.total())
                assert "errors" in answer or answer["data"] == old.kept.head
                statuses["errors" in answer] += 1

            assert send(LOG)["data"] == old.kept.head
            with bolt_address(settings) as address:
                with start_upgrade(settings) as command:
                    eventually(lambda: command.poll() is not None or progress(address)[0] != "checking", 300)
                    while not (ended := os.wait4(command.pid, os.WNOHANG))[0]:
                        try_it()
                        time.sleep(1)
                    assert ended[1] == 0, command.stderr.read()
                try_it()
                refused = release.command(settings.data_dir, "token", "list", stderr=subprocess.PIPE)
                assert "FORMAT_TOO_NEW" in refused.communicate()[1]
                assert_whole(address, settings, old.kept)
        finally:
            server.terminate()
    print(f"\n{statuses.total()} writes refused; the upgrade took {ended[2].ru_maxrss // 1024} MB at most")
    assert ended[2].ru_maxrss < 500 * 1024
