"""Any facts in any order give, at every position, the answers of a model that knows only the facts before it."""

import random

import pytest

from graph_api.ledger.facts import CorrectionFact, ManifestFact, SnapshotFact
from graph_api.services.auditing.audit import audit
from graph_api.store.model import summary
from graph_api.store.write import change
from tests.support import records as make
from tests.support.cases import long_after

OPERATIONS = [make.operation("gemm"), make.operation("conv")]
WORKLOADS = [make.workload(1, of) for of in OPERATIONS]
IMPLEMENTATIONS = [make.implementation(str(number), source=number > 0) for number in range(3)]
ENVIRONMENTS = [make.environment(formFactor="PCIe"), make.environment("NVIDIA B200")]
ENVIRONMENTS[1] = make.manifest(
    "ExecutionEnvironment", "cuda", ENVIRONMENTS[1].spec | {"software": {"cudaToolkit": "13"}}
)

QUERY = """{
  runs(first: 200) { nodes { digest rank evidenceLevel exclusions } }
  all: runs(first: 0) { totalCount }
  h100: runs(first: 1, filter: {gpu: "h100"}) { totalCount nodes { digest } }
  conv: runs(first: 1, filter: {operationFamily: "conv"}) { totalCount nodes { digest } }
  reproducible: runs(first: 1, filter: {minEvidence: REPRODUCIBLE}) { totalCount nodes { digest } }
  early: runs(first: 1, filter: {gpu: "h100", observedBefore: "2026-01-01T00:09:00Z"}) { totalCount nodes { digest } }
  between: runCounts(filter: {observedAfter: "2026-01-01T00:02:00Z", observedBefore: "2026-01-01T00:13:30Z"}) { total }
  leaders(first: 9) { nodes { digest } }
  withoutCuda: leaders(first: 1, lacking: [CUDA_VERSION]) { totalCount nodes { digest } }
  again: impact(ref: "AGAIN") { recordsAtStake(first: 1) { totalCount nodes { leader { digest } } } }
  comparisonGroups { nodes {
    key runs(first: 0) { totalCount } leader { digest }
    ranking(first: 200) { totalCount nodes { digest } } recordHistory(first: 200) { nodes { digest } } } }
}""".replace("AGAIN", make.snapshot("again").digest)


def story(generator):
    strict = generator.random() < 0.5
    runs = []
    for second in generator.sample(range(1000), 45):
        value = generator.randint(10, 28)
        runs.append(
            make.run(
                value,
                second=second,
                interval=(value - generator.randint(0, 2), value + 1) if generator.random() < 0.7 else None,
                source=None if strict and generator.random() < 0.95 else "synthetic",
                status=generator.choices(["passed", "timeout"], [9, 1])[0],
                logs=generator.random() < 0.5,
                on=generator.choices(WORKLOADS, [5, 1])[0],
                of=generator.choice(IMPLEMENTATIONS),
                within=generator.choices(ENVIRONMENTS, [5, 1])[0],
            )
        )
    first, *facts = make.facts(*runs, *OPERATIONS, *WORKLOADS, *IMPLEMENTATIONS, *ENVIRONMENTS)
    second, *again = make.facts(*runs[:8], file="again")
    targets = [("Run", run.digest) for run in runs[:3]] + [("Snapshot", second.digest)]
    targets += [("Implementation", IMPLEMENTATIONS[1].digest), ("Environment", ENVIRONMENTS[1].digest)]
    corrections = [make.correction(kind, *target) for kind in ("retraction", "reinstatement") for target in targets]
    corrections.append(make.correction("supersession", "Run", runs[9].digest, by=runs[10].digest))
    facts += again + generator.choices(corrections, k=generator.choice([0, 14]))
    generator.shuffle(facts)
    return [first, second, *facts]


