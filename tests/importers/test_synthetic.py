import io
from collections import Counter

import pytest

from graph_api.importers.synthetic import write_catalogue
from graph_api.ledger.facts import SnapshotFact, SourceFact
from graph_api.policy.evidence import has_raw_evidence
from graph_api.policy.measurement import primary_measurement
from tests.importers.reading_support import read


def catalogue(**arguments):
    file = io.BytesIO()
    write_catalogue(file, **arguments)
    return file.getvalue()


def group_of(spec):
    return spec["workloadDigest"], spec["protocolDigest"], spec["environmentDigest"]


def test_the_seed_decides_the_bytes():
    assert catalogue(runs=50, seed=1) == catalogue(runs=50, seed=1) != catalogue(runs=50, seed=2)


@pytest.mark.parametrize("seed", range(3))
def test_a_demo_has_ties_and_a_workload_on_four_gpus(seed):
    specs = [fact.manifest.spec for fact in read(catalogue(runs=120, seed=seed)).runs]
    values = Counter((group_of(spec), primary_measurement(spec)) for spec in specs if spec["status"] == "passed")
    assert len(specs) == 120
    assert max(values.values()) >= 2
    assert max(Counter(workload for workload, _, _ in set(map(group_of, specs))).values()) == 4


def test_everything_says_that_it_is_synthetic_and_nothing_credits_kernelindex():
    outcomes = read(catalogue(runs=120, seed=1))
    assert all(fact.manifest.metadata["title"].endswith("(synthetic)") for fact in outcomes.manifests())
    assert (
        [source.slug for source in outcomes.of(SourceFact)] == [outcomes.of(SnapshotFact)[0].publisher] == ["synthetic"]
    )
    assert {(fact.origin.source, fact.origin.index_id) for fact in outcomes.runs} == {("synthetic", None)}


def test_a_large_catalogue_is_skewed_like_the_real_export():
    outcomes = read(catalogue(runs=7857, seed=1))
    specs = [fact.manifest.spec for fact in outcomes.runs]
    sizes = Counter(map(group_of, specs))
    assert (len({fact.manifest.digest for fact in outcomes.runs}), outcomes.refused) == (7857, [])
    assert {
        "workloads": len(outcomes.manifests("WorkloadCase")),
        "implementations": len(outcomes.manifests("ImplementationRevision")),
        "groups": len(sizes),
        "groups of one": Counter(sizes.values())[1],
        "on B200": max(Counter(spec["environmentDigest"] for spec in specs).values()),
        "failed": sum(spec["status"] != "passed" for spec in specs),
        "raw evidence": sum(map(has_raw_evidence, specs)),
    } == pytest.approx(
        {
            "workloads": 5627,
            "implementations": 4250,
            "groups": 1912,
            "groups of one": 1301,
            "on B200": 4078,
            "failed": 86,
            "raw evidence": 175,
        },
        rel=0.25,
    )


def test_giants_have_the_size_asked_for():
    outcomes = read(catalogue(runs=1000, seed=1, giant_group=400, giant_workload=301))
    names = {fact.manifest.digest: fact.manifest.metadata["name"] for fact in outcomes.manifests("WorkloadCase")}
    sizes = Counter(group_of(fact.manifest.spec) for fact in outcomes.runs)
    assert [size for group, size in sizes.items() if names[group[0]] == "synthetic-giant-group"] == [400]
    assert sum(size for group, size in sizes.items() if names[group[0]] == "synthetic-giant-workload") == 301
    assert sizes.total() == 1000
