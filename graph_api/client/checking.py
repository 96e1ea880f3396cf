"""Pairs new results with the same kernels' runs that are held for a commit, and says why the others have no pair."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from graph_api.client.api import Api
from graph_api.errors import ExpectedError
from graph_api.ledger.facts import ManifestFact
from graph_api.manifests.manifest import Manifest, parse_manifest
from graph_api.policy.comparison import differences
from graph_api.policy.measurement import Measurement, metric_key
from graph_api.policy.names import implementation_name
from graph_api.policy.regression import Judgement, Verdict, judge, ranked_measurement

_HELD = """query ($filter: RunFilter, $after: String) { runs(filter: $filter, first: 500, after: $after) {
  pageInfo { hasNextPage endCursor } nodes { manifest exclusions implementation { manifest project { slug } } } } }"""
_SETTING = ("workload", "protocol", "environment")
_MOST_EXPLAINED = 20  # results without a pair; each may cost three requests


@dataclass
class Result:
    run: Manifest
    implementation: Manifest | None  # None if the files name it only by digest
    project: str | None

    def __post_init__(self) -> None:
        made, spec = self.implementation, self.run.spec
        self.name: str = implementation_name(_document(made)) if made else spec["implementationDigest"]
        self.kernel = (self.project, made and made.spec["operation"]["specDigest"], self.name.casefold())
        self.symbol: str | None = made.spec["callable"].get("symbol") if made else None
        self.setting: tuple[str, ...] = tuple(spec[f"{part}Digest"] for part in _SETTING)
        self.measured: Measurement | None = ranked_measurement(spec)
        self.failed: bool = spec["status"] != "passed"


class Pair(NamedTuple):
    new: Result
    baseline: Result
    judgement: Judgement


class Check(NamedTuple):
    pairs: list[Pair]  # worst first
    unpaired: int
    reasons: list[str]  # of the first that are unpaired, commonest first


class NewResults:
    def __init__(self, facts: Iterable[ManifestFact]) -> None:
        by_digest = {fact.manifest.digest: fact for fact in facts}
        self.manifests = {digest: fact.manifest for digest, fact in by_digest.items()}
        self.results = []
        for run in self.manifests.values():
            if run.kind == "BenchmarkRun":
                made = by_digest.get(run.spec["implementationDigest"])
                self.results.append(Result(run, made.manifest if made else None, made.project if made else None))


async def check(api: Api, new: NewResults, wanted: Mapping[str, str], threshold: float) -> Check:
    """`wanted` is the filter for baselines, with their `commit`."""
    held = await _held(api, wanted)
    by_kernel = defaultdict(list)
    for each in held:
        by_kernel[each.setting, each.kernel].append(each)
    pairs, unpaired = [], []
    for result in new.results:
        if baseline := _baseline(result, by_kernel[result.setting, result.kernel]):
            pairs.append(Pair(result, baseline, judge(result.run.spec, baseline.run.spec, threshold)))
        else:
            unpaired.append(result)
    order = list(Verdict)
    pairs.sort(key=lambda pair: (order.index(pair.judgement.verdict), -(pair.judgement.percent_worse or 0)))
    manifests = dict[str, Manifest | None](new.manifests)
    reasons = Counter([await _why_unpaired(api, each, held, manifests) for each in unpaired[:_MOST_EXPLAINED]])
    return Check(pairs, len(unpaired), [reason for reason, _ in reasons.most_common()])


async def _held(api: Api, wanted: Mapping[str, str]) -> list[Result]:
    """Newest first. Digests are recomputed, so a baseline's link leads to the very values that were used."""
    held, commits = [], set()
    async for node in api.nodes(_HELD, "runs", filter=wanted):
        run, made = parse_manifest(node["manifest"]), parse_manifest(node["implementation"]["manifest"])
        commit = made.spec.get("projectRevision", {}).get("commit", "")
        if run.spec.get("implementationDigest") != made.digest or not commit.startswith(wanted["commit"]):
            raise ExpectedError("DIGEST_MISMATCH", f"The server gave {run.digest}, which is not of that commit.")
        commits.add(commit)
        if not {"RETRACTED", "SUPERSEDED"}.intersection(node["exclusions"]):
            held.append(Result(run, made, (node["implementation"]["project"] or {}).get("slug")))
    if len(commits) > 1:
        listed = ", ".join(sorted(commits)[:10])
        raise ExpectedError("REF_AMBIGUOUS", f"{wanted['commit']} starts several commits. Give one of: {listed}.")
    return held


def _baseline(new: Result, held: Sequence[Result]) -> Result | None:
    """The latest, preferring the same build of the kernel, and then a run that passed."""
    usable = [
        each
        for each in (held if new.failed or new.measured else ())
        if each.failed or (each.measured and (new.failed or metric_key(each.measured) == metric_key(new.measured)))
    ]
    return min(usable, key=lambda each: (each.symbol != new.symbol, each.failed), default=None)


async def _why_unpaired(api: Api, new: Result, held: Sequence[Result], manifests: dict[str, Manifest | None]) -> str:
    if not held:
        return "No run is held for that commit, or all are retracted."
    if not (new.failed or new.measured):
        return "It has no positive value in a unit that says which way is better."

    def likeness(other: Result) -> list[bool]:
        return [other.kernel[2] == new.kernel[2], *(a == b for a, b in zip(other.setting, new.setting, strict=True))]

    nearest = max(held, key=likeness)
    sides: list[dict[str, Any]] = [
        {"kernel": each.name.casefold(), "project": each.project, "metric": metric_key(each.measured)}
        for each in (new, nearest)
    ]
    for part, *digests in zip(_SETTING, new.setting, nearest.setting, strict=True):
        if digests[0] != digests[1]:
            for digest in set(digests) - manifests.keys():
                query = f"query ($ref: String!) {{ found: {part}(ref: $ref) {{ manifest }} }}"
                document = ((await api.ask(query, ref=digest))["found"] or {}).get("manifest")
                manifests[digest] = document and parse_manifest(document)
            whole = [manifest.spec for digest in digests if (manifest := manifests[digest])]
            for number, side in enumerate(sides):
                side[part] = whole[number] if len(whole) == 2 else {"digest": digests[number]}
    found = [f"{path} is {_shown(ours)}, was {_shown(theirs)}" for path, (ours, theirs) in differences(sides)]
    return "; ".join(found[:8]) or "Its implementation names another operation."


def _shown(value: object) -> str:
    return "absent" if value is None else str(value)[:100]


def _document(manifest: Manifest) -> dict[str, Any]:
    return {"metadata": manifest.metadata, "spec": manifest.spec}
