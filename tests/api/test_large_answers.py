"""Answers that would be too large, and lists that writers can lengthen."""

import json

import pytest

from graph_api.schema.engine import Engine, Request
from graph_api.schema.feed import Feed
from graph_api.store.store import open_store
from tests.support.api import Api
from tests.support.records import PARENTS, correction, facts, run, snapshot

LABELS = {f"label_{number}": "é" * 100 for number in range(1000)}  # 217 kB


@pytest.fixture
async def small(api, scratch_server):
    """Ten runs with large manifests, behind a limit of 1 MiB."""
    await api.write(*facts(*PARENTS, *(run(value, labels=LABELS) for value in range(1, 11))))
    address, settings = scratch_server
    async with open_store(address, settings.model_copy(update={"max_answer_mb": 1})) as store:
        yield Api(store)


def aliases(count, field):
    return " ".join(f"a{number}: {field}" for number in range(count))


async def test_an_answer_is_whole_within_the_limit_and_refused_past_it(small):
    within = await small.data("{ runs(first: 4) { nodes { manifest } } a: runs(first: 500) { nodes { id } } }")
    assert [each["manifest"]["metadata"]["labels"] for each in within["runs"]["nodes"]] == [LABELS] * 4
    # Its share of the limit is far less than this manifest, which therefore comes by a second round trip.
    one = await small.data("query ($ref: String!) { run(ref: $ref) { manifest } }", {"ref": run(1).digest})
    assert one["run"]["manifest"]["metadata"]["labels"] == LABELS
    for query in (
        "{ runs(first: 5) { nodes { manifest } } }",
        "{ runs(first: 10) { nodes { metadata { name } } } }",
        f"{{ {aliases(9, 'runs(first: 1) { nodes { manifest } }')} }}",
        f"{{ runs(first: 1) {{ nodes {{ {aliases(5, 'manifest')} }} }} }}",
        f"{{ runs(first: 1) {{ nodes {{ {aliases(5, 'logEntry { leaf }')} }} }} }}",
        f"{{ runs(first: 1) {{ nodes {{ metadata {{ {aliases(6, 'labels { value }')} }} }} }} }}",
        f"{{ runs {{ nodes {{ workload {{ runs {{ nodes {{ {'a' * 20_000}: rank }} }} }} }} }} }}",
    ):
        answer = await small.answer(query)
        assert "data" not in answer and answer["errors"][0]["extensions"] == {"code": "LIMIT_EXCEEDED"}, query[:80]


async def test_many_small_values_are_refused_too(small, api):
    error = await api.error(f"{{ runs {{ nodes {{ metadata {{ {aliases(25, 'labels { a: name }')} }} }} }} }}")
    assert "400,000 values" in error["message"]


async def test_events_that_are_too_large_together_come_in_smaller_lots(small):
    feed = Feed(Engine(small.store))
    feed._size = (await small.store.view()).size

    async def authorize():
        pass

    values = []
    async for event in feed.follow(
        Request("subscription { changes(after: -1) { subject { ... on Run { manifest } } } }"), None, authorize
    ):
        if event.answer and (found := json.loads(event.answer.body)["data"]["changes"]["subject"]):
            values.append(found["manifest"]["spec"]["timing"]["latencyNs"]["mean"])
        if len(values) == 10:
            break
    assert values == list(range(1, 11))


@pytest.mark.long
async def test_origins_and_corrections_are_bounded_and_can_be_paged_whole(api, cli):
    only, files = run(1), [f"synthetic-{number}" for number in range(25)]
    await api.write(*facts(*PARENTS), *(fact for file in files for fact in facts(only, file=file)))
    for number in range(24):
        kind = "reinstatement" if number % 2 else "retraction"
        await api.write(correction(kind, "Snapshot", snapshot(files[-1]).digest, str(number)))
    query = """query ($ref: String!) { run(ref: $ref) {
      origins { snapshot { name } } corrections { reason } provenance { nodes { id } edges { to } }
      allOrigins { totalCount } allCorrections { totalCount } lineage(format: TURTLE)
    } }"""
    found = (await api.data(query, {"ref": only.digest}))["run"]
    assert [origin["snapshot"]["name"] for origin in found["origins"]] == files[:20]
    assert [int(each["reason"]) for each in found["corrections"]] == list(range(4, 24))
    assert (found["allOrigins"], found["allCorrections"]) == ({"totalCount": 25}, {"totalCount": 24})
    nodes = {node["id"] for node in found["provenance"]["nodes"]}
    assert sum(node.startswith("Snapshot") for node in nodes) == 20
    assert {edge["to"] for edge in found["provenance"]["edges"]} <= nodes

    async def every(field, selected):
        page = f"{field}(first: 7, after: $after) {{ nodes {{ {selected} }} pageInfo {{ hasNextPage endCursor }} }}"
        text = f"query ($ref: String!, $after: String) {{ run(ref: $ref) {{ {page} }} }}"
        return await api.pages(text, "run", field, ref=only.digest)

    assert [origin["snapshot"]["name"] for origin in await every("allOrigins", "snapshot { name }")] == files
    assert [int(each["reason"]) for each in await every("allCorrections", "reason")] == list(range(24))
    [traced] = json.loads((await cli("trace", only.digest, "--json")).stdout)["runs"]
    assert [origin["snapshot"]["name"] for origin in traced["origins"]] == files
