"""What a verified bundle says of its run, in words. All of it comes from the bundle's leaves."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from graph_api.ledger import facts
from graph_api.ledger.bundle import Verified
from graph_api.manifests.manifest import Manifest
from graph_api.policy.measurement import primary_measurement
from graph_api.policy.names import unit_as_written
from graph_api.policy.senders import is_attributed
from graph_api.policy.states import origin_stands

_ORIGINS = {"Snapshot": "files", "Actor": "senders"}


class _Origin(NamedTuple):
    at: int
    source: str | None
    snapshot: str  # its key
    sender: str | None
    granted: Sequence[str]


def summary_of(verified: Verified) -> Iterator[str]:
    held = [record.fact for record in verified.records]
    manifests = {fact.manifest.digest: fact.manifest for fact in held if isinstance(fact, facts.ManifestFact)}
    origins = list(_origins(verified))
    spec = manifests[verified.run].spec
    environment = manifests.get(spec["environmentDigest"])
    yield f"Result: {_result(manifests[verified.run])}"
    yield f"GPU: {environment.spec['hardware']['product'] if environment else 'not in the bundle'}"
    yield f"Observed: {spec['observedAt']}"
    yield from dict.fromkeys(_brought_by(origin, spec, held) for origin in origins)
    yield from _corrections(verified, origins)


def _result(run: Manifest) -> str:
    status, primary = run.spec["status"].upper(), primary_measurement(run.spec)
    if primary is None:
        return f"{status}, no value"
    return f"{status}, {primary.metric} {primary.statistic} {primary.value:,.15g} {unit_as_written(primary.unit)}"


def _origins(verified: Verified) -> Iterator[_Origin]:
    files: dict[str, facts.SnapshotFact] = {}
    for at, fact, _ in verified.records:
        if isinstance(fact, facts.SnapshotFact):
            first = files.setdefault(fact.digest, fact)
            if (first.brought_by, first.sources) != (fact.brought_by, fact.sources):
                files[facts.later_key(fact)] = fact
        elif isinstance(fact, facts.ManifestFact) and fact.manifest.digest == verified.run:
            origin = fact.origin
            keys = [key for key, file in files.items() if file.digest == origin.snapshot]
            keys = [key for key in keys if files[key].brought_by == origin.sender] or keys
            if keys:
                yield _Origin(at, origin.source, keys[-1], files[keys[-1]].brought_by, files[keys[-1]].sources)
            else:  # the bundle leaves its snapshot out
                yield _Origin(at, origin.source, origin.snapshot, origin.sender, ())


def _brought_by(origin: _Origin, spec: dict[str, Any], held: list[facts.Fact]) -> str:
    native = spec.get("sourceNative", {}).get("source")
    slug, sent = origin.source or native, f", sent by actor {origin.sender}" if origin.sender else ""
    if slug and origin.sender and not is_attributed(slug, native, origin.granted):
        return f"Source: UNCONFIRMED, names {slug}{sent}"
    name = next((fact.name for fact in held if isinstance(fact, facts.SourceFact) and fact.slug == slug), None)
    return f"Source: {f'{name} ({slug})' if name else slug or 'the file names nobody'}{sent}"


def _corrections(verified: Verified, origins: list[_Origin]) -> Iterator[str]:
    standing: dict[str, facts.CorrectionFact] = {}
    toggles: dict[str | None, list[int]] = defaultdict(list)
    for at, fact, _ in verified.records:
        if not isinstance(fact, facts.CorrectionFact):
            continue
        if fact.kind == "retraction":
            standing.setdefault(fact.target, fact)
        elif fact.kind == "reinstatement":
            standing.pop(fact.target, None)
        elif fact.target == verified.run:
            yield f"SUPERSEDED by run {fact.by}: {fact.reason}"
        if len(toggles[fact.target]) % 2 != (fact.target in standing):
            toggles[fact.target].append(at)
    history = [(each.at, each.sender, toggles[each.snapshot], toggles[each.sender]) for each in origins]
    still_read = any(origin_stands(each, history, verified.checkpoint.size) for each in history)
    for target, fact in standing.items():
        if fact.target_label in _ORIGINS and still_read:
            yield f"One of its {_ORIGINS[fact.target_label]} is retracted, {target}: {fact.reason}"
        elif target == verified.run:
            yield f"RETRACTED: {fact.reason}"
        else:
            yield f"RETRACTED with its {fact.target_label.lower()} {target}: {fact.reason}"
