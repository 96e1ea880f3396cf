"""A run's evidence in one file, and the check of it, which needs no database.

A bundle holds when the key that the auditor gave signed its checkpoint, every entry is under that checkpoint, every
entry belongs to the run that it names, and every signed attestation is signed by a key that it registers. Nothing in
it is believed but its leaves. It cannot show that nothing was left out.
"""

import json
from base64 import b64decode, b64encode
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from graph_api.errors import ExpectedError
from graph_api.ledger import facts
from graph_api.ledger.attestations import attestation_digest, verify_signed_fact
from graph_api.ledger.checkpoint import Checkpoint, VerifierKey
from graph_api.ledger.cosignatures import Cosignature, WitnessKey, require_cosignatures
from graph_api.ledger.keys import key_id, load_public_key, verify_possession
from graph_api.ledger.leaves import read_leaf
from graph_api.ledger.merkle import leaf_hash, verify_inclusion
from graph_api.ledger.strict_json import read_model

FORMAT = 1
MAX_BUNDLE_BYTES = 512 * 2**20

_RUN_RESTS_ON = ("implementationDigest", "workloadDigest", "protocolDigest", "environmentDigest")
_Hash = Annotated[str, Field(pattern="^[A-Za-z0-9+/]{42}[AEIMQUYcgkosw048]=$")]


