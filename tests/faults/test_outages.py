"""Commands and the disk. `tests/server/test_operating.py` has the server's side of a stalled or killed Neo4j."""

import asyncio
import socket
import time
from itertools import count

import psutil
import pytest

from graph_api.errors import ExpectedError
from graph_api.settings import Settings
from graph_api.store.db.address import builtin_pid
from graph_api.store.db.database import refuse_old_server
from tests.faults.traffic import acknowledged, all_runs, audited_size, publish
from tests.support.commands import graph_api
from tests.support.cypher import run_cypher
from tests.support.disk import fill
from tests.support.records import PARENTS, facts, run
from tests.support.serving import code_of, serving
from tests.support.waiting import eventually, suspended

COUNT = "{ runs { totalCount } }"


def assert_unavailable(result):
    assert result.returncode == 1 and "Traceback" not in result.stderr, result.stderr
    assert "DATABASE_UNAVAILABLE" in result.stdout + result.stderr
    assert all(line.startswith(("Neo4j failed: ", "Error: ")) for line in result.stderr.splitlines()), result.stderr


@pytest.mark.parametrize(("scheme", "arguments"), [("bolt", ["query", COUNT]), ("neo4j", ["audit"])])
def test_a_command_says_that_neo4j_is_down(tmp_path, scheme, arguments):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        uri = f"{scheme}://127.0.0.1:{closed.getsockname()[1]}"
        assert_unavailable(graph_api(None, *arguments, data_dir=tmp_path, neo4j_uri=uri, neo4j_password="unused"))


def test_a_password_that_must_be_changed_first_gets_one_plain_line(scratch_server, tmp_path):
    address, _ = scratch_server
    login = {"neo4j_uri": address.uri, "neo4j_user": "newcomer", "neo4j_password": "synthetic-password"}
    run_cypher(address, "CREATE OR REPLACE USER newcomer SET PASSWORD 'synthetic-password' CHANGE REQUIRED")
    result = graph_api(None, "token", "list", data_dir=tmp_path, **login)
    [line] = result.stderr.splitlines()
    assert result.returncode == 1 and "password changed first" in line


@pytest.mark.parametrize("version", ["4.4.40", "5.9.0", "5.25.1"])
def test_an_older_server_is_refused_with_both_versions(version):
    with pytest.raises(ExpectedError, match=rf"Neo4j {version}, and 5\.26 or later"):
        refuse_old_server(f"Neo4j/{version}")
    for newer in ("5.26.0", "5.27-aura", "2025.01.0"):
        refuse_old_server(f"Neo4j/{newer}")


async def test_every_statement_names_its_language_version(api):
    own_text = "SHOW TRANSACTIONS YIELD currentQuery WHERE currentQuery CONTAINS 'SHOW' RETURN currentQuery"
    database = api.store.database
    sent = await database.rows(own_text, {}) + await database.transact(lambda transaction: transaction.rows(own_text))
    assert [text.split()[:2] for [text] in sent] == [["CYPHER", "5"]] * 2


@pytest.mark.long
async def test_work_begun_before_or_during_a_stall_ends_with_a_code_and_can_be_sent_again(api):
    await api.write(*facts(*PARENTS))
    with suspended(psutil.Process(builtin_pid(api.store.settings))):
        started = time.monotonic()
        command = asyncio.create_task(asyncio.to_thread(graph_api, api.store.settings, "token", "list"))
        with pytest.raises(ExpectedError) as raised:
            await api.write(*facts(run(1000)))  # on a connection that was open already
        print(f"\nA write gave up after {time.monotonic() - started:.0f} s")
        assert raised.value.code == "DATABASE_UNAVAILABLE"
        assert_unavailable(await command)
    await api.write(*facts(run(1000)))
    assert await api.data(COUNT) == {"runs": {"totalCount": 1}}


@pytest.mark.long
async def test_a_slow_statement_on_a_sound_server_is_left_to_finish(api):
    async def hold_the_lock(transaction):
        await transaction.rows("MATCH (last:LogEnd) SET last.size = last.size")
        waiting = asyncio.create_task(api.write(*facts(*PARENTS)))
        await asyncio.sleep(21)
        return [waiting]

    [waiting] = await api.store.database.transact(hold_the_lock)
    assert await waiting > 0


@pytest.mark.long
def test_a_full_disk_gives_coded_errors_and_service_returns_with_the_space(small_disk):
    settings = Settings(data_dir=small_disk)
    with serving(settings, neo4j_heap_mb=1024) as server:
        token = graph_api(settings, "token", "create", "Synthetic", "--role", "publisher").stdout.strip()
        assert acknowledged(publish(server, token, *PARENTS, run(1000)))
        filler, kept = fill(small_disk), {run(1000).digest}
        for number in count(1001):
            if not acknowledged(response := publish(server, token, run(number))):
                break
            kept.add(run(number).digest)
        assert code_of(response) == "DATABASE_UNAVAILABLE", server.log()
        eventually(lambda: server.http.get("/readyz").status_code == 503, 20)
        refused = graph_api(settings, "import", "-", stdin=run(1).text)
        assert refused.returncode == 1 and refused.stderr.rstrip().endswith("]"), refused.stderr
        time.sleep(10)  # long enough for a restart to fail as well
        filler.unlink()
        freed = time.monotonic()
        eventually(lambda: acknowledged(publish(server, token, run(number))), 120)
        print(f"\nWrites returned {time.monotonic() - freed:.0f} s after the space did")
        assert all_runs(server) == kept | {run(number).digest}
        assert audited_size(settings) > 0
