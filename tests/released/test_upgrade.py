"""A store and a backup that release 0.1 wrote open whole."""

import asyncio
import socket
from compression import zstd
from contextlib import suppress

import pytest

from graph_api.errors import ExpectedError
from graph_api.services.rebuilding import clearing
from graph_api.services.rebuilding.upgrade import upgrade
from graph_api.store.db.database import Database
from graph_api.store.indexes import INDEXES
from graph_api.store.store import open_store
from tests.released import kept_store
from tests.released.kept_store import KEPT, assert_whole
from tests.support import records
from tests.support.failing import FailedHereError, failing_after

EVERYTHING = "MATCH (node) RETURN labels(node), properties(node) ORDER BY elementId(node)"


@pytest.fixture
async def database(scratch_server):
    yield (database := Database(scratch_server[0]))
    await database.close()


async def test_the_first_commands_upgrade_it_and_keep_what_is_not_ours(api, cli, scratch_server, database):
    await kept_store.load(*scratch_server, indexes=True)
    await database.rows("CREATE (:SomeoneElses {name: 'a'})-[:KNOWS]->(:SomeoneElses)", {})

    async def open_it():
        async with open_store(*scratch_server, upgrade):
            pass

    await asyncio.gather(open_it(), cli("token", "list"), open_it())
    foreign = "MATCH (a:SomeoneElses)-[:KNOWS]->(b) DETACH DELETE a, b RETURN count(*)"
    assert await database.rows(foreign, {}) == [[1]]
    names = await database.rows("SHOW INDEXES YIELD name, type WHERE type <> 'LOOKUP' RETURN name", {})
    assert {name for [name] in names} == {index.name for index in INDEXES}
    await assert_whole(api.store, range(len(KEPT.answers)))


async def test_its_backup_restores_with_its_key(api, cli, tmp_path):
    await cli("restore", kept_store.BACKUP, "--log-key", kept_store.write_key(tmp_path))
    await assert_whole(api.store)


async def test_what_a_publisher_sent_it_gets_todays_rules(api, cli, tmp_path):
    await cli("restore", kept_store.BACKUP.with_name("senders.tar.zst"))
    question = """query($fake: String!) { source(slug: "synthetic") { name license }
      real: run(ref: "01a00000-0000-7000-8000-000000000001") { rank implementation { title projects { slug } } }
      fake: run(ref: $fake) { rank evidenceLevel source { slug } origins { snapshot { digest name sender { name } } } }
      own: runs(filter: {source: "table"}) { nodes { origins { excerpt } } } }"""
    fake = {"fake": records.run(1).digest}
    seen = await api.data(question, fake)
    snapshots = [origin["snapshot"] for origin in seen["fake"].pop("origins")]
    assert [each["sender"] for each in snapshots] == [{"name": "Synthetic liar"}] * 2
    assert seen == {
        "source": {"name": "real", "license": None},
        "real": {"rank": 1, "implementation": {"title": "real", "projects": [{"slug": "real"}]}},
        "fake": {"rank": None, "evidenceLevel": "REPORTED", "source": None},
        "own": {"nodes": [{"origins": [{"excerpt": None}]}]},
    }

    # The operator confirms a document by importing it, under the name that a browser saves it with.
    await cli("download", snapshots[1]["digest"], "-o", saved := tmp_path / snapshots[1]["name"])
    await cli("import", saved)
    confirmed = await api.data("query($fake: String!) { run(ref: $fake) { source { slug } } }", fake)
    assert confirmed == {"run": {"source": {"slug": "synthetic"}}}
    await cli("audit")


@pytest.mark.long
async def test_an_upgrade_that_fails_again_and_again_shows_nothing_and_ends_whole(api, scratch_server, monkeypatch):
    monkeypatch.setattr(clearing, "_NODES_AT_ONCE", 4)
    monkeypatch.setattr(clearing, "_EDGES_AT_ONCE", 25)
    await kept_store.load(*scratch_server)
    for commits in range(2, 100, 3):
        with suppress(FailedHereError), failing_after(commits):
            async with open_store(*scratch_server, upgrade):
                break
        with suppress(ExpectedError):
            await api.store.view()
            break  # it failed after its last step
        assert (await api.error("{ runs { totalCount } }"))["code"] == "DATABASE_UNAVAILABLE"
    assert commits > 8
    await assert_whole(api.store)


async def test_a_damaged_log_is_refused_untouched(scratch_server, database):
    await kept_store.load(*scratch_server)
    [[leaves]] = await database.rows("MATCH (first:LogSegment {start: 0}) RETURN first.leaves", {})
    changed = zstd.compress(zstd.decompress(leaves).replace(b"Synthetic", b"Authentic"))
    await database.rows("MATCH (first:LogSegment {start: 0}) SET first.leaves = $changed", {"changed": changed})
    before = await database.rows(EVERYTHING, {})
    with pytest.raises(ExpectedError, match=r"Entry 0: it does not have its stored hash\. Nothing was changed"):
        async with open_store(*scratch_server, upgrade):
            pass
    assert await database.rows(EVERYTHING, {}) == before


@pytest.mark.long
async def test_it_waits_for_another_machine_and_takes_over_once_that_is_silent(api, scratch_server, monkeypatch):
    await kept_store.load(*scratch_server)
    with monkeypatch.context() as patch, pytest.raises(FailedHereError), failing_after(4):
        patch.setattr(socket, "gethostname", lambda: "another")
        async with open_store(*scratch_server, upgrade):
            pass
    waiting = asyncio.Event()
    task = asyncio.create_task(upgrade(api.store, lambda stage, *_: "Waiting" in stage and waiting.set()))
    await asyncio.wait_for(waiting.wait(), 60)
    await api.store.database.rows("MATCH (last:LogEnd) SET last.rebuildSeen = 0", {})
    await task
    await assert_whole(api.store)
