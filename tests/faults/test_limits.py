"""Input far past each limit, and the worst within it, sent to a server that cannot take much more memory."""

import json
import resource
import subprocess
import time
from compression import zstd

import psutil
import pytest

from tests.support.commands import GRAPH_API, environment
from tests.support.people import mutation
from tests.support.records import run
from tests.support.waiting import eventually

pytestmark = pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="memory is capped in Linux's way")

ROOM = 256 * 2**20


def fragments(levels, body):
    """Each spreads the one before wherever `body` has a dot."""
    spreads = (f"fragment f{level + 1} on Run {{ {body.replace('.', f'...f{level}')} }}" for level in range(levels))
    return f"{{ runs {{ nodes {{ ...f{levels} }} }} }} fragment f0 on Run {{ id }} {' '.join(spreads)}"


def aliases(count, field):
    return " ".join(f"a{number}: {field}" for number in range(count))


def introspecting(levels):
    spreads = (f"fragment f{n + 1} on __Type {{ ...f{n} ...f{n} }}" for n in range(levels))
    return f"{{ __schema {{ types {{ ...f{levels} }} }} }} fragment f0 on __Type {{ name }} {' '.join(spreads)}"


PAST = {
    "body": ("#" * 2**25, "BODY_TOO_LARGE"),
    "characters": ("{ __typename }" + " " * 2**23, "LIMIT_EXCEEDED"),
    "tokens": (f"{{ {aliases(5000, 'log')} }}", "GRAPHQL_PARSE_FAILED"),
    "nesting": ("{ a" * 1600 + "}" * 1600, "GRAPHQL_PARSE_FAILED"),
    "nested values": ("{ run(ref: " + "[" * 2400 + "]" * 2400 + ") { id } }", "GRAPHQL_PARSE_FAILED"),
    "nested fragments": (fragments(25, "supersededBy { . }"), "LIMIT_EXCEEDED"),
    "fields": (fragments(12, "a: supersededBy { . } b: supersededBy { . }"), "LIMIT_EXCEEDED"),
    "aliases": (f"{{ {aliases(400, 'gpus { nodes { name } }')} }}", "LIMIT_EXCEEDED"),
    "cost": ("{ runs(first: 500) { nodes { workload { runs(first: 500) { nodes { id } } } } } }", "COST_EXCEEDED"),
}
WITHIN = {
    "one field again and again": "{ runs { nodes { " + "id " * 4900 + "} } }",
    "one list again and again": "{ " + "runs(first: 1) { nodes { id } } " * 400 + "}",
    "fragments that double": fragments(60, ". ."),
    "fragments that double below a field": fragments(16, "supersededBy { . } supersededBy { . }"),
    "introspection that doubles": introspecting(60),
    "a chain of fragments": fragments(550, "id ."),
    "fragments side by side": "{ "
    + "".join(f"...f{number} " for number in range(500))
    + "} "
    + "".join(f"fragment f{number} on Query {{ __typename }} " for number in range(500)),
}
LAUGHS = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(30))
MANIFEST = "apiVersion: kernelindex.dev/v1alpha1\nkind: BenchmarkRun\n"


@pytest.fixture(scope="module")
def server(site):
    process = psutil.Process(site.server.process.pid)
    process.rlimit(resource.RLIMIT_DATA, (process.memory_info().data + ROOM,) * 2)
    return site.server


@pytest.fixture(autouse=True)
def little_time(server):
    """A limit on the server's processor time ends a runaway, however busy the machine is."""
    process = psutil.Process(server.process.pid)
    before, started = sum(process.cpu_times()[:2]), time.monotonic()
    process.rlimit(resource.RLIMIT_CPU, (int(before) + 30, resource.RLIM_INFINITY))
    yield
    print(f" {sum(process.cpu_times()[:2]) - before:.2f} s of processor in {time.monotonic() - started:.2f} s")
    eventually(lambda: server.http.get("/readyz").status_code == 200)


def codes(response):
    return {error["extensions"]["code"] for error in response.json().get("errors", [])}


