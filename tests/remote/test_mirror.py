import asyncio
import json
import subprocess
from contextlib import contextmanager

import pytest

from graph_api.ledger import leaves
from graph_api.ledger.checkpoint import SignerKey
from graph_api.services import log_key
from graph_api.services.cosigned import keep_cosigned
from graph_api.store.db.database import Database
from graph_api.store.store import open_store
from tests.auditing import history
from tests.auditing.history import read_from_file, write_history
from tests.conftest import _server
from tests.importers.reading_support import RUN_PAGES
from tests.remote.lying import another_history, relay
from tests.remote.sent import write_senders
from tests.support import records as make
from tests.support.api import Api, wipe
from tests.support.commands import GRAPH_API, environment
from tests.support.people import mutation, person
from tests.support.serving import code_of, serving
from tests.support.waiting import eventually
from tests.support.witnesses import SmallWitness

QUESTIONS = history.QUESTIONS.replace("allAttestations: true", "allAttestations: false")
SIGNED = "{ log { checkpoint verifierKey witnesses } runs(first: 1) { nodes { bundle } } }"


@pytest.fixture(scope="module")
def second_server(tmp_path_factory):
    with _server(tmp_path_factory.mktemp("mirror"), "dbms.cypher.min_replan_interval=1h") as server:
        yield server


class Copy:
    """The mirror's store, and commands on it."""

    def __init__(self, server, cli, url, key):
        (self.address, self.settings), self._cli, self.url, self.key = server, cli, url, key

    async def cli(self, *arguments, **options):
        return await self._cli(*arguments, data_dir=self.settings.data_dir, **options)

    async def mirror(self, *options, url=None, key=None, status=0):
        return await self.cli("mirror", url or self.url, "--log-key", key or self.key, *options, status=status)

    async def data(self, query, **options):
        async with open_store(self.address, self.settings) as store:
            return await Api(store).data(query, **options)

    async def rows(self, text):
        database = Database(self.address)
        try:
            return await database.rows(text, {})
        finally:
            await database.close()

    async def holds(self):
        """The texts, names and files' digests that are anywhere in its Neo4j."""
        found = "coalesce(n.text, n.contact, CASE WHEN n:Actor THEN n.name WHEN n:FilePiece THEN left(n.id, 71) END)"
        return {each for [each] in await self.rows(f"MATCH (n) RETURN {found}")} - {None}

    @contextmanager
    def following(self, url, log):
        command, env = [GRAPH_API, "mirror", url, "--log-key", self.key, "--follow"], environment(self.settings)
        with log.open("w") as file, subprocess.Popen(command, env=env, stdout=file, stderr=file) as process:
            try:
                yield process
            finally:
                process.terminate()


@pytest.fixture
async def copy(api, cli, served, second_server):
    await wipe(*second_server)
    return Copy(second_server, cli, served.url, await log_key.verifier_key(api.store))


@pytest.mark.long
async def test_a_mirror_serves_the_origins_answers_while_it_follows_and_stops_at_a_fork(
    api, cli, copy, served, scratch_server, tmp_path
):
    held = await write_history(api)
    maintainer, log, down = await person(api, "Another maintainer", "maintainer"), tmp_path / "log", []
    tables = await write_senders(api)
    private = tables["private"]
    assert "Mirrored" in (await copy.mirror()).stdout

    def agrees():
        eventually(lambda: mirror.http.get("/checkpoint").text == served.http.get("/checkpoint").text)
        assert [mirror.data(each) for each in (QUESTIONS, SIGNED)] == [
            served.data(each) for each in (QUESTIONS, SIGNED)
        ]

    with (
        relay(served.url, lambda path, body: (502, b"") if down else body) as url,
        copy.following(url, log) as follower,
        serving(copy.settings) as mirror,
    ):
        eventually(lambda: mirror.data("{ log { mirrorOf } }")["log"]["mirrorOf"] == url)
        agrees()
        assert mirror.data(QUESTIONS, asOf=20) == served.data(QUESTIONS, asOf=20)
        assert "Another `graph-api mirror`" in (await copy.mirror(status=1)).stderr
        public = {held.snapshot, "Wrong clocks.", "Look at this.", "Synthetic runner"}
        assert public | {tables["public"]} <= await copy.holds()
        assert not {private, tables["erased"], "Hidden.", "An erased secret."} & await copy.holds()
        assert await copy.rows("MATCH (n:Report) RETURN n.contact") == [[None]]
        for refused in (
            mirror.post(mutation("hide"), {"input": {"target": held.dispute}}),
            mirror.post(mutation("hide"), {"input": {"target": held.dispute}}, token="kpg_of_the_origin"),
            mirror.http.post("/import"),
            mirror.post(SIGNED, asOf=20),
        ):
            assert url in refused.text and '"READ_ONLY_MIRROR"' in refused.text
        refused = mirror.http.get(f"/files/{private[7:]}")
        assert code_of(refused) == "FORBIDDEN" and url in refused.text

        runner = (await api.data(f'{{ attestation(ref: "{held.rerun}") {{ author {{ id }} }} }}'))["attestation"]
        targets = f"Snapshot:{held.snapshot}", held.dispute, held.report, runner["author"]["id"]
        for action in ("hide", "unhide", "erase"):
            for target in targets:
                await maintainer.do(action, target=target)
            await read_from_file(api, f"{action}.jsonl.gz", make.run(len(action), second=9))
            agrees()
            assert public & await copy.holds() == (public if action == "unhide" else set())

        down.append(True)
        eventually(lambda: "Will try again" in log.read_text())
        await cli("audit", "--url", mirror.url, "--log-key", copy.key, data_dir=tmp_path / "auditor")
        before, signed = mirror.data(QUESTIONS), served.http.get("/checkpoint").text
        await another_history(api, scratch_server, *make.facts(*make.PARENTS, *map(make.run, range(1, 100))))
        down.clear()
        assert await asyncio.to_thread(follower.wait, 120) == 1 and "has forked" in log.read_text()
        [evidence] = copy.settings.data_dir.glob("log/*/evidence-*")
        assert {each.read_text() for each in evidence.iterdir()} == {signed, served.http.get("/checkpoint").text}
        assert (mirror.data(QUESTIONS), mirror.http.get("/checkpoint").text) == (before, signed)

    assert url in (await copy.cli("import", RUN_PAGES / "frobenius-norm.txt", status=1)).stderr
    for command in ("token create Someone --role publisher", "restore --new-log-key", f"backup {tmp_path}/b"):
        assert "[READ_ONLY_MIRROR]" in (await copy.cli(*command.split(), status=1)).stderr
    assert "private" in (await copy.cli("download", private, "-o", tmp_path / "file", status=1)).stderr
    await copy.cli("rebuild")
    await copy.cli("audit")
    assert await copy.data(QUESTIONS) == before