class Proved(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")
    index: int
    leaf: str
    proof: list[_Hash]


class Bundle(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")
    format: int
    run: str
    checkpoint: str
    entries: list[Proved]


class Record(NamedTuple):
    at: int
    fact: facts.Fact
    time: str


@dataclass(frozen=True)
class Verified:
    run: str
    checkpoint: Checkpoint
    records: list[Record]  # in log order
    absent: list[str]  # the digests that the records refer to, and that the bundle has no record of
    cosignatures: list[Cosignature]  # of the witnesses that were required


def bundle_text(run: str, checkpoint: str, entries: Iterable[tuple[int, bytes, Sequence[bytes]]]) -> str:
    proved = [
        {"index": index, "leaf": leaf.decode(), "proof": [b64encode(each).decode() for each in proof]}
        for index, leaf, proof in entries
    ]
    return json.dumps({"format": FORMAT, "run": run, "checkpoint": checkpoint, "entries": proved}, indent=2) + "\n"


def verify_bundle(data: bytes, key: VerifierKey, witnesses: Iterable[WitnessKey] = ()) -> Verified:
    """Raises `ExpectedError` unless the bundle holds."""
    if len(data) > MAX_BUNDLE_BYTES:
        raise ExpectedError("TOO_LARGE", f"A bundle has at most {MAX_BUNDLE_BYTES // 2**20} MiB.")
    bundle = read_model(Bundle, data.removeprefix(b"\xef\xbb\xbf"), "BAD_BUNDLE")
    if bundle.format != FORMAT:
        message = f"This bundle has format {bundle.format}, and this release reads {FORMAT}. Upgrade to check it."
        raise ExpectedError("FORMAT_TOO_NEW", message)
    checkpoint = key.open(bundle.checkpoint)
    cosignatures = require_cosignatures(bundle.checkpoint, witnesses)
    records = [_proved(entry, checkpoint) for entry in bundle.entries]
    if [record.at for record in records] != sorted({record.at for record in records}):
        raise ExpectedError("BAD_BUNDLE", "Expected each entry once, in log order.")
    absent = _check_belonging(bundle.run, records)
    _check_signatures(records, checkpoint.origin)
    return Verified(bundle.run, checkpoint, records, absent, cosignatures)


def _proved(entry: Proved, checkpoint: Checkpoint) -> Record:
    leaf = entry.leaf.encode(errors="surrogatepass")
    verify_inclusion(leaf_hash(leaf), entry.index, checkpoint.size, list(map(b64decode, entry.proof)), checkpoint.root)
    try:
        return Record(entry.index, *read_leaf(leaf))
    except KeyError, TypeError, ValueError:
        raise ExpectedError("BAD_BUNDLE", f"Entry {entry.index} is no fact that this release can read.") from None


def _check_belonging(run: str, records: Sequence[Record]) -> list[str]:
    """A proof can hold and yet be another record's, so each record must be reached from the run."""
    waiting: dict[str, list[tuple[int, list[str | None]]]] = defaultdict(list)
    for index, fact, _ in records:
        about, leads = _references(fact, run)
        waiting[about].append((index, leads))
    manifests = [fact.manifest for _, fact, _ in records if isinstance(fact, facts.ManifestFact)]
    if not any(manifest.kind == "BenchmarkRun" and manifest.digest == run for manifest in manifests):
        raise ExpectedError("BAD_BUNDLE", f"No entry is a run whose manifest hashes to {run[:100]!r}.")
    reached: list[str | None] = [run]
    for name in reached:
        reached += [lead for _, leads in waiting.pop(name or "", ()) for lead in leads]
    if strangers := [index for entries in waiting.values() for index, _ in entries]:
        raise ExpectedError("BAD_BUNDLE", f"Entry {min(strangers)} is in the log, but does not belong to run {run}.")
    digests = {manifest.digest for manifest in manifests}
    digests.update(fact.digest for _, fact, _ in records if isinstance(fact, facts.SnapshotFact))
    return sorted({name for name in reached if name and name.startswith("sha256:")} - digests)


def _references(fact: facts.Fact, run: str) -> tuple[str, list[str | None]]:
    """The name that a fact is about, and the names that it leads on to."""
    match fact:
        case facts.ManifestFact():
            return _manifest_references(fact, run)
        case facts.SnapshotFact():
            return fact.digest, [f"Source {fact.publisher}", f"Actor {fact.brought_by}"]
        case facts.SourceFact():
            return f"Source {fact.slug}", []
        case facts.CorrectionFact():
            about = f"Actor {fact.target}" if fact.target_label == "Actor" else facts.digest_in(fact.target)
            return about, [f"Successor {fact.by}", f"Actor {fact.author}"]
        case facts.AttestationFact():
            about = run if fact.subject == run else f"Attestation {fact.subject}"
            return about, [f"Attestation {attestation_digest(fact)}", f"Actor {fact.author}", f"Key {fact.key}"]
        case facts.ActorFact():
            return f"Actor {fact.id}", []
        case facts.KeyFact():
            return f"Key {key_id(load_public_key(fact.public_key))}", []
        case facts.KeyRetirementFact() | facts.KeyCompromiseFact():
            return f"Key {fact.key}", []
        case facts.RedactionFact(target_label="Snapshot"):
            return facts.digest_in(fact.target), []
        case facts.RedactionFact():
            return f"{fact.target_label} {fact.target}", []
    return fact.KIND, []


def _manifest_references(fact: facts.ManifestFact, run: str) -> tuple[str, list[str | None]]:
    manifest, spec = fact.manifest, fact.manifest.spec
    if manifest.kind == "SoftwareProject":
        return f"Project {fact.project or manifest.metadata['name']}", []
    if manifest.kind == "ImplementationRevision":
        return manifest.digest, [spec["operation"]["specDigest"], f"Project {fact.project}"]
    if manifest.kind != "BenchmarkRun":
        return manifest.digest, [spec.get("operationSpecDigest")]
    if manifest.digest != run:
        return f"Successor {manifest.digest}", []
    source = fact.origin.source or spec.get("sourceNative", {}).get("source")
    return run, [*(spec[name] for name in _RUN_RESTS_ON), fact.origin.snapshot, f"Source {source}"]


def _check_signatures(records: Sequence[Record], origin: str) -> None:
    keys: dict[tuple[str, str], str] = {}
    for index, fact, _ in records:
        if isinstance(fact, facts.KeyFact):
            public_key = load_public_key(fact.public_key)
            verify_possession(public_key, fact.proof, origin=origin, actor=fact.actor)
            keys[fact.actor, key_id(public_key)] = fact.public_key
        elif isinstance(fact, facts.AttestationFact) and fact.key:
            if (fact.author, fact.key) not in keys:
                raise ExpectedError("BAD_BUNDLE", f"Entry {index} is signed by key {fact.key}, which is left out.")
            if fact.audience != origin:
                raise ExpectedError("WRONG_AUDIENCE", f"Entry {index} was signed for log {fact.audience!r}.")
            verify_signed_fact(fact, keys[fact.author, fact.key])
