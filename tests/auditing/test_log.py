import asyncio
import shutil
from base64 import b64decode

import pytest

from graph_api.errors import ExpectedError
from graph_api.ledger import merkle
from graph_api.ledger.checkpoint import SignerKey, VerifierKey
from graph_api.ledger.facts import SourceFact
from graph_api.services import log_key
from graph_api.store.store import Store, open_store
from tests.ledger.go_check import go_check
from tests.ledger.samples import subtree_hash
from tests.support.records import PARENTS, facts, run

ENTRIES = """query($after: String, $since: Long! = 0) { log { entries(since: $since, first: 200, after: $after) {
  nodes { index leaf inclusionProof } pageInfo { hasNextPage endCursor } } } }"""
PROOFS = "query($old: Long!) { log { checkpoint verifierKey rootHash consistencyProof(fromSize: $old) } }"


async def grow(api, *counts):
    size = (await api.store.view()).size
    for count in counts:
        size = await api.write(*(SourceFact(f"synthetic-{size + number}") for number in range(count)))
    return size


async def test_every_proof_holds_at_every_position_and_go_agrees(api):
    size = await grow(api, 1, 2, 252, 1, 300, 1, 473)
    entries = await api.pages(ENTRIES, "log", "entries")
    hashes = [merkle.leaf_hash(entry["leaf"].encode()) for entry in entries]
    assert [entry["index"] for entry in entries] == list(range(size))
    assert await api.pages(ENTRIES, "log", "entries", since=800) == entries[800:]
    earlier = []
    for old in (0, 1, 100, 255, 256, 257, 512, 557, 1024, size):
        then, now = (
            (await api.data(PROOFS, {"old": 0}, as_of=old))["log"],
            (await api.data(PROOFS, {"old": old}))["log"],
        )
        key = VerifierKey.parse(now["verifierKey"])
        signed = key.open(then["checkpoint"])
        assert (signed.size, signed.root) == (old, subtree_hash(hashes[:old]))
        assert b64decode(then["rootHash"]) == signed.root
        proof = list(map(b64decode, now["consistencyProof"]))
        merkle.verify_consistency(old, signed.root, size, key.open(now["checkpoint"]).root, proof)
        earlier.append((then["checkpoint"], now["consistencyProof"]))
    proved = [(entry["index"], entry["leaf"], entry["inclusionProof"]) for entry in entries]
    assert go_check(key.text, now["checkpoint"], proved, earlier[1:]) == (key.origin, size)


async def test_a_run_carries_its_own_proof_and_later_entries_are_invisible(api):
    size = await api.write(*facts(*PARENTS, run(1), run(2)))
    await grow(api, 1)
    query = "{ log { rootHash } runs { nodes { manifest logEntry { index kind leaf inclusionProof } } } }"
    data = await api.data(query, as_of=size)
    assert len(data["runs"]["nodes"]) == 2
    for node in data["runs"]["nodes"]:
        entry, root = node["logEntry"], b64decode(data["log"]["rootHash"])
        assert f'"mean":{node["manifest"]["spec"]["timing"]["latencyNs"]["mean"]}' in entry["leaf"]
        proof = list(map(b64decode, entry["inclusionProof"]))
        merkle.verify_inclusion(merkle.leaf_hash(entry["leaf"].encode()), entry["index"], size, proof, root)
    past = await api.data(f"{{ log {{ a: entry(index: {size}) b: entry(index: -1) }} }}", as_of=size)
    assert past["log"] == {"a": None, "b": None}
    for field in (
        f"inclusionProof(index: {size})",
        "consistencyProof(fromSize: 99)",
        "entries(since: 99) { totalCount }",
    ):
        assert (await api.error(f"{{ log {{ {field} }} }}", as_of=size))["code"] == "OUT_OF_RANGE"


async def test_signers_that_start_together_share_one_owner_only_key(api):
    await grow(api, 3)
    notes = await asyncio.gather(*(log_key.checkpoint(api.store) for _ in range(8)))
    assert len(set(notes)) == 1
    folder = log_key.KeyFolder(api.store.settings.data_dir, await log_key.log_origin(api.store)).key_file.parent
    assert [path.stat().st_mode & 0o077 for path in (folder, *folder.iterdir())] == [0] * 4


async def test_a_second_machine_signs_only_with_a_copy_of_the_key(api, tmp_path):
    await grow(api, 3)
    note, key = await log_key.checkpoint(api.store), await log_key.verifier_key(api.store)
    other = Store(api.store.database, api.store.settings.model_copy(update={"data_dir": tmp_path}))
    assert await log_key.verifier_key(other) == key
    with pytest.raises(ExpectedError, match="Copy the key"):
        await log_key.checkpoint(other)
    shutil.copytree(api.store.settings.data_dir / "log", tmp_path / "log")
    assert await log_key.checkpoint(other) == note


async def test_a_rolled_back_log_is_not_signed_until_it_has_a_new_key(api):
    database, origin = api.store.database, await log_key.log_origin(api.store)
    await grow(api, 2)
    [[last]] = await database.rows("MATCH (last:LogEnd) RETURN properties(last)", {})
    await grow(api, 2)
    await log_key.checkpoint(api.store)
    await database.rows("MATCH (n) WHERE n.start >= 2 OR n.at >= 2 DELETE n", {})
    await database.rows("MATCH (last:LogEnd), (head:Head) SET last = $last, head.size = 2", {"last": last})
    for finding in ("now holds only 2", "no longer starts with", "no longer starts with"):
        error = await api.error("{ log { checkpoint } }")
        assert error["code"] == "LOG_CONTRADICTED" and finding in error["message"]
        await grow(api, 2)
    await log_key.adopt_key(api.store, signer := SignerKey.generate(origin))
    assert signer.verifier.open((await api.data("{ log { checkpoint } }"))["log"]["checkpoint"]).size == 8


async def test_a_store_of_a_newer_format_is_refused_untouched(api, scratch_server):
    await grow(api, 2)
    everything = "MATCH (n) RETURN properties(n) ORDER BY elementId(n)"
    await api.store.database.rows("MATCH (head:Head) SET head.format = 99, head.size = 1", {})
    before = await api.store.database.rows(everything, {})
    with pytest.raises(ExpectedError, match="format 99"):
        async with open_store(*scratch_server):
            pass
    assert await api.store.database.rows(everything, {}) == before
