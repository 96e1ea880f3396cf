import asyncio
import json
from contextlib import asynccontextmanager
from itertools import count
from random import Random

import httpx
import pytest
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed, InvalidStatus

from graph_api.policy.roles import Role
from graph_api.services.tokens import caller_of, create_token
from tests.support.records import correction, environment, facts, implementation, run, workload
from tests.support.waiting import eventually

CHANGES = """subscription ($after: Long, $group: String, $workload: String, $records: Boolean! = false) {
  changes(after: $after, group: $group, workload: $workload, newRecordsOnly: $records) {
    logIndex kind time subject { __typename ... on Run { digest rank } }
  }
}"""
NEW_WORKLOADS = map(workload, count(100))


class Socket:
    def __init__(self, connection):
        self.connection = connection

    async def send(self, **message):
        await self.connection.send(json.dumps(message))

    async def receive(self):
        return json.loads(await asyncio.wait_for(self.connection.recv(), 30))

    async def start(self, query, name="1", **variables):
        await self.send(type="subscribe", id=name, payload={"query": query, "variables": variables})

    async def changes(self, number):
        payloads = [(await self.receive())["payload"] for _ in range(number)]
        assert all("data" in payload and "errors" not in payload for payload in payloads), payloads
        return [payload["data"]["changes"] for payload in payloads]


def connection_to(server, **options):
    url = server.url.replace("http", "ws") + "/graphql"
    return connect(url, subprotocols=["graphql-transport-ws"], proxy=None, max_queue=None, open_timeout=60, **options)


@asynccontextmanager
async def socket_to(server, **payload):
    async with connection_to(server) as connection:
        socket = Socket(connection)
        await socket.send(type="connection_init", payload=payload)
        assert await socket.receive() == {"type": "connection_ack"}
        yield socket


async def replay(server, number, **variables):
    async with socket_to(server) as socket:
        await socket.start(CHANGES, **variables)
        return await socket.changes(number)


@asynccontextmanager
async def event_stream(server, headers=(), **variables):
    """Yields an iterator of events, each a dict of its fields."""

    async def events(response):
        event = {}
        async for line in response.aiter_lines():
            if line:
                event.update([line.split(":", 1)])
            else:
                yield {name: value.strip() for name, value in event.items()}
                event = {}

    asked = {"params": {"query": CHANGES, "variables": json.dumps(variables)}}
    async with (
        httpx.AsyncClient(
            timeout=30, trust_env=False, headers={"accept": "text/event-stream", **dict(headers)}
        ) as http,
        http.stream("GET", f"{server.url}/graphql", **asked) as response,
    ):
        yield events(response)


async def test_a_replay_names_the_subject_of_every_entry(server):
    changes = await replay(server, 7, after=-1)
    assert [change["logIndex"] for change in changes] == list(range(7))
    labels = ["Snapshot", "Operation", "Workload", "Implementation", "Protocol", "Environment", "Run"]
    assert [change["subject"]["__typename"] for change in changes] == labels
    assert (changes[-1]["kind"], changes[-1]["subject"]) == (
        "manifest",
        {"__typename": "Run", "digest": run(1000).digest, "rank": 1},
    )


async def test_reconnecting_during_writes_misses_and_repeats_nothing(server, stocked):
    random, on = Random(1), next(NEW_WORKLOADS)
    start = server.post("{ __typename }").json()["extensions"]["logSize"]

    async def write():
        for batch in range(6):
            await stocked.write(*facts(*(run(1 + batch * 50 + number, on=on) for number in range(50))))

    writing, seen = asyncio.create_task(write()), [start - 1]
    while missing := start + 299 - seen[-1]:
        changes = await replay(server, min(random.randint(1, 90), missing), after=seen[-1])
        seen += [change["logIndex"] for change in changes]
    await writing
    assert seen[1:] == list(range(start, start + 300))


async def test_an_event_stream_starts_now_and_resumes_from_its_last_id(server, stocked):
    async with event_stream(server) as events:
        position = int((await anext(events))["id"])
        size = await stocked.write(*facts(run(7001), run(7002)))
        first = await anext(events)
    assert (position, first["event"], first["id"]) == (size - 3, "next", str(size - 2))
    async with event_stream(server, {"last-event-id": first["id"]}, after=-1) as events:
        await anext(events)
        assert json.loads((await anext(events))["data"])["data"]["changes"]["subject"]["digest"] == run(7002).digest
    await asyncio.to_thread(eventually, lambda: server.metric("subscriptions") == 0)


async def test_filters_pass_runs_and_whatever_bears_on_them(server, stocked):
    on, kernel, other_gpu = next(NEW_WORKLOADS), implementation("filtered"), environment("NVIDIA B200")
    here, beside, elsewhere = run(1, on=on, of=kernel), run(2, on=on, within=other_gpu), run(7003)
    start = await stocked.write(*facts(on, kernel, other_gpu))
    await stocked.write(*facts(elsewhere, here, beside))
    targets = [("Run", elsewhere), ("Run", beside), ("Implementation", kernel)]
    await stocked.write(*(correction("retraction", label, target.digest) for label, target in targets))
    caller = await caller_of(stocked.store, await create_token(stocked.store, "witness", Role.CONTRIBUTOR))
    attest = "mutation ($input: AttestInput!) { attest(input: $input) { attestation { digest logIndex } } }"
    attested, subject = [], here.digest
    for kind in "ENVIRONMENT_NOTE", "REPLY":
        given = {"input": {"subject": subject, "kind": kind, "text": "Synthetic."}}
        made = (await stocked.data(attest, given, caller=caller))["attest"]["attestation"]
        subject = made["digest"]
        attested.append((made["logIndex"] - start, "Attestation"))
    found = await stocked.data("query ($r: String!) { run(ref: $r) { comparisonGroup { key } } }", {"r": here.digest})

    async def passed(number, **wanted):
        changes = await replay(server, number, after=-1, **wanted)
        return [(change["logIndex"] - start, change["subject"]["__typename"]) for change in changes]

    assert await passed(4, group=found["run"]["comparisonGroup"]["key"]) == [(1, "Run"), (5, "Correction"), *attested]
    expected = [(1, "Run"), (2, "Run"), (4, "Correction"), (5, "Correction"), *attested]
    assert await passed(6, workload=on.digest[7:20]) == expected


