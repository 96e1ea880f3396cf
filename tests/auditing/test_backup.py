import asyncio
import io
import json
from compression import zstd

import pytest

from graph_api.errors import ExpectedError
from graph_api.importers.options import ImportOptions
from graph_api.importers.reading import read_all
from graph_api.ledger.facts import SourceFact
from graph_api.policy.roles import Role
from graph_api.services import log_key
from graph_api.services.auditing.audit import audit
from graph_api.services.backups import archive
from graph_api.services.backups.backup import back_up
from graph_api.services.backups.restore import restore
from graph_api.services.importing import import_outcomes
from graph_api.services.rebuilding.upgrade import upgrade
from graph_api.services.tokens import caller_of, create_token
from graph_api.store.store import open_store, set_up
from tests.auditing.history import QUESTIONS, write_history
from tests.auditing.remake_kept import KEPT, KEPT_QUESTION
from tests.support.api import wipe
from tests.support.commands import graph_api
from tests.support.people import person
from tests.support.records import PARENTS, facts, run


class InterruptedHereError(Exception):
    pass


def interrupt(stage, done, total):
    raise InterruptedHereError


async def restore_from(api, path, *arguments):
    with path.open("rb") as file:
        return await restore(api.store, file, archive.checked(file, path), *arguments)


async def empty(api, server):
    await wipe(*server)
    await set_up(api.store.database)


async def test_a_restored_store_gives_the_same_answers_at_every_position(api, scratch_server, tmp_path):
    await write_history(api)
    token = await create_token(api.store, "Synthetic maintainer", Role.MAINTAINER)
    size, note = (await api.store.view()).size, await log_key.checkpoint(api.store)
    answers = [await api.data(QUESTIONS, as_of=position) for position in range(size + 1)]
    settings, path = scratch_server[1], tmp_path / "backup"
    key = log_key.KeyFolder(settings.data_dir, await log_key.log_origin(api.store)).key_file.read_text()
    (tmp_path / "key").write_text(key)
    assert graph_api(settings, "backup", path).returncode == 0
    assert path.stat().st_mode & 0o077 == 0
    content = zstd.decompress(path.read_bytes())
    assert b"Wrong clocks" in content
    assert not any(secret.encode() in content for secret in ("erased secret", token, key.strip()[-40:]))

    await empty(api, scratch_server)
    assert (await api.data(QUESTIONS, as_of=0))["log"] != answers[0]["log"]  # and now it is cached
    done = graph_api(settings, "restore", path, "--log-key", tmp_path / "key", "--since", note)
    assert done.returncode == 0, done.stderr
    assert [await api.data(QUESTIONS, as_of=position) for position in range(size + 1)] == answers
    assert await log_key.checkpoint(api.store) == note
    assert (await caller_of(api.store, token)).role is Role.MAINTAINER
    assert (await audit(api.store, note)).damage == []


async def test_the_kept_backup_of_format_1_restores_under_a_new_key(api):
    assert await restore_from(api, KEPT / "backup-1.tar.zst") == "new"
    assert await api.data(KEPT_QUESTION) == json.loads((KEPT / "backup-1.json").read_text())
    assert await log_key.verifier_key(api.store) != (KEPT / "bundle-1.pub").read_text().strip()
    assert (await audit(api.store)).damage == []
    with pytest.raises(ExpectedError, match="needs an empty one"):
        await restore_from(api, KEPT / "backup-1.tar.zst")


async def test_an_interrupted_restore_serves_nothing_and_is_finished_by_another(api, scratch_server, tmp_path):
    await api.write(*(SourceFact(f"synthetic-{number}") for number in range(2100)))
    header = await back_up(api.store.database, tmp_path / "backup")
    await empty(api, scratch_server)
    with pytest.raises(InterruptedHereError):
        await restore_from(api, tmp_path / "backup", None, interrupt)
    with pytest.raises(ExpectedError, match="has not finished"):
        async with open_store(*scratch_server, upgrade):
            pass
    with pytest.raises(ExpectedError, match="another backup"):
        await restore_from(api, KEPT / "backup-1.tar.zst")
    await restore_from(api, tmp_path / "backup")
    assert (await api.data("{ log { size rootHash } }"))["log"] == {"size": 2100, "rootHash": header.root_hash}


