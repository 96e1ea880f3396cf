"""Writes that wait side by side share a transaction, and each caller still gets its own outcome."""

import asyncio
from dataclasses import replace

import pytest

from graph_api.errors import ExpectedError
from graph_api.services.auditing.audit import audit
from graph_api.store.db.statements import statement
from graph_api.store.write.change import entry_of
from graph_api.store.write.queue import WriteQueue
from tests.support import records as make


async def test_each_caller_gets_its_own_results_from_one_transaction(api):
    runs = [make.run(value) for value in range(1, 9)]
    stray = make.correction("retraction", "Run", make.run(99).digest)
    writes = [make.facts(run) for run in runs] + [[stray], make.facts(runs[0])]
    *firsts, refused, again = await asyncio.gather(*map(api.store.write, writes))
    assert [tuple(receipt.results[1]) for receipt in firsts] == [(run.digest, True) for run in runs]
    assert [result.code for result in refused.results] == ["NOT_FOUND"]
    assert [result.new for result in again.results] == [False, False]
    assert await api.store.database.rows("MATCH (segment:LogSegment) RETURN segment.end", {}) == [[9]]
    assert (await audit(api.store)).damage == []


async def test_a_write_that_breaks_fails_alone(api):
    snapshot, fact = map(entry_of, make.facts(make.run(1)))
    unstorable = snapshot._replace(fact=replace(snapshot.fact, digest="other", importer_version={"a": 1}))
    broken, kept = await asyncio.gather(
        api.store.writes.write([unstorable]), api.store.writes.write([snapshot, fact]), return_exceptions=True
    )
    assert isinstance(broken, RuntimeError)
    assert kept.size == 2


async def test_a_write_is_shed_while_the_one_before_it_has_outlasted_the_deadline(api):
    queue = WriteQueue(api.store.database, patience_seconds=0)

    async def hold_the_lock(transaction):
        await transaction.rows(statement("writes/lock_log_end"))
        stuck = asyncio.create_task(queue.write([entry_of(make.snapshot("first"))]))
        await asyncio.sleep(0.01)
        with pytest.raises(ExpectedError) as raised:
            await queue.write([entry_of(make.snapshot("second"))])
        assert raised.value.code == "OVERLOADED"
        return stuck

    assert (await (await api.store.database.transact(hold_the_lock))).size == 1
    assert (await queue.write([entry_of(make.snapshot("second"))])).size == 2


async def test_closing_answers_every_caller_who_still_waits(api):
    queue = WriteQueue(api.store.database, patience_seconds=60)

    async def hold_the_lock(transaction):
        await transaction.rows(statement("writes/lock_log_end"))
        writes = []
        for name in ("in progress", "waiting"):
            writes.append(asyncio.create_task(queue.write([entry_of(make.snapshot(name))])))
            await asyncio.sleep(0.01)
        await queue.close()
        return writes

    writes = await api.store.database.transact(hold_the_lock)
    errors = await asyncio.wait_for(asyncio.gather(*writes, return_exceptions=True), 5)
    assert [error.code for error in errors] == ["DATABASE_UNAVAILABLE"] * 2