@pytest.mark.parametrize("limit", PAST)
def test_an_operation_past_a_limit_is_refused(site, server, limit):
    text, code = PAST[limit]
    assert codes(server.post(text, token=site.token)) == {code}


@pytest.mark.parametrize("shape", WITHIN)
def test_a_short_operation_that_is_dear_to_check_is_answered_or_refused(server, shape):
    assert codes(server.post(WITHIN[shape])) <= {"LIMIT_EXCEEDED"}


@pytest.mark.long
@pytest.mark.parametrize("lists", [10, 25, 50, 75])
def test_the_most_lists_and_links_are_planned_and_answered(server, lists):
    answer = server.data(f"{{ {aliases(lists, 'runs(first: 1) { nodes { workload { title } } }')} }}")
    assert len(answer) == lists


@pytest.mark.parametrize("depth", [900, 100_000])
def test_variables_nested_without_end_are_refused(server, depth):
    body = '{"query": "query ($f: RunFilter) { runs(filter: $f) { totalCount } }", "variables": {"f": '
    body += "[" * depth + "]" * depth + "}}"
    response = server.http.post("/graphql", content=body, headers={"content-type": "application/json"})
    assert codes(response) in ({"BAD_REQUEST"}, {"BAD_USER_INPUT"})


@pytest.mark.parametrize(
    ("document", "cause"),
    [(MANIFEST + LAUGHS, "alias"), (MANIFEST + "spec: " + "[" * 400_000, "nested")],
    ids=["YAML aliases", "YAML nesting"],
)
def test_a_document_past_a_limit_is_refused(site, server, document, cause):
    payload = server.data(mutation("publish"), {"input": {"document": document}}, token=site.token)["publish"]
    assert cause in payload["userErrors"][0]["message"]


def test_a_chain_cannot_grow_past_its_depth(site, server):
    subject, kind = site.names[0], "REPRODUCED"
    for _ in range(102):
        given = {"input": {"subject": subject, "kind": kind, "text": "Synthetic"}}
        written, errors = server.data(mutation("attest"), given, token=site.token)["attest"].values()
        subject, kind = written and written["digest"], "REPLY"
    assert [error["code"] for error in errors] == ["CHAIN_TOO_DEEP"]


def test_a_file_that_unpacks_to_gigabytes_is_refused(scratch_server, tmp_path):
    file = tmp_path / "runs.jsonl.zst"
    file.write_bytes(zstd.compress(run(1).text.encode()) + zstd.compress(b"\n" * 2**24) * 512)
    command = [GRAPH_API, "import", "--json", file]
    with subprocess.Popen(command, env=environment(scratch_server[1]), stdout=subprocess.PIPE) as importer:
        resource.prlimit(importer.pid, resource.RLIMIT_DATA, (2 * ROOM,) * 2)
        assert [refusal["code"] for refusal in json.load(importer.stdout)["refusals"]] == ["FILE_TOO_LARGE"]


@pytest.mark.parametrize(
    "body",
    [
        f"run(ref: $ref) {{ {aliases(900, 'manifest')} }}",
        f"run(ref: $ref) {{ metadata {{ {aliases(600, 'sourceUrls')} }} }}",
        pytest.param(f"run(ref: $ref) {{ {aliases(60, 'origins { excerpt }')} }}", marks=pytest.mark.long),
        pytest.param(aliases(140, "run(ref: $ref) { manifest }"), marks=pytest.mark.long),
    ],
    ids=["one field", "one list", "excerpts", "one node"],
)
def test_an_answer_that_repeats_a_large_manifest_is_refused_before_it_is_built(site, server, body):
    large = run(7, second=7, sourceRefs=[{"url": "x" * 2000}] * 450)
    server.data(mutation("publish"), {"input": {"document": large.text}}, token=site.token)
    assert codes(server.post(f"query ($ref: String!) {{ {body} }}", {"ref": large.digest})) == {"LIMIT_EXCEEDED"}
