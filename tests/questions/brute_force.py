"""Answers kernel engineers' questions by looking at every run, and holds the API to that."""

import math
import re
from collections import Counter

import pytest

from graph_api.policy.dtypes import dtypes_of

RUNS = """query ($after: String) { runs(first: 500, after: $after) { pageInfo { hasNextPage endCursor } nodes {
  digest logIndex rank observedAt primary { value unit } origins { snapshot { digest } } comparisonGroup { id }
  implementation { digest name commit language license project { slug } operation { digest } }
  workload { digest manifest operation { digest manifest aliases tags } } environment { gpu { model name } } } } }"""
GROUPS = """query ($after: String) { comparisonGroups(first: 50, after: $after) { pageInfo { hasNextPage endCursor }
  nodes { id ranking(first: 300) { nodes { digest } } recordHistory(first: 100) { nodes { digest } } } } }"""
LISTED = """query ($filter: RunFilter) { runs(filter: $filter, first: 7) { totalCount nodes { digest } } }"""
COUNTED = """query ($filter: RunFilter) { runCounts(filter: $filter) {
  total dtypes { value count } projects(first: 500) { value count } } }"""
FASTEST = """query ($filter: RunFilter!, $near: [AxisValue!]) { fastest(filter: $filter, near: $near, first: 50) {
  totalCount nodes { exact run { digest } } } }"""
SPEEDUP = """query ($candidate: RunFilter!, $baseline: RunFilter!, $pairing: Pairing!) {
  speedup(candidate: $candidate, baseline: $baseline, pairing: $pairing) {
    geometricMean wins losses ties candidateOnly baselineOnly
    pairs(first: 50) { totalCount nodes { ratio candidate { digest } baseline { digest } } } } }"""
HISTORY = """query ($ref: String!) { run(ref: $ref) { history(first: 3) { totalCount nodes { digest } }
  implementation { revisions(first: 100) { nodes { digest } } } } }"""


def plain(text):
    return re.sub(r"[\W_]", "", (text or "").lower())


