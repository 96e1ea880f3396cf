"""A fact that reaches very many runs takes several transactions, and still shows all at once."""

import asyncio
import random

import pytest

from graph_api.services.auditing.audit import audit
from graph_api.store.model import graph, summary
from graph_api.store.store import open_store
from graph_api.store.write import change, lock
from graph_api.store.write.storage import Neo4jStorage
from tests.support import records as make

CHEAT = make.implementation("cheat")
RETRACTION = make.correction("retraction", "Implementation", CHEAT.digest)
STANDINGS = """{
  log { size }
  runs(first: 100) { nodes { rank exclusions } }
  leaders { nodes { digest } }
  findings(kind: IMPLAUSIBLE_LEAD) { totalCount }
}"""


@pytest.fixture
async def before(api, monkeypatch):
    monkeypatch.setattr(summary, "CHUNK_SIZE", 3)
    monkeypatch.setattr(change, "MOST_RUNS_AT_ONCE", 8)
    chance, runs = random.Random(0), []
    for second in range(40):
        of, value = chance.choice([(CHEAT, chance.choice([1, 20, 300])), (make.IMPLEMENTATION, chance.randint(50, 99))])
        source = ["synthetic", None][second % 2]
        runs.append(make.run(value, second=second, of=of, on=make.workload(1 + second % 2), source=source))
    await api.write(*make.facts(*runs))
    return await api.data(STANDINGS)


async def retracted_runs(api):
    runs = (await api.data("{ runs(first: 100) { nodes { exclusions implementation { digest } } } }"))["runs"]["nodes"]
    return {(run["implementation"]["digest"] == CHEAT.digest, "RETRACTED" in run["exclusions"]) for run in runs}


async def test_readers_see_none_of_it_until_they_see_all(api, before, monkeypatch):
    work_off, seen = lock.work_off, []

    async def read_first(*arguments):
        seen.append(await api.data(STANDINGS + " " * len(seen)))  # another text, so that no cached answer serves
        return await work_off(*arguments)

    monkeypatch.setattr(lock, "work_off", read_first)
    await asyncio.gather(api.write(RETRACTION), api.write(*make.facts(make.run(10, of=CHEAT))))
    assert seen == [before] * 6
    assert await retracted_runs(api) == {(True, True), (False, False)}
    assert (await audit(api.store)).damage == []
    await api.write(make.correction("reinstatement", "Implementation", CHEAT.digest))
    assert await retracted_runs(api) == {(True, False), (False, False)}
    assert (await audit(api.store)).damage == []


@pytest.mark.parametrize("finish", ["sending it again", "an audit, then any write"])
async def test_one_that_is_cut_short_stays_unseen_until_it_is_finished(
    api, before, scratch_server, monkeypatch, finish
):
    work_off = lock.work_off

    async def die_halfway(nodes, size, backlog):
        if backlog.start > 20:
            raise ZeroDivisionError
        return await work_off(nodes, size, backlog)

    monkeypatch.setattr(lock, "work_off", die_halfway)
    with pytest.raises(ZeroDivisionError):
        await api.write(RETRACTION)
    async with open_store(*scratch_server):
        assert await api.data(STANDINGS + " ") == before
    monkeypatch.setattr(lock, "work_off", work_off)
    if finish == "sending it again":
        assert await api.write(RETRACTION) == before["log"]["size"] + 1
    else:
        assert (await audit(api.store)).damage == []
        await api.write()
    assert await retracted_runs(api) == {(True, True), (False, False)}


@pytest.mark.parametrize("late", [CHEAT, make.ENVIRONMENT, make.WORKLOAD, RETRACTION], ids=lambda each: each.kind)
async def test_one_in_the_middle_of_a_batch_changes_few_runs_in_each_transaction(api, monkeypatch, late):
    monkeypatch.setattr(change, "MOST_RUNS_AT_ONCE", 8)
    await api.write(*make.facts(*(make.run(value, second=value, of=CHEAT) for value in range(1, 41))))
    save, changed = Neo4jStorage.save, []

    async def count_first(storage, nodes):
        changed.append(len(nodes.changed(graph.RUN)))
        await save(storage, nodes)

    monkeypatch.setattr(Neo4jStorage, "save", count_first)
    middle = [late] if late is RETRACTION else make.facts(late)
    receipt = await api.store.write([*make.facts(make.run(50)), *middle, *make.facts(make.run(60))])
    assert receipt.size == (await api.data("{ log { size } }"))["log"]["size"] == 44
    assert max(changed) <= 8 and sum(changed) >= 42
    assert (await audit(api.store)).damage == []