async def test_a_backup_under_writes_is_whole_and_an_older_one_is_not_signed(api, scratch_server, tmp_path):
    await api.write(*facts(*PARENTS, first := run(1)))
    maintainer = await person(api, "Synthetic maintainer", "maintainer")
    notes = [await maintainer.attest("ENVIRONMENT_NOTE", first.digest, f"Note {number}") for number in range(3)]

    async def erase_all():
        for note in notes:
            await maintainer.do("erase", target=note)

    await asyncio.gather(back_up(api.store.database, tmp_path / "backup"), erase_all())
    await api.write(*facts(run(2)))
    await log_key.checkpoint(api.store)
    await api.store.database.rows("MATCH (n) DETACH DELETE n", {})  # the data folder stays
    await set_up(api.store.database)
    assert await restore_from(api, tmp_path / "backup") == "held"
    assert (await api.error("{ log { checkpoint } }"))["code"] == "LOG_CONTRADICTED"
    assert [each.label for each in (await audit(api.store)).damage] == ["Log"]
    assert "new key" in graph_api(scratch_server[1], "restore", "--new-log-key").stdout
    await api.data("{ log { checkpoint } }")
    assert (await audit(api.store)).damage == []


async def test_a_backup_goes_through_once_while_texts_come_and_go(api, scratch_server, tmp_path, monkeypatch):
    await api.write(*facts(*PARENTS, first := run(1)))
    author, rows, notes, dumps = await person(api, "Synthetic author"), api.store.database.rows, [], []

    async def churn():
        notes.append(await author.attest("ENVIRONMENT_NOTE", first.digest, f"Note {len(notes)}."))
        if len(notes) > 1:
            await author.do("erase", target=notes[-2])

    async def churn_after_each_page(text, parameters, *rest):
        found = await rows(text, parameters, *rest)
        if "after" in parameters or "start" in parameters:
            dumps.append(parameters.get("start"))
            await churn()
        return found

    await churn()
    await churn()
    with monkeypatch.context() as patch:
        patch.setattr(api.store.database, "rows", churn_after_each_page)
        await back_up(api.store.database, tmp_path / "backup")
    assert dumps.count(0) == 1 and len(notes) > 6
    assert b"Note 0." not in zstd.decompress((tmp_path / "backup").read_bytes())
    await empty(api, scratch_server)
    await restore_from(api, tmp_path / "backup")
    texts = [note["text"] for note in (await api.data("{ attestations { nodes { text } } }"))["attestations"]["nodes"]]
    assert list(filter(None, texts)) == [f"Note {len(texts) - 1}."]
    assert (await audit(api.store)).damage == []


async def test_a_backup_that_fails_leaves_the_last_one(api, tmp_path):
    await api.write(*facts(*PARENTS))
    (path := tmp_path / "backup").write_text("the last one")
    await api.store.database.rows("MATCH (n:LogSegment) SET n.leaves = $x", {"x": zstd.compress(b"\n" * 9)})
    with pytest.raises(ExpectedError, match="graph-api audit"):
        await back_up(api.store.database, path)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["the last one"]


def test_a_damaged_or_newer_backup_is_refused():
    packed = (KEPT / "backup-1.tar.zst").read_bytes()
    tar = zstd.decompress(packed)
    changes = [(b"Wrong clocks", b"Right clocks"), (b'"mean":100', b'"mean":900'), (b'"origin":"k', b'"origin":"K')]
    files = [b"", b"text", tar, *(packed[:end] for end in range(1, len(packed) - 4, 499))]
    files += [packed[:at] + bytes([packed[at] ^ 4]) + packed[at + 1 :] for at in range(40, len(packed), 499)]
    files += [zstd.compress(tar.replace(*change)) for change in changes]
    for data in files:
        with pytest.raises(ExpectedError, match="damaged, cut short or not a backup"):
            archive.checked(io.BytesIO(data), KEPT)
    with pytest.raises(ExpectedError, match="has format 9"):
        archive.checked(io.BytesIO(zstd.compress(tar.replace(b'{"format":1', b'{"format":9'))), KEPT)


@pytest.mark.long
async def test_real_files_of_every_format_audit_before_and_after_a_restore(api, scratch_server, shared_data, tmp_path):
    folders = ("flashinfer-bench", "kernelbench", "nvbench", "sol-execbench")
    outcomes = read_all([shared_data / folder for folder in folders], ImportOptions(observed_at="2026-08-01T00:00:00Z"))
    assert (await import_outcomes(api.store, outcomes)).new["Run"] > 100
    before = await audit(api.store)
    await back_up(api.store.database, tmp_path / "backup")
    await empty(api, scratch_server)
    await restore_from(api, tmp_path / "backup")
    after = await audit(api.store)
    assert (before.damage, after.damage, after.root_hash) == ([], [], before.root_hash)
