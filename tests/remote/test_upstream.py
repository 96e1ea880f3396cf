"""`trace --upstream`."""

import json

from graph_api.importers.files import UpstreamFile
from graph_api.importers.options import ImportOptions
from graph_api.importers.reading import read_all
from graph_api.importers.rereading import companions_of
from graph_api.importers.upstream import Link, compare, link_of
from graph_api.ledger.facts import ManifestFact
from tests.importers import samples
from tests.support.http_server import http_server

TABLE = [
    "--axis-column",
    "N",
    "--value-column",
    "Triton",
    "--unit",
    "ms",
    "--gpu",
    "H100",
    "--observed-at",
    "2026-08-01",
]


async def test_a_record_upstream_is_the_same_changed_or_gone(api, cli, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    served, tokens = [200, b"N,Triton\n1,5\n2,6\n"], set()

    def respond(request, body):
        tokens.add(request.headers["authorization"])
        return served

    with http_server(respond) as url:
        await cli("import", f"{url}/add.csv", *TABLE)
        runs = (await api.data("{ runs { nodes { digest primary { value } } } }"))["runs"]["nodes"]
        [digest] = [run["digest"] for run in runs if run["primary"]["value"] == 5e6]
        for served[:], status, said in [
            ((200, b"N,Triton\n1,5\n2,6\n"), 0, "same: the file there has the snapshot's bytes"),
            ((200, b"N,Triton\n2,7\n1,5\n"), 0, "same: the record at 3"),
            ((200, b"N,Triton\n2,6\n1,4\n"), 1, ": 5000000 here, 4000000 there"),
            ((200, b"N,Triton\n2,6\n"), 1, "gone: the file there has no such record"),
            ((404, b""), 1, "gone: Cannot fetch"),
            ((403, b""), 1, "unreachable: Cannot fetch"),
        ]:
            assert said in (await cli("trace", digest, "--upstream", status=status, token="synthetic")).stdout
    assert tokens == {None}


def test_the_link_is_that_of_the_file_that_was_read():
    page = f"https://github.com/lab/kernels/blob/{'a' * 40}/all.csv"
    assert link_of(f"{page}?plain=1#L4", page) == Link(page, True)
    assert link_of(page, "https://index.invalid/export.jsonl") == Link("https://index.invalid/export.jsonl", True)
    assert link_of(page, None) == Link(page, False)
    assert link_of(page.replace("blob", "tree"), None) is link_of(None, None) is None


def verdicts(folder, *upstreams):
    """Of the folder's first run, for each of these as its file."""
    outcomes = list(read_all([folder], ImportOptions()))
    files = {each.digest: each for each in outcomes if isinstance(each, UpstreamFile)}
    held = next(each for each in outcomes if isinstance(each, ManifestFact) and each.manifest.kind == "BenchmarkRun")
    companions = [files[digest] for digest in companions_of(held.origin)]
    for records in upstreams:
        file = UpstreamFile.from_bytes("\n".join(map(json.dumps, records)).encode(), files[held.origin.snapshot].name)
        verdict = compare(held, Link("", True), [file], companions)
        yield verdict.status, [each.field for each in verdict.fields]


def test_a_trace_is_found_on_another_line_and_is_not_taken_for_another_solutions(tmp_path):
    other, failed = samples.trace() | {"solution": "theirs"}, samples.trace(timestamp="2026-08-02T12:00:00")
    found = verdicts(samples.write(tmp_path, samples.FLASHINFER), [other, samples.trace()], [other, failed], [other])
    assert list(found) == [("same", []), ("changed", ["observedAt"]), ("gone", [])]


def test_a_submission_is_known_by_its_id(tmp_path):
    def page(*submissions):
        return [samples.leaderboard(*submissions)["submissions.json"]]

    one, two = samples.submission(1), samples.submission(2)
    folder = samples.write(tmp_path, samples.leaderboard(one))
    same, changed, gone = verdicts(folder, page(one, two), page(one | {"latency_ms": 0.07}), page(two))
    assert (same[0], changed[0], gone[0]) == ("same", "changed", "gone") and "timing.latencyNs.mean" in changed[1]
