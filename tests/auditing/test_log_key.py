"""A key never signs two histories, and a damaged one is no dead end."""

import shutil

import pytest

from graph_api.ledger.facts import SourceFact
from graph_api.services import log_key
from graph_api.services.backups.backup import back_up
from graph_api.store.store import set_up
from tests.support.api import wipe


async def key_file(api):
    return log_key.KeyFolder(api.store.settings.data_dir, await log_key.log_origin(api.store)).key_file


@pytest.mark.parametrize("damage", [b"", b"\xff\0 not a key"])
async def test_a_damaged_key_is_replaced_by_either_way_out_and_kept(api, cli, tmp_path, damage):
    await api.write(SourceFact("synthetic"))
    note, key = await log_key.checkpoint(api.store), await key_file(api)
    shutil.copy(key, tmp_path / "copy")
    key.write_bytes(damage)
    assert "--new-log-key" in (await api.error("{ log { checkpoint } }"))["message"]
    await cli("restore", "--log-key", tmp_path / "copy")
    assert await log_key.checkpoint(api.store) == note
    key.write_bytes(damage + b"again")
    await cli("restore", "--new-log-key")
    assert await log_key.checkpoint(api.store) != note
    assert {path.read_bytes() for path in key.parent.glob("*.damaged-key")} == {damage, damage + b"again"}


async def test_a_key_is_brought_only_to_a_log_that_has_all_it_signed(api, cli, scratch_server, tmp_path):
    database, old, new, alone = api.store.database, tmp_path / "old", tmp_path / "new", tmp_path / "alone.key"
    await api.write(SourceFact("synthetic"))
    await back_up(database, old)
    await api.write(SourceFact("later"))
    await back_up(database, new)
    note = await log_key.checkpoint(api.store)
    shutil.copy(await key_file(api), alone)
    beside = shutil.copytree((await key_file(api)).parent, tmp_path / "folder") / "log.key"

    async def new_folder():
        await wipe(*scratch_server)
        await set_up(database)

    async def refusals(*backup):
        for arguments, code in (
            ([beside], "LOG_CONTRADICTED"),
            ([beside, "--latest"], "LOG_CONTRADICTED"),
            ([alone], "CHECKPOINT_NEEDED"),
            ([alone, "--since", note], "LOG_CONTRADICTED"),
        ):
            assert code in (await cli("restore", *backup, "--log-key", *arguments, status=1)).stderr

    await new_folder()
    await refusals(old)
    assert (await api.store.view()).size == 0
    await cli("restore", old)
    await refusals()
    await api.write(SourceFact("something-else"))
    await refusals()
    for arguments in ([beside], [alone, "--since", note], [alone, "--latest"]):
        await new_folder()
        await cli("restore", new, "--log-key", *arguments)
        assert await log_key.checkpoint(api.store) == note
