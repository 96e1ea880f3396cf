"""No answer at the head depends on the order of the operator's imports."""

import json
import random
from dataclasses import replace

import pytest

from graph_api.importers.files import UpstreamFile
from graph_api.importers.reading import ImportOptions, read_all
from graph_api.ledger.facts import ManifestFact, Origin, SourceFact
from graph_api.services.auditing.audit import audit
from graph_api.services.importing import import_outcomes
from graph_api.store.store import open_store
from tests.importers import samples
from tests.importers.reading_support import RUN_PAGES
from tests.senders.every_answer import every_answer
from tests.support import records as make
from tests.support.api import Api, wipe

NAMES = ["ash", "birch", "cedar"]
NARROWED = """query($name: String!) { search(text: $name, first: 100) { nodes { id } }
  operation: runs(filter: {operation: $name}) { totalCount } tag: runs(filter: {tag: $name}) { totalCount }
  project: runs(filter: {project: $name}) { totalCount } kernel: runs(filter: {kernel: $name}) { totalCount }
  text: runs(filter: {text: $name}) { totalCount } source: runs(filter: {source: $name}) { totalCount }
  runCounts(filter: {leading: true}) { projects { value count } sources { value count } dtypes { value count } } }"""


def records():
    """Some are one measurement, some share their code, and one run's implementation never comes."""
    code = make.implementation(source=True)
    copies = [
        make.manifest(code.kind, "copy", code.spec | {"projectRevision": {"commit": digit * 40}}) for digit in "abc"
    ]
    places = [make.environment("Acme Z1"), make.environment("ACME Z1", count=2)]
    runs = [make.run(value, of=of, within=places[0], source=None) for value in (5, 7) for of in copies]
    runs.append(make.run(9, of=make.implementation("absent"), within=places[1]))
    suite = make.manifest("WorkloadCase", "bare", make.WORKLOAD.spec | {"tensors": {}})
    project = make.manifest("SoftwareProject", "ash", {"name": "Ash"})
    return [
        make.OPERATION,
        make.WORKLOAD,
        suite,
        make.PROTOCOL,
        project,
        *copies,
        *places,
        *runs,
        make.run(3, on=suite),
    ]


def synthetic_file(chance, number):
    """Some of the records, each in this file's own words."""

    def some():
        return tuple(chance.sample(NAMES, chance.randint(0, 2)))

    facts = [file := make.snapshot(f"synthetic-{number}"), SourceFact(chance.choice(NAMES), *some())]
    for held in chance.sample(records(), 13):
        name, labels = chance.choice(NAMES), {"dtype": chance.choice(["bf16", "fp16"])}
        fact = ManifestFact(make.manifest(held.kind, name, held.spec, labels=labels), Origin(file.digest, held.digest))
        own = {
            "OperationSpec": {"aliases": some(), "tags": some()},
            "ImplementationRevision": {"project": chance.choice([None, *NAMES])},
            "SoftwareProject": {"project": "ash", "name": chance.choice([None, *NAMES])},
            "BenchmarkRun": {"origin": replace(fact.origin, source=chance.choice([None, *NAMES]))},
        }
        facts.append(replace(fact, **own.get(held.kind, {})))
    return facts


def differences(first, second):
    return [
        f"{name} {key} {field}: {json.dumps(ours.get(field)):.300} != {json.dumps(theirs.get(field)):.300}"
        for name in first
        for key in first[name] | second[name]
        for ours, theirs in [(first[name].get(key, {}), second[name].get(key, {}))]
        for field in ours | theirs
        if ours.get(field) != theirs.get(field)
    ]


async def answers_after(server, imports, words=NAMES):
    await wipe(*server)
    async with open_store(*server) as store:
        api = Api(store)
        for outcomes in imports:
            assert (await import_outcomes(store, iter(outcomes))).refusals == []
        narrowed = {name: await api.data(NARROWED, {"name": name}) for name in words}
        for answer in narrowed.values():
            answer["search"] = sorted(node["id"] for node in answer["search"]["nodes"])
        return await every_answer(api) | {"narrowed": narrowed}


@pytest.mark.long
@pytest.mark.parametrize("seed", range(10))
async def test_shuffled_imports_give_the_same_answers(api, scratch_server, seed):
    chance = random.Random(seed)
    imports = [synthetic_file(chance, number) for number in range(4)]
    files = [UpstreamFile.from_bytes(samples.LIGER.encode(), "liger.csv"), RUN_PAGES / "frobenius-norm.txt"]
    imports += [list(read_all([file], ImportOptions())) for file in files]
    chance.shuffle(imports)
    expected = await answers_after(scratch_server, imports)
    assert all(expected.values())
    assert differences(expected, await answers_after(scratch_server, imports[::-1])) == []
    # The synthetic snapshots have no bytes to check.
    assert [each for each in (await audit(api.store)).damage if each.label != "Snapshot"] == []


@pytest.mark.long
async def test_real_files_in_opposite_orders_give_the_same_answers(scratch_server, shared_data, export_file):
    paths = [
        export_file,
        shared_data / "sol-execbench" / "api",
        shared_data / "liger" / "all_benchmark_data.csv",
        RUN_PAGES,
    ]
    first, second = [
        await answers_after(scratch_server, [read_all([path], ImportOptions()) for path in order], ["googlenet"])
        for order in (paths, paths[::-1])
    ]
    assert differences(first, second)[:30] == []
    assert not any("KernelBench" in each["title"] for each in first["environments"].values())
