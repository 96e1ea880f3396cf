import asyncio
import json
import random
from compression import zstd

import pytest

from graph_api.ledger.checkpoint import VerifierKey
from graph_api.ledger.facts import SourceFact
from graph_api.ledger.leaves import read_leaf
from graph_api.services import log_key
from graph_api.services.auditing.audit import audit
from graph_api.store.db.segments import leaves_in
from graph_api.store.model.summary import Summary
from graph_api.store.read.log import leaves_between
from graph_api.store.store import set_up
from graph_api.store.write.change import entry_of
from graph_api.store.write.writer import write
from tests.auditing.history import write_history
from tests.support import records
from tests.support.api import wipe
from tests.support.cases import long_after
from tests.support.commands import graph_api
from tests.support.records import PARENTS, correction, facts, run

BEST = "MATCH (n:Run {digest: $best})"
GROUP = "MATCH (:Run {digest: $best})-[:COMPARED_IN]->(n)"

# How to find a node, the property to change, its new value, and the label that the audit must name.
CHANGED = [
    (BEST, "value", "1.0", "Run"),
    (BEST, "manifest", "replace(n.manifest, '100', '1')", "Run"),
    (BEST, "title", "'Other'", "Run"),
    (BEST, "order", "'0'", "Run"),
    (BEST, "states", "[n.states[0]]", "Run"),
    (BEST, "runners", "null", "Run"),
    (BEST, "at", "1000000", "Run"),
    (BEST, "invented", "true", "Run"),
    (GROUP, "top", "reverse(n.top)", "ComparisonGroup"),
    (GROUP, "records", "n.summary", "ComparisonGroup"),
    (GROUP, "runCount", "[9, 0]", "ComparisonGroup"),
    (GROUP, "key", "'sha256:0'", "ComparisonGroup"),
    (GROUP, "implausibleAt", "null", "ComparisonGroup"),
    (GROUP, "members", "$bytes", "ComparisonGroup"),
    ("MATCH (n:Category {family: 'gemm', evidence: 0})", "status", "'timeout'", "Category"),
    ("MATCH (n:Move) WITH n LIMIT 1", "since", "0", "Move"),
    ("MATCH (n:Leader) WHERE n.until IS NOT NULL WITH n LIMIT 1", "until", "null", "Leader"),
    ("MATCH (n:LeaderCategory) WITH n LIMIT 1", "gaps", "0", "LeaderCategory"),
    ("MATCH (n:Finding) WITH n LIMIT 1", "details", "[]", "Finding"),
    ("MATCH (n:Protocol)", "seq", "7", "Protocol"),
    ("MATCH (n:Protocol)", "heldAt", "1000000", "Protocol"),
    ("MATCH (:Run {digest: $second})-[n:READ_FROM]->()", "locator", "'9'", "Run"),
    ("MATCH (n:Attestation {digest: $dispute})", "text", "'Right clocks.'", "Attestation"),
    ("MATCH (n:Attestation {digest: $rerun})", "standings", "null", "Attestation"),
    ("MATCH (n:Actor {name: 'Synthetic maintainer'})", "name", "'Another name'", "Actor"),
    ("MATCH (n:SigningKey) WHERE n.compromises <> []", "compromises", "null", "SigningKey"),
    ("MATCH (n:FilePiece {id: $snapshot + '/file/0'})", "data", "$bytes", "Snapshot"),
    ("MATCH (n:FilePiece {id: $snapshot + '/unpacked/0'})", "data", "$bytes", "Snapshot"),
    ("MATCH (n:LogSegment {start: 0})", "hashes", "$bytes", "Entry"),
    ("MATCH (n:LogSegment {start: 0})", "micros", "0", "LogSegment"),
    ("MATCH (n:LogEnd)", "frontier", "$bytes", "Log"),
]


async def cypher(api, text, **parameters):
    return await api.store.database.rows(text, parameters)


async def damaged(api, *arguments):
    return {(each.label, each.key) for each in (await audit(api.store, *arguments)).damage}


