"""What a verified bundle says of its run, in words. All of it comes from the bundle's leaves."""

from collections.abc import Iterator
from typing import Any

from graph_api.ledger import facts
from graph_api.ledger.bundle import Verified
from graph_api.manifests.manifest import Manifest
from graph_api.policy.measurement import primary_measurement
from graph_api.policy.names import unit_as_written


def summary_of(verified: Verified) -> Iterator[str]:
    held = [record.fact for record in verified.records]
    manifests = {fact.manifest.digest: fact.manifest for fact in held if isinstance(fact, facts.ManifestFact)}
    origins = [
        fact.origin for fact in held if isinstance(fact, facts.ManifestFact) and fact.manifest.digest == verified.run
    ]
    spec = manifests[verified.run].spec
    environment = manifests.get(spec["environmentDigest"])
    yield f"Result: {_result(manifests[verified.run])}"
    yield f"GPU: {environment.spec['hardware']['product'] if environment else 'not in the bundle'}"
    yield f"Observed: {spec['observedAt']}"
    yield from dict.fromkeys(_brought_by(origin, spec, held) for origin in origins)
    yield from _corrections(verified, {origin.snapshot for origin in origins})


def _result(run: Manifest) -> str:
    status, primary = run.spec["status"].upper(), primary_measurement(run.spec)
    if primary is None:
        return f"{status}, no value"
    return f"{status}, {primary.metric} {primary.statistic} {primary.value:,.15g} {unit_as_written(primary.unit)}"


def _brought_by(origin: facts.Origin, spec: dict[str, Any], held: list[facts.Fact]) -> str:
    slug = origin.source or spec.get("sourceNative", {}).get("source")
    name = next((fact.name for fact in held if isinstance(fact, facts.SourceFact) and fact.slug == slug), None)
    return f"Source: {f'{name} ({slug})' if name else slug or 'the file names nobody'}"


def _corrections(verified: Verified, snapshots: set[str]) -> Iterator[str]:
    standing: dict[str, facts.CorrectionFact] = {}
    for _, fact, _ in verified.records:
        if not isinstance(fact, facts.CorrectionFact):
            continue
        if fact.kind == "retraction":
            standing.setdefault(fact.target, fact)
        elif fact.kind == "reinstatement":
            standing.pop(fact.target, None)
        elif fact.target == verified.run:
            yield f"SUPERSEDED by run {fact.by}: {fact.reason}"
    for target, fact in standing.items():
        if target in snapshots and not snapshots <= standing.keys():
            yield f"One of its files is retracted, {target}: {fact.reason}"
        elif target == verified.run:
            yield f"RETRACTED: {fact.reason}"
        else:
            yield f"RETRACTED with its {fact.target_label.lower()} {target}: {fact.reason}"