@pytest.mark.long
async def test_a_mirror_resumes_and_serves_nothing_that_it_has_not_checked(api, copy, served, monkeypatch):
    monkeypatch.setattr(leaves, "_LEAVES_AT_ONCE", 1)
    asked = []

    def changing(tile):
        def alter(path, body):
            asked.append(path)
            return body.replace(b"passed", b"failed") if path.startswith(f"/log/entries/{tile}") else body

        return relay(served.url, alter)

    await api.write(*make.facts(*make.PARENTS, *map(make.run, range(1, 300))))
    with changing("001") as url:
        assert "Entry 256 is not the one" in (await copy.mirror(url=url, status=1)).stderr
    assert "Run the same `graph-api mirror` again" in (await copy.cli("query", "{ log { size } }", status=1)).stderr
    with changing("000") as url:
        await copy.mirror(url=url)
    before = await copy.data(SIGNED)
    assert before == await api.data(SIGNED)

    await api.write(*make.facts(*map(make.run, range(300, 520))))
    file = await read_from_file(api, "late.jsonl.gz", make.run(1, second=9))
    with changing("002") as url:
        await copy.mirror(url=url, status=1)
    assert await copy.rows("MATCH (n:LogEnd) RETURN n.size") == [[512]]
    with relay(served.url, lambda path, body: body[::-1] if path.startswith("/files/") else body) as url:
        assert f"Snapshot {file}" in (await copy.mirror(url=url, status=1)).stderr
    assert await copy.data(SIGNED) == before and file not in await copy.holds()
    await copy.mirror()
    assert await copy.data(QUESTIONS) == await api.data(QUESTIONS)


@pytest.mark.long
async def test_a_mirror_copies_what_is_public_of_one_log_and_passes_cosignatures_on(
    api, cli, copy, served, scratch_server
):
    witness = SmallWitness("witness.example")
    await api.write(*make.facts(*make.PARENTS, make.run(1)))
    assert "a log of its own" in (await cli("mirror", served.url, "--log-key", copy.key, status=1)).stderr
    assert "[NOT_WITNESSED]" in (await copy.mirror("--witness", witness.key, status=1)).stderr
    note = await log_key.checkpoint(api.store)
    await keep_cosigned(api.store, note + witness.cosign(note))
    await copy.mirror("--witness", witness.key)
    tables = await write_senders(api)
    await (await person(api, "bob")).do("report", run=make.run(1).digest, text="Look at this.", contact="bob's address")
    await copy.mirror()
    for question in (QUESTIONS, "{ reports { nodes { text contact } } }"):
        assert await copy.data(question) == await api.data(question)
    assert await copy.holds() & set(tables.values()) == {tables["public"]}
    old = f'{{ run(ref: "{make.run(1).digest}") {{ bundle }} }}'
    bundle = (await copy.data(old))["run"]["bundle"]
    await cli("verify", "-", "--log-key", copy.key, "--witness", witness.key, stdin=bundle)

    async def new_key():
        await log_key.adopt_key(api.store, signer := SignerKey.generate(await log_key.log_origin(api.store)))
        return signer.verifier.text

    key = await new_key()
    assert "[BAD_SIGNATURE]" in (await copy.mirror(status=1)).stderr
    await copy.mirror(key=key)
    signed = await copy.data(SIGNED)
    assert signed == await api.data(SIGNED) and json.loads(signed["runs"]["nodes"][0]["bundle"])
    await another_history(api, scratch_server, *make.facts(*make.PARENTS, *map(make.run, range(3, 99))))
    assert "has forked" in (await copy.mirror(key=await new_key(), status=1)).stderr
    assert await copy.data(SIGNED) == signed


async def test_a_server_with_another_key_is_refused_before_a_store_is_made(cli, served, tmp_path):
    key = SignerKey.generate("synthetic.example/log").verifier.text
    refused = await cli("mirror", served.url, "--log-key", key, data_dir=tmp_path, status=1)
    assert "[BAD_CHECKPOINT]" in refused.output and not (tmp_path / "neo4j").exists()