async def test_new_records_are_judged_as_they_arrived(server, stocked):
    on = next(NEW_WORKLOADS)
    first, slower, best, after_retraction, last = (run(value, on=on) for value in (50, 60, 10, 40, 5))
    tied, failed = run(10, on=on, second=1), run(1, on=on, status="incorrect_numerical")
    start = await stocked.write(*facts(on))
    await stocked.write(*facts(first, slower, failed, best, tied))
    await stocked.write(*(correction("retraction", "Run", each.digest) for each in (best, tied)))
    await stocked.write(*facts(after_retraction, run(45, on=on), last))
    changes = await replay(server, 4, after=start - 1, records=True)
    assert [each["subject"]["digest"] for each in changes] == [
        each.digest for each in (first, best, after_retraction, last)
    ]


@pytest.mark.parametrize(
    ("query", "code"),
    [
        ("subscription { changes(after: 999999) { kind } }", "POSITION_INVALID"),
        ("subscription { changes(after: -2) { kind } }", "POSITION_INVALID"),
        ('subscription { changes(group: "00000000") { kind } }', "NOT_FOUND"),
        ("subscription { changes { nothing } }", "GRAPHQL_VALIDATION_FAILED"),
        ("{ runs(first: 500) { nodes { workload { runs(first: 500) { nodes { id } } } } } }", "COST_EXCEEDED"),
        (
            "subscription { changes { subject { ... on Workload { runs(first: 500) { nodes { workload {"
            "runs(first: 500) { nodes { id } } } } } } } } }",
            "COST_EXCEEDED",
        ),
    ],
)
async def test_a_socket_refuses_an_operation_and_goes_on(server, query, code):
    async with socket_to(server) as socket:
        await socket.start(query)
        refusal = await socket.receive()
        assert (refusal["type"], refusal["payload"][0]["extensions"]["code"]) == ("error", code)
        await socket.start("{ __typename }")
        assert (await socket.receive())["payload"]["data"] == {"__typename": "Query"}
        assert await socket.receive() == {"id": "1", "type": "complete"}


async def test_an_error_below_one_change_spoils_no_other(server):
    query = "subscription { changes(after: 1) { subject { ... on Workload { runs(first: -1) { totalCount } } } } }"
    async with socket_to(server) as socket:
        await socket.start(query)
        spoilt, clean = [(await socket.receive())["payload"] for _ in range(2)]
    assert (spoilt["data"], spoilt["errors"][0]["path"]) == (
        {"changes": {"subject": None}},
        ["changes", "subject", "runs"],
    )
    assert (clean["data"], "errors" in clean) == ({"changes": {"subject": {}}}, False)


INIT = '{"type": "connection_init"}'
SUBSCRIBE = json.dumps({"type": "subscribe", "id": "1", "payload": {"query": CHANGES}})


@pytest.mark.parametrize(
    ("messages", "code"),
    [
        (["{"], 4400),
        ([SUBSCRIBE], 4401),
        (['{"type": "connection_init", "payload": {"authorization": "Bearer no"}}'], 4403),
        ([INIT, SUBSCRIBE, SUBSCRIBE], 4409),
        ([INIT, INIT], 4429),
        ([INIT, " " * 2**20 + SUBSCRIBE], 1009),
    ],
)
async def test_a_breach_of_the_protocol_closes_the_socket(server, messages, code):
    async with connection_to(server) as connection:
        with pytest.raises(ConnectionClosed) as closed:
            for message in messages:
                await connection.send(message)
            while True:
                await asyncio.wait_for(connection.recv(), 30)
    assert closed.value.rcvd.code == code


async def test_another_site_cannot_open_a_socket(server):
    with pytest.raises(InvalidStatus, match="403"):
        await connection_to(server, origin="https://other.example.org")


async def test_a_subscriber_that_stops_reading_stops_the_reading_of_the_log(server, stocked):
    on = next(NEW_WORKLOADS)
    await stocked.write(*facts(*(run(1 + number, on=on) for number in range(300))))
    query = f"subscription {{ changes(after: -1) {{ logIndex {'padding' * 13_000}: kind }} }}"  # 90 kB an event
    body = {"json": {"query": query}, "headers": {"accept": "text/event-stream"}}
    with server.http.stream("POST", "/graphql", **body) as response:
        ids = (int(line[3:]) for line in response.iter_lines() if line.startswith("id:"))
        assert [next(ids), next(ids)] == [-1, 0]  # so the server holds its first batch of events
        held = server.metric("resident_bytes")
        size = await stocked.write(*facts(*(run(1000 + number, on=on) for number in range(600))))
        await replay(server, 1, after=size - 2)  # so the server knows of the write
        assert server.metric("resident_bytes") - held < 600 * 90_000 / 2
        assert [next(ids) for _ in range(1, size)] == list(range(1, size))
