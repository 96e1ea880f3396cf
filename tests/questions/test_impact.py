import random

import pytest

from tests.support import records as make

IMPACT = """query($ref: String!, $after: String) { impact(ref: $ref) {
  LIST(first: 2, after: $after) { totalCount pageInfo { hasNextPage endCursor } nodes { id } } } }"""
LEADERS = "{ comparisonGroups { nodes { id leader { id } } } }"
LACKING = """query($gaps: [EvidenceGap!], $after: String) { leaders(lacking: $gaps, first: 1, after: $after) {
  totalCount pageInfo { hasNextPage endCursor } nodes { digest lacks } } }"""


async def listed(api, name, ref):
    query = IMPACT.replace("LIST", name)
    ids = [node["id"] for node in await api.pages(query, "impact", name, ref=ref)]
    assert (await api.data(query, {"ref": ref}))["impact"][name]["totalCount"] == len(ids)
    return ids


async def at_stake_and_changed(api, ref):
    before, at_stake = (await api.data(LEADERS))["comparisonGroups"]["nodes"], await listed(api, "recordsAtStake", ref)
    runs = await listed(api, "runs", ref)
    await api.write(*(make.correction("retraction", "Run", run.removeprefix("Run:")) for run in runs))
    after = (await api.data(LEADERS))["comparisonGroups"]["nodes"]
    return runs, at_stake, [old["id"] for old, new in zip(before, after, strict=True) if old != new]


@pytest.mark.parametrize("basis", ["implementation", "protocol", "environment", "snapshot", "source"])
async def test_the_records_at_stake_are_those_that_retracting_the_runs_changes(api, basis):
    chance = random.Random(basis)
    code, timer, gpu = make.implementation("2"), make.protocol("wall_clock"), make.environment("NVIDIA B200")
    ref, resting = {
        "implementation": (code.digest[7:19], {"of": code}),
        "protocol": (timer.digest, {"under": timer}),
        "environment": (gpu.digest, {"within": gpu}),
        "snapshot": (make.snapshot("suspect").digest, {}),
        "source": ("suspect", {"source": "suspect"}),
    }[basis]

    def run(second, **given):
        value = chance.randint(10, 20)
        given = {"on": make.workload(chance.randint(1, 6)), "source": None, "interval": (value - 2, value + 2)} | given
        return make.run(value, second=second, **given)

    suspect = [run(second, **resting) for second in range(0, 20, 2)]
    await api.write(*make.facts(*map(run, range(1, 30, 2))), *make.facts(*suspect, file="suspect"))
    runs, at_stake, changed = await at_stake_and_changed(api, ref)
    assert runs == [f"Run:{each.digest}" for each in reversed(suspect)]
    assert at_stake == changed != []
    assert await listed(api, "recordsAtStake", ref) == []


async def test_losing_a_run_behind_the_leader_can_change_a_tie(api):
    strict = [make.run(value, second=value, source=None, interval=(5, 15)) for value in (10, 11)]
    await api.write(*make.facts(*strict, make.run(99, source="suspect")))
    _, at_stake, changed = await at_stake_and_changed(api, "suspect")
    assert at_stake == changed != []
    for ref in ("nobody", "00000000"):
        assert await api.data(IMPACT.replace("LIST", "runs"), {"ref": ref}) == {"impact": None}


async def test_losing_a_run_that_breaks_a_tie_can_let_a_newer_one_lead(api):
    leader, newer = (make.run(value, second=value, source=None, interval=(5, 15)) for value in (10, 12))
    await api.write(*make.facts(leader, newer), *make.facts(make.run(11, source=None), file="suspect"))
    _, at_stake, changed = await at_stake_and_changed(api, make.snapshot("suspect").digest)
    assert at_stake == changed != []


async def test_leaders_are_listed_by_what_they_lack(api):
    pinned = {"projectRevision": {"commit": "a" * 40}, "licensing": {"declared": "MIT"}}
    code = make.manifest("ImplementationRevision", "pinned", make.IMPLEMENTATION.spec | pinned)
    cuda = make.manifest("ExecutionEnvironment", "cuda", make.ENVIRONMENT.spec | {"software": {"cudaToolkit": "13.0"}})
    bare, documented, behind = make.run(10), make.run(10, of=code, within=cuda), make.run(20, within=cuda)
    await api.write(*make.facts(*make.PARENTS, code, cuda, bare, documented, behind))
    expected = [
        {"digest": bare.digest, "lacks": ["COMMIT", "LICENSE", "CUDA_VERSION", "RAW_SAMPLES"]},
        {"digest": documented.digest, "lacks": ["RAW_SAMPLES"]},
    ]
    assert await api.pages(LACKING, "leaders") == await api.pages(LACKING, "leaders", gaps=["RAW_SAMPLES"]) == expected
    assert await api.pages(LACKING, "leaders", gaps=["COMMIT", "CUDA_VERSION"]) == expected[:1]
    assert (await api.data(LACKING))["leaders"]["totalCount"] == 2
