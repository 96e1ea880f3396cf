"""A wrong clock falsifies no entry's time but its own."""

import time

import pytest

from graph_api.ledger.facts import SourceFact
from graph_api.ledger.leaves import read_leaf
from graph_api.store.read.log import leaves_between
from graph_api.store.write.change import entry_of
from graph_api.times import micros_of, time_of

YEAR = 365 * 86400 * 10**6


def now():
    return time.time_ns() // 1000


async def time_of_last(api):
    size = (await api.store.view()).size
    [leaf] = await leaves_between(api.store.database, size - 1, size)
    return micros_of(read_leaf(leaf).time)


async def size_at(api, micros):
    return (await api.data("{ log { size } }", as_of=time_of(micros)))["log"]["size"]


async def test_the_clock_of_a_writer_counts_for_nothing(api, monkeypatch):
    before = now()
    with monkeypatch.context() as patch:
        patch.setattr(time, "time_ns", lambda: (before + YEAR) * 1000)
        await api.write(SourceFact("synthetic"))
    assert before <= await time_of_last(api) <= now()


@pytest.mark.parametrize("error", [YEAR, -YEAR])
async def test_entries_around_a_wrong_time_keep_their_own(api, error):
    sizes = {}
    for number in range(5):
        before = now()
        if number == 2:
            for part in range(2):
                await api.store.write_one(entry_of(SourceFact(f"wrong-{part}"), time_of(before + error + part)))
        size = await api.write(*(SourceFact(f"synthetic-{number}-{each}") for each in range(1 + number % 2 * 300)))
        written = await time_of_last(api)
        assert before <= written <= now()
        sizes[written] = size
    found = {written: await size_at(api, written) for written in sizes}
    if error < 0:  # by then the log may have held them
        second = list(sizes)[1]
        sizes[second] += 2
    assert found == sizes
    assert await size_at(api, now() + 2 * YEAR) == size
    assert await size_at(api, now() - 2 * YEAR) == 0