class Model:
    def __init__(self, facts):
        self.held, self.snapshots, self.retracted, self.superseded = {}, {}, set(), set()
        self.files = {fact.digest for fact in facts if isinstance(fact, SnapshotFact)}
        for fact in facts:
            if isinstance(fact, ManifestFact):
                self.held[fact.manifest.digest] = fact.manifest
                self.snapshots.setdefault(fact.manifest.digest, set()).add(fact.origin.snapshot)
            elif isinstance(fact, CorrectionFact):
                changed = self.superseded if fact.kind == "supersession" else self.retracted
                (changed.discard if fact.kind == "reinstatement" else changed.add)(fact.target)
        self.runs = {digest: each.spec for digest, each in self.held.items() if each.kind == "BenchmarkRun"}

    def value(self, digest):
        return self.runs[digest]["timing"]["latencyNs"]["mean"]

    def exclusions(self, digest):
        spec = self.runs[digest]
        rests_on = {digest, spec["implementationDigest"], spec["environmentDigest"]}
        reasons = {
            "NOT_PASSED": spec["status"] != "passed",
            "RETRACTED": rests_on & self.retracted or self.snapshots[digest] <= self.retracted,
            "SUPERSEDED": digest in self.superseded,
        }
        return [reason for reason, holds in reasons.items() if holds]

    def reproducible(self, digest):
        implementation = self.held.get(self.runs[digest]["implementationDigest"])
        return bool(implementation and "source" in implementation.spec and "evidence" in self.runs[digest])

    def tied(self, one, other, native):
        a, b = (self.runs[each]["timing"]["latencyNs"].get("confidence95") for each in (one, other))
        return self.value(one) == self.value(other) or bool(not native and a and b and a[0] <= b[1] and b[0] <= a[1])

    def ranked(self, eligible):
        native, ties = any("sourceNative" in self.runs[digest] for digest in eligible), []
        for digest in sorted(eligible, key=lambda digest: (self.value(digest), digest)):
            if not (ties and all(self.tied(digest, other, native) for other in ties[-1])):
                ties.append([])
            ties[-1].append(digest)
        shown = [sorted(self.newest(tie), key=self.reproducible, reverse=True) for tie in ties]
        return {digest: rank for rank, tie in enumerate(shown, 1) for digest in tie}

    def answer(self):
        groups, ranks, listed, leaders, at_stake = {}, {}, [], [], []
        again = make.snapshot("again").digest
        for digest, spec in self.runs.items():
            groups.setdefault((spec["workloadDigest"], spec["environmentDigest"]), []).append(digest)
        for (workload, _), members in groups.items():
            eligible = [digest for digest in members if not self.exclusions(digest)]
            ranks |= (ranked := self.ranked(eligible))
            ranking, history = list(ranked), []
            leaders += ranking[:1]
            if list(self.ranked([each for each in eligible if again not in self.snapshots[each]]))[:1] != ranking[:1]:
                at_stake.append({"leader": {"digest": ranking[0]}})
            for digest in reversed(self.newest(eligible)):
                if not history or self.value(digest) < self.value(history[-1]):
                    history.append(digest)
            listed.append(
                {
                    "key": workload in self.held,
                    "runs": {"totalCount": len(members)},
                    "leader": {"digest": ranking[0]} if ranking else None,
                    "ranking": {"totalCount": len(ranking), "nodes": digests(ranking)},
                    "recordHistory": {"nodes": digests(history)},
                }
            )
        conv = {WORKLOADS[1].digest, OPERATIONS[1].digest} <= self.held.keys()
        h100, b200 = (each.digest for each in ENVIRONMENTS)
        on_h100 = {run for run, spec in self.runs.items() if h100 in self.held and spec["environmentDigest"] == h100}
        without_cuda = [run for run in leaders if b200 not in self.held or self.runs[run]["environmentDigest"] != b200]
        return {
            "runs": {
                "nodes": [
                    {
                        "digest": digest,
                        "rank": ranks.get(digest),
                        "evidenceLevel": "REPRODUCIBLE" if self.reproducible(digest) else "REPORTED",
                        "exclusions": self.exclusions(digest),
                    }
                    for digest in self.newest(self.runs)
                ]
            },
            "all": {"totalCount": len(self.runs)},
            "h100": self.first(on_h100.__contains__),
            "early": self.first(lambda run: run in on_h100 and self.runs[run]["observedAt"] < "2026-01-01T00:09"),
            "between": {
                "total": sum("00:02:00Z" < spec["observedAt"][11:] < "00:13:30Z" for spec in self.runs.values())
            },
            "leaders": {"nodes": digests(leaders)},
            "withoutCuda": {"totalCount": len(without_cuda), "nodes": digests(without_cuda[:1])},
            "again": {"recordsAtStake": {"totalCount": len(at_stake), "nodes": at_stake[:1]}}
            if again in self.files
            else None,
            "conv": self.first(lambda run: conv and self.runs[run]["workloadDigest"] == WORKLOADS[1].digest),
            "reproducible": self.first(self.reproducible),
            "comparisonGroups": {"nodes": listed},
        }

    def newest(self, runs):
        return sorted(runs, key=lambda digest: self.runs[digest]["observedAt"], reverse=True)

    def first(self, matches):
        found = self.newest(filter(matches, self.runs))
        return {"totalCount": len(found), "nodes": digests(found[:1])}


def digests(runs):
    return [{"digest": digest} for digest in runs]


async def observed(api, as_of=None):
    data = await api.data(QUERY, as_of=as_of)
    for group in data["comparisonGroups"]["nodes"]:
        group["key"] = group["key"] is not None
    return data


@pytest.mark.parametrize("seed", long_after(1, range(6)))
async def test_every_position_shows_what_the_facts_before_it_imply(api, monkeypatch, seed):
    monkeypatch.setattr(summary, "CHUNK_SIZE", 3)
    monkeypatch.setattr(change, "MOST_RUNS_AT_ONCE", 7)
    generator = random.Random(seed)
    facts, logged = story(generator), []
    while facts:
        batch, facts = facts[: (count := generator.choice([1, 1, 3, 12]))], facts[count:]
        receipt = await api.store.write(batch)
        for fact, result in zip(batch, receipt.results, strict=True):
            if not isinstance(result, Exception) and (result.new or isinstance(fact, ManifestFact)):
                logged.append(fact)
        assert receipt.size == len(logged)
        assert await observed(api) == Model(logged).answer()
        earlier = max(len(logged) - generator.randint(1, 4), 0)
        assert await observed(api, earlier) == Model(logged[:earlier]).answer()
    for size in range(0, len(logged), 2):
        assert await observed(api, size) == Model(logged[:size]).answer()
    assert (await audit(api.store)).damage == []