async def test_an_untouched_store_passes_and_each_changed_property_is_named(api):
    assert await damaged(api) == set()
    given = vars(await write_history(api)) | {"bytes": zstd.compress(random.Random(0).randbytes(40))}
    assert (await audit(api.store)).damage == []
    for match, name, value, label in CHANGED:
        change = f"{match} WITH n, n.{name} AS old SET n.{name} = {value} RETURN elementId(n), old"
        [[element, old]] = await cypher(api, change, **given)
        found = await damaged(api)
        assert {each for each, _ in found} == {label} and len(found) == 1, (match, name, found)
        pattern = "()-[n]->()" if "READ_FROM" in match else "(n)"
        await cypher(
            api, f"MATCH {pattern} WHERE elementId(n) = $id SET n[$name] = $old", id=element, name=name, old=old
        )
    assert await damaged(api) == set()


async def test_moved_added_and_deleted_records_and_edges_are_each_named(api):
    history = await write_history(api)
    given, expected = vars(history), set()
    [[group, packed]] = await cypher(api, f"{GROUP} RETURN n.id, n.summary", **given)
    summary = Summary.unpack(packed)
    [(chunk, places)] = summary.places.items()
    summary.places[chunk] = places[:-4] + (1).to_bytes(4, "little")  # the second run ties for first
    for tampering, named in [
        (f"{GROUP} SET n.summary = $ranks", [("ComparisonGroup", group)]),
        (
            "MATCH (n {digest: $early})-[e:ON]->(), ({digest: $best})-[:ON]->(w) DELETE e CREATE (n)-[:ON]->(w)",
            [("Run", history.early)],
        ),
        (f"{BEST} MATCH (o:Run {{digest: $second}}) CREATE (n)-[:SUPERSEDES]->(o)", [("Run", history.best)]),
        ("MATCH (:Run {digest: $second})-[e:UNDER]->() DELETE e", [("Run", history.second)]),
        ("MATCH (n:Correction {digest: $retraction}) DETACH DELETE n", [("Correction", history.retraction)]),
        (f"{BEST} CREATE (o:Run) SET o = n {{.*, digest: 'sha256:0', at: 1000000}}", [("Run", "sha256:0")]),
        (f"{BEST} SET n:Extra", [("Run:Extra", history.best)]),
        ("MATCH (n:Attestation {digest: $dispute}) DETACH DELETE n", [("Attestation", history.dispute)]),
        ("MATCH (n:Run {digest: $old}) DETACH DELETE n", [("Run", history.old)]),
    ]:
        await cypher(api, tampering, ranks=summary.pack(), **given)
        found = await damaged(api)
        assert found >= {*expected, *named} and not expected & set(named), tampering
        assert found == {*expected, *named} or "DETACH" in tampering  # its neighbours lose their edges
        expected = found


async def test_a_derived_row_that_is_missing_or_invented_is_named(api):
    await api.write(*facts(run(1)))
    [[key]] = await cypher(api, "MATCH (n:Leader) WITH n, n.id AS id SET n.id = id + '0' RETURN id")
    assert await damaged(api) == {("Leader", key), ("Leader", f"{key}0")}


async def test_a_store_without_the_end_of_its_log_is_refused_by_name(api, scratch_server):
    await cypher(api, "MATCH (n:LogEnd) DELETE n")
    done = graph_api(scratch_server[1], "audit")
    assert done.returncode == 1 and "`LogEnd` node is missing" in done.stderr


