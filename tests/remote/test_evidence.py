"""`trace`, `bundle` and `download` on both ways, and what `verify` and a citation say."""

import json
from compression import zstd
from dataclasses import replace
from itertools import chain

from graph_api.importers.files import UpstreamFile
from graph_api.policy.roles import Caller, Role
from graph_api.services.log_key import log_origin, verifier_key
from tests.auditing.history import write_history
from tests.importers import samples
from tests.importers.reading_support import RUN_PAGES
from tests.support import records as make
from tests.support.serving import code_of

PAGE = RUN_PAGES / "frobenius-norm.txt"
SNAPSHOT = UpstreamFile.from_path(PAGE).digest


async def test_a_command_says_the_same_on_both_ways(cli, remote):
    await cli("import", PAGE)
    for status, *words in [
        (0, "trace", "3a3d8e7f", "--verify"),
        (0, "trace", SNAPSHOT, "--json"),
        (1, "trace", "00000000"),
        (0, "bundle", "3a3d8e7f"),
        (0, "bundle", "3a3d8e7f", "--format", "prov-json"),
        (1, "bundle", "no ref"),
        (0, "download", SNAPSHOT[7:15], "-o", "-"),
        (0, "query", "{ runs { nodes { digest rank } } }", "--as-of", 3),
        (0, "query", "{ runs { nodes { digest rank } } }", "--format", "csv"),
        (1, "query", "{ nothing }"),
    ]:
        here, there = await cli(*words, status=status), await remote(*words, status=status)
        assert here.stdout == there.stdout and (status == 0 or here.stderr == there.stderr) and here.output


async def test_a_download_is_checked_and_is_never_a_page(api, cli, remote, served, tmp_path):
    await cli("import", PAGE)
    await remote("download", SNAPSHOT, "-o", copy := tmp_path / "copy")
    assert copy.read_bytes() == PAGE.read_bytes()
    path = served.data(f'{{ snapshot(ref: "{SNAPSHOT}") {{ downloadUrl }} }}', token=remote.token)["snapshot"][
        "downloadUrl"
    ]
    token = {"authorization": f"Bearer {remote.token}"}
    response = served.http.get(path, headers=token)
    assert (response.content, response.headers["content-type"]) == (PAGE.read_bytes(), "application/octet-stream")
    assert response.headers["content-disposition"] == "attachment; filename*=UTF-8''frobenius-norm.txt"
    assert "sandbox" in response.headers["content-security-policy"]
    absent = served.http.get(path[:-1], headers=token)
    assert (absent.status_code, code_of(absent)) == (404, "NOT_FOUND")

    for stored in (zstd.compress(PAGE.read_bytes().replace(b"8530000", b"1530000")), b"damaged"):
        await api.store.database.rows("MATCH (piece:FilePiece) SET piece.data = $data", {"data": stored})
        assert "[SNAPSHOT_ALTERED]" in (await remote("download", SNAPSHOT, "-o", copy, status=1)).stderr
        assert "[SNAPSHOT_ALTERED]" in (await remote("trace", "3a3d8e7f", "--verify", status=1)).output
        assert copy.read_bytes() == PAGE.read_bytes()


async def test_a_trace_does_not_verify_a_value_that_the_server_made_up(api, cli, remote):
    await cli("import", PAGE)
    await api.store.database.rows("MATCH (run:Run) SET run.value = 1.0", {})
    assert "NOT VERIFIED: The result is shown as" in (await remote("trace", "3a3d8e7f", "--verify", status=1)).stdout


async def test_verify_and_a_citation_say_what_became_of_a_run(api, cli):
    history = await write_history(api)
    key, origin = await verifier_key(api.store), await log_origin(api.store)

    async def said(digest):
        run = (await api.data(f'{{ run(ref: "{digest}") {{ bundle citation logIndex }} }}'))["run"]
        assert f"entry {run['logIndex']} of log {origin}, as of log size" in run["citation"]
        summary = (await cli("verify", "-", "--log-key", key, stdin=run["bundle"])).stdout.partition("These ")[0]
        return summary.splitlines()[1:], run["citation"]

    lines, citation = await said(history.best)  # it was retracted, and reinstated
    assert lines == [
        "Result: PASSED, latency mean 100 ns",
        "GPU: NVIDIA H100",
        "Observed: 2026-01-01T00:00:00Z",
        "Source: Synthetic data (synthetic)",
    ]
    assert "retracted" not in citation.lower()
    lines, citation = await said(history.cheated)
    assert lines[4].startswith("RETRACTED with its implementation") and lines[4].endswith("It cheats.")
    assert "[RETRACTED]" in citation
    lines, citation = await said(history.old)
    assert lines[4:] == [f"SUPERSEDED by run {history.second}: Measured again."]
    assert "[SUPERSEDED]" in citation and f"superseded by {history.second}" in citation
    await api.write(make.correction("retraction", "Snapshot", history.snapshot))
    assert (await said(history.best))[0][4].startswith("One of its files is retracted")
    assert (await said(history.second))[0][4].startswith("RETRACTED with its snapshot")


async def test_a_citation_gives_the_pinned_line_whichever_origin_came_first(api):
    run, root = make.run(1), "https://forge.invalid/lab/kernels"
    line = f"{root}/blob/{'a' * 40}/results.json#L7"
    for number, url in enumerate((root, line, f"{root}/tree/{'a' * 40}")):
        snapshot, fact = make.facts(run, file=str(number))
        await api.write(snapshot, replace(fact, origin=replace(fact.origin, url=url)))
    [cited] = (await api.data("{ runs { nodes { citation(format: CSL_JSON) } } }"))["runs"]["nodes"]
    assert json.loads(cited["citation"])[0]["URL"] == line


async def test_code_and_logs_are_read_by_those_who_may_read_their_files(api, cli, tmp_path):
    query = """{ runs { nodes { artifacts { text } implementation { sourceCode { text } }
                                workload { operation { reference { text } } } } } }"""
    trace = samples.trace(log="Synthetic log\n", correctness={"max_absolute_error": float("nan")})
    samples.write(tmp_path / "set", samples.FLASHINFER | {"traces/scale.jsonl": [trace]})
    problem = {"KernelBench/level1/1_Masked_sum.py": samples.PROBLEM.replace("\n", "\r\n")}
    samples.write(tmp_path / "bench", problem | {samples.TIMINGS: {"level1": {"1_Masked_sum.py": samples.STATISTICS}}})

    async def texts(caller=None):
        runs = (await api.data(query, caller=caller))["runs"]["nodes"]
        parts = [(run["implementation"]["sourceCode"], run["workload"]["operation"]["reference"]) for run in runs]
        return {each["text"] for each in chain(*parts, *(run["artifacts"] for run in runs))}

    held = {"Synthetic log\n", "// binding", "raise SystemExit", samples.PROBLEM}
    await cli("import", tmp_path, "--observed-at", samples.WHEN)
    assert await texts() == await texts(Caller("someone", Role.PUBLISHER)) == {None}
    assert await texts(Caller("someone", Role.MAINTAINER)) == held
    await cli("import", tmp_path, "--observed-at", samples.WHEN, "--public")
    assert await texts() == held
