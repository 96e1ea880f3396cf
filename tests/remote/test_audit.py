import asyncio
import json
import re

import pytest

from graph_api.ledger.checkpoint import SignerKey
from graph_api.services import log_key
from graph_api.services.auditing import served as comparing
from graph_api.store.model import summary
from graph_api.store.model.summary import Summary
from tests.auditing.history import write_history
from tests.remote.lying import another_history, relay
from tests.remote.sent import write_senders
from tests.support import records as make
from tests.support.people import person
from tests.support.witnesses import SmallWitness


@pytest.fixture
async def audit(api, cli, served, tmp_path):
    """Runs `audit --url` as an outsider, and gives its problems by record."""
    key = await log_key.verifier_key(api.store)

    async def run(*options, url=served.url, status=0, key=key, folder="auditor"):
        arguments = "audit", "--url", url, "--log-key", key, "--json", *options
        report = json.loads((await cli(*arguments, status=status, data_dir=tmp_path / folder)).stdout)
        assert not (tmp_path / folder / "neo4j").exists()
        run.report, problems = report, {}
        for each in report["damage"]:
            problems.setdefault(f"{each['label']} {each['key']}".strip(), []).append(each["problem"])
        return {record: "; ".join(found) for record, found in problems.items()}

    return run


async def test_a_record_is_held_to_its_latest_wording(api, audit):
    run = make.run(1, title="Theirs")
    await (await person(api, "mallory", "publisher")).publish(make.IMPLEMENTATION, run)
    await api.write(*make.facts(make.IMPLEMENTATION, make.run(1, title="Ours"), project="ours"))
    assert await audit() == {}
    await api.store.database.rows("MATCH (row:Wording {label: 'Run'}) SET row.title = 'Theirs'", {})
    assert list(await audit(status=1)) == [f"Run {run.digest}"]


async def test_an_honest_server_passes_and_each_change_in_its_neo4j_is_named(api, cli, audit, served, tmp_path):
    held, tables = await write_history(api), await write_senders(api)
    await api.write(*make.facts(failed := make.run(None, status="timeout"), make.run(3, unit="gb_s"), file="private"))
    key = await log_key.verifier_key(api.store)
    said = (await cli("audit", "--log-key", key, url=served.url, data_dir=tmp_path / "auditor")).stdout
    assert "11 of them runs" in said and "public snapshots: 4 of 8" in said
    assert "needs --log-key" in (await cli("audit", "--url", served.url, status=2)).stderr

    async def change(match, name, value):
        given = vars(held) | tables | {"failed": failed.digest}
        [[before]] = await api.store.database.rows(f"MATCH {match} RETURN n.{name}", given)
        given["value"] = value(before) if callable(value) else value
        await api.store.database.rows(f"MATCH {match} SET n.{name} = $value", given)

    def with_last_two_ranks_swapped(packed):
        assert Summary.unpack(packed).ranked_runs == 2
        return packed[:-12] + packed[-4:] + packed[-8:-4] + packed[-12:-8]

    await change("(n:Run {digest: $best})", "value", 1.0)
    await change("(n:Run {digest: $early})", "manifest", lambda text: text.replace("50", "1"))
    await change("(:Run {digest: $best})-[:COMPARED_IN]->(n)", "summary", with_last_two_ranks_swapped)
    await change("(n:Run {digest: $cheated})", "states", lambda states: states[:1])
    await change("(n:Run {digest: $failed})", "at", 10**6)
    await change("(n:Attestation {digest: $dispute})", "text", "Right clocks.")
    await change("(n:Attestation {digest: $rerun})", "standings", [])
    await change("(n:Report {digest: $report})", "text", "Nothing to see.")
    await change("(:Run {digest: $old})-[n:READ_FROM]->()", "externalId", "7")
    await change("(:Run {digest: $old})-[n:READ_FROM]->()", "indexId", "7")
    await change("(n:Correction {digest: $retraction})", "reason", "None.")
    await change("(n:Source {slug: 'synthetic'})", "descriptions", [])
    await change("(:Run {digest: $best})-[:IN]->(n)", "manifest", lambda text: text.replace("H100", "B200"))
    await change("(n:FilePiece {id: $snapshot + '/file/0'})", "data", b"other")
    await change("(n:Snapshot {digest: $public} WHERE n.publicAt > 0)", "publicAt", None)
    found = await audit(status=1)
    assert audit.report["checkpoint"] == served.http.get("/checkpoint").text
    assert list(audit.report["checkpoints"]) == ["the checkpoint of the last audit"]
    assert all("are not served" in found.pop(f"Snapshot {each}") for each in (held.snapshot, tables["public"]))
    assert re.fullmatch("`origins.externalId` is .*; `origins.kernelIndexUrl` is .*", found.pop(f"Run {held.old}"))
    assert found == {
        f"Report {held.report}": "its `text` is altered",
        f"Run {held.best}": "`primary.value` is 1.0, and the log gives 100.0; `rank` is 2, and the log gives 1",
        f"Run {held.second}": "`rank` is 1, and the log gives 2",
        f"Run {held.early}": "`manifest` is not what the log gives",
        f"Run {held.cheated}": "`exclusions` is [], and the log gives ['RETRACTED']",
        "Run": "the server counts 10 of them, and the log gives 11",
        f"Run {failed.digest}": "the log gives it, and the server leaves it out",
        f"Attestation {held.dispute}": "its `text` is altered",
        f"Attestation {held.rerun}": "`standing` is 'ACTIVE', and the log gives 'DISPUTED'",
        f"Correction {held.retraction}": "`reason` is 'None.', and the log gives 'A mistake.'",
        "Source synthetic": "`name` is 'synthetic', and the log gives 'Synthetic data'",
        f"Environment {make.ENVIRONMENT.digest}": "`manifest` is not what the log gives",
    }