class Run:
    """`has` gives, for each filter, every value that this run passes."""

    def __init__(self, node, group):
        made, workload, gpu = node["implementation"], node["workload"], node["environment"]["gpu"] or {}
        self.digest, self.at, self.rank, self.primary = node["digest"], node["logIndex"], node["rank"], node["primary"]
        self.group, self.implementation = group["id"], made["digest"]
        ranking = [each["digest"] for each in group["ranking"]["nodes"]]
        self.place = ranking.index(self.digest) if self.rank else None
        self.project = (made["project"] or {}).get("slug")
        self.kernel = (
            (self.project, made["operation"]["digest"], made["name"].lower()) if made["name"] else made["digest"]
        )
        case, operation = workload["manifest"] or {"spec": {}, "metadata": {}}, workload["operation"] or {}
        defined = operation.get("manifest") or {"spec": {"axes": {}, "inputs": []}, "metadata": {}}
        self.axes = {name: axis["value"] for name, axis in defined["spec"]["axes"].items() if "value" in axis}
        self.axes |= case["spec"].get("axes", {})
        self.dtypes = dtypes_of(case["spec"].get("tensors", {}).values(), case["metadata"].get("labels", {}).values())
        self.dtypes = self.dtypes or dtypes_of(each["tensor"] for each in defined["spec"]["inputs"] if "tensor" in each)
        called = [defined["metadata"].get("name"), defined["metadata"].get("title"), *(operation.get("aliases") or ())]
        values = {
            "operation": [*called, operation.get("digest")],
            "tag": operation.get("tags") or [],
            "workload": [workload["digest"]],
            "implementation": [made["digest"]],
            "kernel": [made["name"], made["name"] and made["name"].upper()],
            "commit": [made["commit"] and made["commit"][:7]],
            "language": [made["language"]],
            "license": [made["license"]],
            "project": [self.project],
            "snapshot": [origin["snapshot"]["digest"] for origin in node["origins"]],
            "gpu": [gpu.get("model"), gpu and f"nvidia {gpu['model']}"],
            "dtype": self.dtypes,
            "leading": [self.place == 0],
            "setRecord": [{"digest": self.digest} in group["recordHistory"]["nodes"]],
        }
        self.has = {name: list(filter(None, found)) for name, found in values.items()}

    def passes(self, wanted):
        return all(self._passes(name, value) for name, value in wanted.items())

    def _passes(self, name, value):
        if name == "gpus":
            return any(self._passes("gpu", each) for each in value)
        if name == "axes":
            return all(axis["min"] <= self.axes.get(axis["name"].lower(), -1) <= axis["max"] for axis in value)
        if name == "operation":
            return plain(value) in map(plain, self.has[name])
        if name == "kernel":
            return value.upper() in self.has[name]
        return value in self.has[name]

    def example(self, name, random):
        """A value of a filter that this run passes, if there is one."""
        if name == "gpus":
            return ["L4", *self.has["gpu"][:1]]
        if name == "axes":
            return [{"name": axis.upper(), "min": size // 2, "max": size} for axis, size in list(self.axes.items())[:2]]
        return random.choice(self.has[name] or [None])


class Graph:
    """All of it, at one position."""

    @classmethod
    async def read(cls, api, position):
        self = cls()
        self.api, self.position = api, position
        groups = {group["id"]: group for group in await self._all(GROUPS)}
        self.arrival = {key: number for number, key in enumerate(groups)}
        self.runs = [Run(node, groups[node["comparisonGroup"]["id"]]) for node in await self._all(RUNS)]
        return self

    async def _all(self, query):
        nodes, page = [], {"pageInfo": {"hasNextPage": True, "endCursor": None}}
        while page["pageInfo"]["hasNextPage"]:
            page = await self.ask(query, after=page["pageInfo"]["endCursor"])
            nodes += page["nodes"]
        return nodes

    async def ask(self, query, **variables):
        [answer] = (await self.api.data(query, variables, as_of=self.position)).values()
        return answer

    def passing(self, wanted):
        """Newest first."""
        return [run for run in self.runs if run.passes(wanted)]

    def filter_like(self, random, names):
        """One that some run passes, with as many of these fields as any run has."""
        runs = random.sample(self.runs, len(self.runs))
        run = max(runs, key=lambda run: sum(bool(run.example(name, random)) for name in names))
        return {name: value for name in names if (value := run.example(name, random))}

    async def check_list(self, wanted):
        runs = self.passing(wanted)
        expected = {"totalCount": len(runs), "nodes": [{"digest": run.digest} for run in runs[:7]]}
        assert await self.ask(LISTED, filter=wanted) == expected, (self.position, wanted)

    async def check_counts(self, wanted):
        runs, found = self.passing(wanted), await self.ask(COUNTED, filter=wanted)
        expected = {
            "dtypes": Counter(dtype for run in runs for dtype in run.dtypes or [None]),
            "projects": Counter(run.project for run in runs),
        }
        assert found["total"] == len(runs), (self.position, wanted)
        for name, counts in expected.items():
            ordered = sorted(counts.items(), key=lambda item: (-item[1], item[0] or ""))[:500]
            assert [(each["value"], each["count"]) for each in found[name]] == ordered, (self.position, wanted)

    def best(self, wanted):
        ranked = sorted((run for run in self.passing(wanted) if run.rank), key=lambda run: -run.place)
        return {run.group: run for run in ranked}

    async def check_fastest(self, wanted, near):
        def farness(run):
            known = [abs(math.log(run.axes[name] / size)) for name, size in near.items() if run.axes.get(name)]
            return len(near) - len(known), round(sum(known), 9), self.arrival[run.group]

        runs = sorted(self.best(wanted).values(), key=farness)
        nodes = [{"exact": near.items() <= run.axes.items(), "run": {"digest": run.digest}} for run in runs[:50]]
        found = await self.ask(FASTEST, filter=wanted, near=[{"name": n, "value": v} for n, v in near.items()])
        assert found == {"totalCount": len(runs), "nodes": nodes}, (self.position, wanted, near)

    async def check_speedup(self, candidate, baseline, pairing):
        def side(wanted):
            if pairing == "BEST":
                return {(group,): run for group, run in self.best(wanted).items()}
            return {(run.group, run.kernel): run for run in reversed(self.passing(wanted)) if run.rank}

        def ratio(own, other):
            rate = own.primary["unit"] in ("gb_s", "tflops")
            return (
                own.primary["value"] / other.primary["value"] if rate else other.primary["value"] / own.primary["value"]
            )

        ours, theirs = side(candidate), side(baseline)
        pairs = [(ratio(ours[key], theirs[key]), ours[key], theirs[key]) for key in ours.keys() & theirs.keys()]
        pairs.sort(key=lambda pair: (pair[0], pair[1].at, pair[2].at))
        our_groups, their_groups = {key[0] for key in ours}, {key[0] for key in theirs}
        nodes = [{"ratio": r, "candidate": {"digest": a.digest}, "baseline": {"digest": b.digest}} for r, a, b in pairs]
        mean = math.prod(pair[0] ** (1 / len(pairs)) for pair in pairs)
        assert await self.ask(SPEEDUP, candidate=candidate, baseline=baseline, pairing=pairing) == {
            "geometricMean": pytest.approx(mean) if pairs else None,
            "wins": sum(own.rank < other.rank for _, own, other in pairs),
            "losses": sum(own.rank > other.rank for _, own, other in pairs),
            "ties": sum(own.rank == other.rank for _, own, other in pairs),
            "candidateOnly": len(our_groups - their_groups),
            "baselineOnly": len(their_groups - our_groups),
            "pairs": {"totalCount": len(pairs), "nodes": nodes[:50]},
        }, (self.position, candidate, baseline, pairing)
        return len(pairs)

    async def check_history(self, own):
        runs = [run for run in reversed(self.runs) if run.kernel == own.kernel]
        series = [{"digest": run.digest} for run in runs if run.rank and run.group == own.group]
        revisions = [{"digest": digest} for digest in dict.fromkeys(run.implementation for run in runs)]
        found = await self.ask(HISTORY, ref=own.digest)
        assert found["history"] == {"totalCount": len(series), "nodes": series[:3]}, (self.position, own.digest)
        assert found["implementation"]["revisions"]["nodes"][: len(revisions)] == revisions[:100]
