import asyncio
from contextlib import AsyncExitStack

import pytest

from graph_api.store.db.database import Database
from graph_api.store.db.indexes import Index, ensure_indexes

WANTED = [
    Index("sample_id", "Sample", ("id",), "UNIQUE"),
    Index("sample_order", "Sample", ("kind", "order")),
    Index("sample_words", "Sample", ("words",), "TEXT"),
    Index("sampled_at", "SAMPLED", ("at",), entity="RELATIONSHIP"),
]
SHOWN = [
    ["sample_id", "RANGE", ["id"], "sample_id"],
    ["sample_order", "RANGE", ["kind", "order"], None],
    ["sample_words", "TEXT", ["words"], None],
    ["sampled_at", "RANGE", ["at"], None],
]


async def samples(database, columns="name, type, properties, owningConstraint"):
    where = "name STARTS WITH 'sample' AND state = 'ONLINE'"
    return await database.rows(f"SHOW INDEXES YIELD * WHERE {where} RETURN {columns} ORDER BY name", {})


@pytest.fixture
async def database(api):
    yield (database := api.store.database)
    for name, constraint in await samples(database, "name, owningConstraint"):
        await database.rows(f"DROP {'CONSTRAINT' if constraint else 'INDEX'} {name}", {})


async def test_half_made_changed_and_retired_indexes_give_way_and_the_rest_are_untouched(database):
    for text in (
        "INDEX sample_id FOR (each:Sample) ON (each.id)",  # as a kill leaves a constraint
        "INDEX sample_order FOR (each:Sample) ON (each.order)",
        "CONSTRAINT sample_retired FOR (each:Sample) REQUIRE each.retired IS UNIQUE",
        "TEXT INDEX sample_words FOR (each:Sample) ON (each.words)",
        "CONSTRAINT samples_of_others FOR (each:OtherProgram) REQUIRE each.id IS UNIQUE",
    ):
        await database.rows(f"CREATE {text}", {})
    await database.rows("CALL db.awaitIndexes()", {})
    before = dict(await samples(database, "name, id"))
    await ensure_indexes(database, WANTED)
    assert await samples(database) == [*SHOWN, ["samples_of_others", "RANGE", ["id"], "samples_of_others"]]
    assert dict(await samples(database, "name, id"))["sample_words"] == before["sample_words"]


async def test_several_callers_can_make_the_indexes_at_once(database, scratch_server):
    async def after(seconds, own):
        await asyncio.sleep(seconds)
        await ensure_indexes(own, WANTED)

    async with AsyncExitStack() as stack:
        callers = [Database(scratch_server[0]) for _ in range(6)]
        for each in callers:
            stack.push_async_callback(each.close)
        await asyncio.gather(*(after(0.02 * number, each) for number, each in enumerate(callers)))
    assert await samples(database) == SHOWN
