import random

import pytest

from graph_api.policy.findings import contradiction
from tests.support import records as make
from tests.support.people import person

FINDINGS = """query($kind: FindingKind, $first: Int! = 50, $after: String) {
  findings(kind: $kind, first: $first, after: $after) {
  totalCount pageInfo { hasNextPage endCursor } nodes { kind subject { id } } } }"""
OF_RUN = "query($ref: String!) { run(ref: $ref) { findings { kind } repeats { digest } } }"


async def subjects(api, kind, as_of=None):
    page = (await api.data(FINDINGS, {"kind": kind}, as_of=as_of))["findings"]
    return [node["subject"]["id"].partition(":")[2] for node in page["nodes"]]


async def kinds_of(api, run):
    return [finding["kind"] for finding in (await api.data(OF_RUN, {"ref": run.digest}))["run"]["findings"]]


def changed(manifest, **spec):
    return make.manifest(manifest.kind, "synthetic", manifest.spec | spec)


def at_commit(digit):
    return changed(make.IMPLEMENTATION, projectRevision={"commit": digit * 40})


async def test_findings_come_and_go_with_the_manifests(api):
    other = make.operation("softmax")
    code = make.implementation(of=other)
    run = make.run(10, of=code)
    early = await api.write(*make.facts(run, make.WORKLOAD))
    missing = [code, make.OPERATION, make.PROTOCOL, make.ENVIRONMENT]
    assert await subjects(api, "MISSING_MANIFEST") == [each.digest for each in missing]
    assert await kinds_of(api, run) == ["MISSING_MANIFEST"] * 4
    await api.write(*make.facts(*missing, other))
    assert await kinds_of(api, run) == ["OPERATION_MISMATCH"]
    assert await subjects(api, None) == [run.digest]
    assert await subjects(api, None, early) == [each.digest for each in missing]


async def test_every_kind_is_listed_once_whatever_the_page_size(api):
    copies = [changed(make.implementation(source=True), projectRevision={"version": slug}) for slug in "abcd"]
    for code, slug in zip(copies, "aabc", strict=True):
        await api.write(*make.facts(code, project=slug))
    wrong = make.implementation(of=make.operation("softmax"))
    leader, odd, mismatched = make.run(10, of=copies[0]), make.run(100, interval=(101, 102)), make.run(200, of=wrong)
    first, again = sorted((make.run(300, of=at_commit(digit)) for digit in "ab"), key=lambda run: run.digest)
    code = (wrong, at_commit("a"), at_commit("b"))
    await api.write(*make.facts(*make.PARENTS, *code, leader, odd, mismatched, first, again))
    await (await person(api, "Synthetic author")).attest("COULD_NOT_REPRODUCE", leader.digest)
    listed = await api.pages(FINDINGS, "findings", first=2)
    assert [(each["kind"], each["subject"]["id"].partition(":")[2]) for each in listed] == [
        ("OPERATION_MISMATCH", mismatched.digest),
        ("MISSING_MANIFEST", make.operation("softmax").digest),
        ("SHARED_SOURCE_CODE", copies[2].digest),
        ("IMPLAUSIBLE_LEAD", leader.digest),
        ("INCONSISTENT_STATISTICS", odd.digest),
        ("REPEATED_MEASUREMENT", again.digest),
        ("CONTESTED_LEADER", leader.digest),
    ]
    assert (await api.data(FINDINGS, {"first": 1}))["findings"]["totalCount"] == 7
    assert await kinds_of(api, leader) == ["SHARED_SOURCE_CODE", "IMPLAUSIBLE_LEAD", "CONTESTED_LEADER"]
    assert await kinds_of(api, first) == []