async def test_a_changed_leaf_and_a_truncated_log_are_found(api):
    await api.write(*facts(*PARENTS))
    fast = run(100)
    size = await api.write(*facts(fast))
    [[stored]] = await cypher(api, "MATCH (n:LogSegment {end: $size}) RETURN n.leaves", size=size)
    [leaf] = leaves_in(stored)
    changed = zstd.compress(leaf.replace(b'"mean":100', b'"mean":1'))
    await cypher(api, "MATCH (n:LogSegment {end: $size}) SET n.leaves = $changed", size=size, changed=changed)
    assert await damaged(api) >= {("Entry", str(size - 1)), ("Run", fast.digest)}
    await cypher(api, "MATCH (n:LogSegment {end: $size}) DELETE n", size=size)
    assert await damaged(api) >= {("Log", ""), ("Run", fast.digest)}
    await cypher(api, "MATCH (n:Head|LogEnd) SET n.size = $size", size=size - 1)
    assert await damaged(api) >= {("Log", ""), ("Run", fast.digest)}


async def test_a_log_rewritten_consistently_fails_only_against_a_checkpoint(api, scratch_server, tmp_path):
    store, (address, settings) = api.store, scratch_server
    start = await api.write(*facts(*PARENTS))
    before = await log_key.checkpoint(store)
    await api.write(*facts(run(100)))
    kept, key = await log_key.checkpoint(store), VerifierKey.parse(await log_key.verifier_key(store))
    leaves = await leaves_between(store.database, 0, start)
    await wipe(address, settings)
    await set_up(store.database)
    await log_key.amend_head(store.database, origin=key.origin, verifierKey=key.text)
    await write(store.database, [entry_of(*read_leaf(leaf)) for leaf in leaves])
    assert "was cut" in (await audit(store, kept)).damage[0].problem
    await api.write(*facts(run(1), run(2)))
    assert await damaged(api) == await damaged(api, before) == set()

    (tmp_path / "kept").write_text(kept)
    done = graph_api(settings, "audit", "--json", "--since", tmp_path / "kept", "--log-key", key.text)
    report = json.loads(done.stdout)
    assert (done.returncode, report["intact"]) == (1, False)
    assert ["rewritten" in each["problem"] for each in report["damage"]] == [True]


@pytest.mark.parametrize("seed", long_after(1, range(2)))
async def test_no_damage_is_reported_while_writers_go_on(api, seed):
    chance = random.Random(seed)
    workloads = [records.workload(size) for size in range(1, 4)]
    source = ["synthetic", None][seed]
    runs = [run(chance.randint(1, 900), second=n, source=source) for n in range(600)]  # a ranking of several chunks
    await api.write(*facts(*runs, records.WORKLOAD))
    writes = [facts(each) for each in (*PARENTS, *workloads)]
    writes += [facts(run(n, on=chance.choice(workloads)), file=str(n)) for n in range(1, 8)]
    writes += [[correction("retraction", "Run", each.digest)] for each in runs[:3]]
    chance.shuffle(writes)
    writes += [[correction(kind, "Protocol", records.PROTOCOL.digest)] for kind in ("retraction", "reinstatement")]

    async def keep_writing():
        for each in writes:
            await api.write(*each)

    writing = asyncio.create_task(keep_writing())
    try:
        while not writing.done():
            assert (await audit(api.store)).damage == []
    finally:
        await writing
    assert (await audit(api.store)).damage == []


async def test_findings_that_arise_long_after_their_runs_pass(api):
    code = records.implementation(of=records.operation("attention"), source=True)
    copy = records.manifest("ImplementationRevision", "copy", code.spec | {"licensing": {"declared": "MIT"}})
    await api.write(*facts(run(5, of=code), run(5, of=copy)))
    await api.write(*(SourceFact(f"synthetic-{number}") for number in range(2100)))  # past one page of the replay
    await api.write(*facts(copy, project="one"), *facts(code, *PARENTS, project="two"))
    kinds = await cypher(api, "MATCH (n:Finding) WHERE n.until IS NULL RETURN n.kind, count(*)")
    assert dict(kinds).items() >= {"repeated_measurement": 1, "operation_mismatch": 2, "shared_source_code": 1}.items()
    assert (await audit(api.store)).damage == []


async def test_the_real_export_passes(export_api):
    report = await audit(export_api.store)
    assert (report.damage, report.nodes["Run"]) == ([], 7857)