async def test_ranks_are_checked_across_chunks_and_pages(api, audit, monkeypatch):
    monkeypatch.setattr(summary, "CHUNK_SIZE", 4)
    monkeypatch.setattr(comparing, "PAGE", 7)
    await api.write(*make.facts(*make.PARENTS, *(make.run(1 + each // 2, second=each) for each in range(60))))
    assert (await api.store.database.rows("MATCH (n:RankingChunk) RETURN count(*)", {}))[0][0] > 2
    assert await audit() == {} and audit.report["nodes"]["Run"] == 60


async def test_a_server_that_lies_in_its_answers_is_caught(api, audit, served):
    held = await write_history(api)
    best = f"Run {held.best}"

    async def told(lie):
        def alter(path, body):
            answer = json.loads(body) if path.startswith("/graphql") else {}
            if "nodes" not in (page := answer.get("data", {}).get("runs", {})):
                return body
            lie(page, next(each for each in page["nodes"] if each["digest"] == held.best))
            return json.dumps(answer).encode()

        with relay(served.url, alter) as url:
            return await audit(url=url, status=1)

    def several(page, run):
        page["nodes"] = [each for each in page["nodes"] if each["digest"] != held.old] + [run, run | {"id": "Run:x"}]
        run.update(source={"id": "Source:other"}, workload=7)

    found = await told(several)
    assert found.keys() == {best, f"Run {held.old}", "Run x"} and "leaves it out" in found[f"Run {held.old}"]
    assert all(each in found[best] for each in ("twice", "`source.id` is 'Source:other'", "`workload.id` is absent"))
    assert len(await told(lambda page, run: page.update(nodes=None))) == 5
    endless = {"hasNextPage": True, "endCursor": None}
    assert len(await told(lambda page, run: page.update(nodes=[run] * 200, pageInfo=endless))) == 5

    def failing(path, body):
        if b'"runs"' in body and path.startswith("/graphql"):
            return b'{"errors": [{"message": "No."}]}'
        return (502, b"") if b'"workloads"' in body else body

    with relay(served.url, failing) as url:
        found = await audit(url=url, status=1)
    assert found["Run"] == "the server fails to list them: No [SERVER_ERROR]" and "HTTP 502" in found["Audit"]

    with relay(served.url, lambda path, body: body.replace(b"It cheats.", b"It is fine")) as url:
        [index] = [each["index"] for each in await leaves(api) if "It cheats." in each["leaf"]]
        assert await audit(url=url, status=1) == {
            "Log": f"Entry {index} is not the one under the signed root [BAD_PROOF]"
        }


async def leaves(api):
    return (await api.data("{ log { entries(first: 500) { nodes { index leaf } } } }"))["log"]["entries"]["nodes"]


async def test_what_is_written_or_hidden_during_an_audit_is_no_lie_and_a_busy_server_is_waited_for(api, audit, served):
    held = await write_history(api)
    maintainer, loop, seen = await person(api, "Another maintainer", "maintainer"), asyncio.get_running_loop(), []

    async def meanwhile():
        await maintainer.do("hide", target=held.dispute)
        await maintainer.do("hide", target=f"Snapshot:{held.snapshot}")
        await maintainer.do("retract", target=held.best, reason="Synthetic")

    def alter(path, body):
        seen.append(path)
        if len(seen) == 1:
            asyncio.run_coroutine_threadsafe(meanwhile(), loop).result()
        return (429, b"", {"retry-after": "0"}) if len(seen) % 5 == 0 else body

    with relay(served.url, alter) as url:
        assert await audit(url=url) == {}
    assert await audit() == {} and audit.report["logSize"] == audit.report["checkpoints"].popitem()[1] + 3


async def test_a_shortened_or_forked_log_and_another_key_are_caught(api, audit, scratch_server, tmp_path):
    def history(*values):
        return make.facts(*make.PARENTS, *map(make.run, values))

    await api.write(*history(1, 2, 3))
    assert await audit() == {}
    kept = audit.report["checkpoint"]
    await another_history(api, scratch_server, *history(1, 2))
    assert "shortened: it had 9 entries, and now has 8" in (await audit(status=1))["Log"]
    await api.write(*history(4, 5))
    for options in ({}, {"folder": "another"}):
        assert "has forked" in (await audit(*(("--since", kept) if options else ()), status=1, **options))["Log"]
    [evidence] = (tmp_path / "another").glob("log/*/evidence-*")
    assert {each.read_text() for each in evidence.iterdir()} == {kept, await log_key.checkpoint(api.store)}
    assert await audit(folder="newcomer") == {}

    await log_key.adopt_key(api.store, SignerKey.generate(await log_key.log_origin(api.store)))
    assert "no signature by key" in (await audit(status=1, folder="newcomer"))["Log"]


async def test_a_witness_is_required_and_the_audit_is_at_what_it_cosigned(api, audit, served):
    witness = SmallWitness("witness.example")
    size = await api.write(*make.facts(*make.PARENTS, make.run(2)))
    assert "[NOT_WITNESSED]" in (await audit("--witness", witness.key, status=1))["Log"]
    note = await log_key.checkpoint(api.store)
    cosigned = (note + witness.cosign(note)).encode()
    await api.write(*make.facts(make.run(1)))
    assert await audit() == {}
    with relay(served.url, lambda path, body: cosigned if path == "/log/checkpoint" else body) as url:
        assert await audit("--witness", witness.key, url=url) == {}
    assert (audit.report["logSize"], audit.report["witnesses"]) == (size, [witness.name])
