"""A large ranking stays whole when chunks of it empty."""

import pytest

from graph_api.store.model import summary
from tests.support import records as make

RANKING = "{ comparisonGroups { nodes { leader { primary { value } } ranking { nodes { rank primary { value } } } } } }"
RANK = "query ($ref: String!) { run(ref: $ref) { rank } }"


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(summary, "CHUNK_SIZE", 3)


async def ranking(api, as_of=None):
    [group] = (await api.data(RANKING, as_of=as_of))["comparisonGroups"]["nodes"]
    assert group["leader"]["primary"] == group["ranking"]["nodes"][0]["primary"]
    return [(run["rank"], run["primary"]["value"]) for run in group["ranking"]["nodes"]]


@pytest.mark.parametrize("kept", [[1, 2, 3], [4, 5, 6, 7], [7]])
async def test_a_retraction_can_leave_one_chunk_or_take_the_first(api, kept):
    cheat = make.implementation("cheat")
    runs = [make.run(value, second=value, of=make.IMPLEMENTATION if value in kept else cheat) for value in range(1, 8)]
    await api.write(*make.facts(*runs))
    await api.write(make.correction("retraction", "Implementation", cheat.digest))
    assert await ranking(api) == list(enumerate(kept, 1))
    text = "MATCH (group:ComparisonGroup) UNWIND group.top AS at MATCH (run:Run {at: at}) RETURN run.value"
    assert [value for [value] in await api.store.database.rows(text, {})] == kept


async def test_a_ranking_winds_back_to_a_chunk_that_no_later_write_touched(api):
    await api.write(*make.facts(*(make.run(value) for value in (1, 2, 3, 10, 11, 12, 13))))
    await api.write(*(make.correction("retraction", "Run", make.run(value).digest) for value in (10, 11, 12)))
    size = await api.write(*make.facts(make.run(14)))
    await api.write(*make.facts(*(make.run(value) for value in range(20, 30))))
    assert await ranking(api, size) == list(enumerate([1, 2, 3, 13, 14], 1))


async def test_a_ranking_that_a_retraction_has_replaced_is_made_once_for_all_its_pages(api):
    size = await api.write(*make.facts(*map(make.run, range(1, 20))))
    await api.write(make.correction("retraction", "Run", make.run(1).digest))
    database, trips = api.store.database, []
    for value in (19, 1, 7):
        before = database.round_trips
        assert await api.data(RANK, {"ref": make.run(value).digest}, as_of=size) == {"run": {"rank": value}}
        trips.append(database.round_trips - before)
    assert trips[0] > trips[1] == trips[2] == 1
