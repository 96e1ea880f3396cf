"""Whatever the write path accepts is served, audits, backs up and restores."""

import json
import shutil
import sys
from random import Random

import pytest
from graphql import get_named_type, is_abstract_type, is_leaf_type, is_required_argument

from graph_api.schema.root import GRAPHQL_SCHEMA
from graph_api.server.explorer.routes import operation_of
from graph_api.store.store import open_store
from tests.support import records
from tests.support.any_value import NUMBERS, any_manifest, any_text
from tests.support.api import Api, wipe
from tests.support.people import person

pytestmark = pytest.mark.long

LISTS = ("runs", "workloads", "operations", "implementations", "projects", "protocols", "environments", "gpus")
LISTS += ("comparisonGroups", "sources", "snapshots", "corrections", "findings")
RUN = "query ($ref: String!) { run(ref: $ref) { %s } }"


def every_field(named):
    """Of a type and of the plain values in it. Other nodes have lists of their own."""
    fields = []
    for name, field in named.fields.items():
        inner = get_named_type(field.type)
        if any(map(is_required_argument, field.args.values())):
            continue
        if is_leaf_type(inner):
            fields.append(name)
        elif not is_abstract_type(inner) and "id" not in inner.fields and "pageInfo" not in inner.fields:
            fields.append(f"{name} {{ {every_field(inner)} }}")
    return " ".join(fields)


def any_submission(random):
    operation = any_manifest(random, "OperationSpec")
    project = any_manifest(random, "SoftwareProject")
    kind = random.choice(["WorkloadCase", "WorkloadSuite"])
    workload = any_manifest(random, kind, operationSpecDigest=operation.digest)
    implementation = any_manifest(random, "ImplementationRevision", operation={"specDigest": operation.digest})
    protocol, environment = any_manifest(random, "BenchmarkProtocol"), any_manifest(random, "ExecutionEnvironment")
    parents = {"implementation": implementation, "workload": workload, "protocol": protocol, "environment": environment}
    links = {f"{name}Digest": parent.digest for name, parent in parents.items()}
    runs = [any_manifest(random, "BenchmarkRun", **links, **fixed) for fixed in ({}, *[{"status": "passed"}] * 2)]
    # These share groups, so that their numbers are compared with each other.
    setting = {"on": workload, "of": implementation, "under": protocol, "within": environment}
    unit, source = random.choice(["ns", "tflops"]), random.choice([None, "synthetic"])
    runs += [records.run(value, unit=unit, source=source, **setting) for value in random.sample(NUMBERS, 4)]
    documents = [json.loads(each.text) for each in (project, operation, workload, protocol, environment, *runs)]
    entry = {"projectSlug": documents[0]["metadata"]["name"], "manifest": json.loads(implementation.text)}
    return json.dumps([*documents, entry], ensure_ascii=random.random() < 0.5), runs


async def write_anything(api, random, submissions, folder):
    def words():
        return any_text(random, 250)[:250] + "x"

    maintainer, written = await person(api, "Synthetic \U0001f600\u0301\\'\"", "maintainer"), []
    await maintainer.new_key()
    for number in range(submissions):
        document, runs = any_submission(random)
        if number % 2:
            await maintainer.do("publish", document=document)
        else:
            (file := folder / f"{number} \n\x1b\U0001f600'.json").write_text(document)
            assert (await api.load(file)).refusals == []
        written += runs
        first, second = runs[0].digest, runs[1].digest
        claim = await maintainer.attest("REGRESSION_OBSERVED", second, words(), observedNs=2**53 - 1)
        await maintainer.do("attestSigned", **await maintainer.signed("REPLY", claim, words()))
        report = await maintainer.do("report", run=first, text=words(), contact=words())
        await maintainer.do("resolveReport", report=report, outcome="DISMISSED", reason=words())
        await maintainer.do("retract", target=first, reason=words())
    return written


async def everything_served(api, runs):
    answers = []
    for name in LISTS:
        connection = get_named_type(GRAPHQL_SCHEMA.query_type.fields[name].type)
        page = f"nodes {{ {every_field(get_named_type(connection.fields['nodes'].type))} }}"
        query = f"query ($after: String) {{ {name}(after: $after) {{ {page} pageInfo {{ hasNextPage endCursor }} }} }}"
        answers.append(await api.pages(query, name))
    assert {each["digest"]: each["manifest"] for each in answers[0]} == {
        each.digest: json.loads(each.text) for each in runs
    }
    exports = [f"{form}: lineage(format: {form})" for form in GRAPHQL_SCHEMA.type_map["LineageFormat"].values]
    exports += [f"{form}: citation(format: {form})" for form in GRAPHQL_SCHEMA.type_map["CitationFormat"].values]
    threads = "attestations { nodes { text observedNs descendants { nodes { text } } } }"
    for run in runs:
        answers.append(await api.data(RUN % " ".join([*exports, threads]), {"ref": run.digest}))
    for gpu in answers[LISTS.index("gpus")]:
        found = await api.data(operation_of("runs"), {"filter": {"gpu": gpu["name"]}})
        assert found["runs"]["nodes"], gpu
        answers += found, await api.data(operation_of("search"), {"text": gpu["name"] + "x"})
    return answers


@pytest.mark.parametrize(("seed", "submissions"), [(0, 4), (1, 60)])
async def test_any_text_and_number_is_served_audited_and_restored(
    api, cli, scratch_server, tmp_path, seed, submissions
):
    runs = await write_anything(api, Random(seed), submissions, tmp_path)
    with_nul = records.environment("NVIDIA\0H100")
    runs += records.run(1), records.run(1, within=with_nul)
    await api.store.write(records.facts(*records.PARENTS, with_nul, *runs[-2:]))
    before = await everything_served(api, runs)
    await cli("trace", runs[0].digest, "--verify")
    await cli("bundle", runs[1].digest, "-o", tmp_path / "bundle")
    key = (await api.data("{ log { verifierKey } }"))["log"]["verifierKey"]
    await cli("verify", tmp_path / "bundle", "--log-key", key)
    await cli("audit")
    await cli("backup", tmp_path / "backup")
    [key_file] = scratch_server[1].data_dir.glob("log/*/log.key")  # the answers hold its signatures
    kept_key = shutil.copy(key_file, tmp_path)
    await wipe(*scratch_server)
    await cli("restore", tmp_path / "backup", "--log-key", kept_key, "--latest")
    await cli("audit")
    async with open_store(*scratch_server) as store:
        assert await everything_served(Api(store), runs) == before


async def test_a_derived_number_that_is_not_finite_is_null(api):
    spec = json.loads(records.run(1, second=1, on=records.workload(2)).text)["spec"]
    spec["sourceNative"]["metrics"] = {"reference_latency_ms": 1e308, "speedup_factor": 2}
    baseline = records.manifest("BenchmarkRun", "synthetic", spec)
    fastest, slowest = (records.run(value, unit="ns") for value in (5e-324, sys.float_info.max))
    await api.write(*records.facts(*records.PARENTS, baseline, fastest, slowest))
    found = await api.data(RUN % "baseline { speedup referenceNs }", {"ref": baseline.digest})
    assert found["run"]["baseline"] == {"speedup": 2, "referenceNs": None}
    assert (await api.data(RUN % "rank gapToLeader", {"ref": slowest.digest}))["run"] == {
        "rank": 2,
        "gapToLeader": None,
    }
