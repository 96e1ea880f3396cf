import asyncio

import pytest

from graph_api.errors import ExpectedError
from graph_api.ledger.checkpoint import SignerKey
from graph_api.ledger.facts import SourceFact
from graph_api.services import log_key
from graph_api.services.auditing.audit import audit
from graph_api.services.rebuilding.upgrade import repair
from tests.auditing.history import QUESTIONS, write_history
from tests.support.failing import FailedHereError, failing_after
from tests.support.records import PARENTS, facts, run

DAMAGE = [
    "MATCH (run:Run) WITH run LIMIT 1 DETACH DELETE run",
    "MATCH (run:Run) SET run.title = 'Forged'",
    "MATCH (actor:Actor) SET actor:Run",
    "MATCH (first:LogSegment {start: 0}), (head:Head) CREATE (:Stray)-[:TO]->(first)-[:TO]->(head), ()",
    "MATCH (erased:Attestation) WHERE erased.erasedAt IS NOT NULL SET erased.text = 'Back', erased.erasedAt = null",
    "MATCH (last:LogEnd) DELETE last",
]


async def test_it_cures_damage_to_the_graph_and_leaves_the_log_as_it_is(api, cli):
    await write_history(api)
    database, note, answer = api.store.database, await log_key.checkpoint(api.store), await api.data(QUESTIONS)
    log = "MATCH (segment:LogSegment) RETURN elementId(segment), properties(segment) ORDER BY segment.end"
    before = await database.rows(log, {})
    for text in DAMAGE:
        await database.rows(text, {})
    assert answer["log"]["rootHash"] in (await cli("rebuild")).stdout
    assert (await audit(api.store, note)).damage == []
    assert await api.data(QUESTIONS) == answer
    assert await database.rows(log, {}) == before
    assert await api.write(SourceFact("later")) == answer["log"]["size"] + 1


async def test_readers_and_writers_get_a_whole_graph_or_a_refusal(api):
    await api.write(*facts(*PARENTS, *map(run, range(1, 40))))
    question = "{ runs(first: 50) { totalCount nodes { rank } } leaders { totalCount } }"
    whole, written, refused = await api.data(question), set(), 0
    rebuilding = asyncio.create_task(repair(api.store))
    while not rebuilding.done():
        answer = await api.answer(question + " " * len(written))
        if "errors" in answer:
            assert {error["extensions"]["code"] for error in answer["errors"]} == {"DATABASE_UNAVAILABLE"}
            refused += 1
        else:
            assert answer["data"] == whole
        try:
            await api.write(SourceFact(slug := f"meanwhile-{len(written)}"))
            written.add(slug)
        except ExpectedError as refusal:
            assert "being rebuilt" in refusal.message
            await asyncio.sleep(0.4)
    await rebuilding
    slugs = {slug for [slug] in await api.store.database.rows("MATCH (source:Source) RETURN source.slug", {})}
    assert refused and slugs - {"synthetic"} == written
    assert (await audit(api.store)).damage == []


async def test_any_command_finishes_one_that_was_cut_short(api, cli):
    await api.write(*facts(*PARENTS, run(1)))
    with pytest.raises(FailedHereError), failing_after(12):
        await repair(api.store)
    assert "intact" in (await cli("audit")).stdout


async def test_a_log_that_contradicts_the_last_checkpoint_does_not_replace_the_graph(api):
    size = await api.write(*facts(*PARENTS))
    folder = log_key.KeyFolder(api.store.settings.data_dir, await log_key.log_origin(api.store))
    folder.install(signer := SignerKey.generate(folder.origin))
    for signed in (size, size + 1):
        folder.checkpoint_file(signer).write_text(signer.sign(signed, bytes(32)))
        with pytest.raises(ExpectedError, match="contradicts the data folder's last checkpoint"):
            await repair(api.store)
    assert (await api.store.view()).size == size