async def test_a_contest_lasts_while_it_stands_and_the_run_leads(api):
    leader, second = make.run(10), make.run(20)
    await api.write(*make.facts(*make.PARENTS, leader, second))
    author, runner = await person(api, "Synthetic author"), await person(api, "Synthetic runner", "runner")
    await runner.new_key()
    await runner.rerun(leader.digest)
    await runner.rerun(second.digest, "FAILED")
    assert await subjects(api, "CONTESTED_LEADER") == []
    doubt = await author.attest("REGRESSION_OBSERVED", leader.digest)
    contested = (await api.store.view()).size
    await author.attest("WITHDRAW", doubt)
    assert await subjects(api, "CONTESTED_LEADER") == []
    assert await subjects(api, "CONTESTED_LEADER", contested) == [leader.digest]
    await api.write(make.correction("retraction", "Run", leader.digest))
    assert await subjects(api, "CONTESTED_LEADER") == [second.digest]


async def test_only_the_same_numbers_of_the_same_code_are_a_repeat(api):
    def detailed(second):
        timing = {"primaryStatistic": "mean", "latencyNs": {"mean": 50, "minimum": 41, "maximum": 67}}
        return changed(make.run(50, second=second), timing=timing)

    first, again = (make.run(10, of=at_commit(digit)) for digit in "ab")
    ties = [make.run(10), make.run(10, second=1, of=at_commit("a")), make.run(10, of=make.implementation("2"))]
    manifests = (*make.PARENTS, make.implementation("2"), at_commit("a"), first, again, *ties, detailed(1), detailed(2))
    early = await api.write(*make.facts(*manifests))
    await api.write(make.correction("retraction", "Run", first.digest), *make.facts(at_commit("b")))
    assert await subjects(api, "REPEATED_MEASUREMENT") == [detailed(2).digest, again.digest]
    assert (await api.data(OF_RUN, {"ref": again.digest}))["run"]["repeats"] == {"digest": first.digest}
    assert (await api.data(OF_RUN, {"ref": again.digest}, as_of=early))["run"]["repeats"] is None


@pytest.mark.parametrize("seed", range(3))
async def test_an_implausible_lead_is_right_at_every_position_however_writes_are_batched(api, seed):
    chance = random.Random(seed)
    start = await api.write(*make.facts(*make.PARENTS))
    values, out, facts, expected = {}, set(), [], []
    for second in range(20):
        if values and chance.random() < 0.6:
            digest = chance.choice(list(values))
            facts.append(make.correction("reinstatement" if digest in out else "retraction", "Run", digest))
            out ^= {digest}
        else:
            run = make.run(value := chance.choice([1, 10, 50, 500, 5000]), second=second)
            values[run.digest] = value
            facts.append(make.facts(run)[1])
        ranked = sorted({value for digest, value in values.items() if digest not in out})
        expected.append(ranked[:1] if len(ranked) > 1 and ranked[1] >= 10 * ranked[0] else [])
    while facts:
        size = chance.randint(1, 6)
        await api.write(*facts[:size])
        del facts[:size]
    found = [await subjects(api, "IMPLAUSIBLE_LEAD", start + n + 1) for n in range(len(expected))]
    assert [[values[digest] for digest in each] for each in found] == expected
    assert any(expected) and not all(expected)


@pytest.mark.parametrize(
    ("latencies", "deviation", "said"),
    [
        ({"mean": 5, "minimum": 6}, 0, "minimum (6 ns) is above its mean"),
        ({"mean": 5, "median": 5, "p95": 4}, 0, "median (5 ns) is above its p95"),
        ({"mean": 5, "confidence95": [6, 4]}, 0, "outside its 95% interval"),
        ({"mean": 5}, -1, "negative"),
        ({"mean": 1000, "minimum": 990, "maximum": 1000}, 21, "above its whole range"),
        ({"mean": 1000, "minimum": 1000, "maximum": 1000, "confidence95": [1000, 1002]}, 4, None),
    ],
)
def test_statistics_that_cannot_all_be_true(latencies, deviation, said):
    listed = {"metric": "latency", "unit": "ns", "statistic": "std", "value": deviation}
    found = contradiction({"timing": {"primaryStatistic": "mean", "latencyNs": latencies}, "measurements": [listed]})
    assert said in found if said else found is None
