"""Facts: what importers and people produce, and the write path takes.

The log keeps each fact whole, so the graph can be rebuilt from the log. It follows that facts are public for
ever: they hold no local path and no URL credentials, and people's names and texts only as salted hashes.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Protocol

from graph_api.manifests.canonical import digest_of
from graph_api.manifests.manifest import Manifest


class Fact(Protocol):
    """A frozen dataclass of JSON values. `leaves.py` turns it into a leaf and back."""

    KIND: ClassVar[str]


@dataclass(frozen=True, slots=True)
class SourceFact:
    """Someone who reports runs or publishes files."""

    KIND: ClassVar[str] = "source"
    slug: str
    name: str | None = None
    url: str | None = None
    license: str | None = None
    attribution: str | None = None
    terms: str | None = None
    sender: str | None = None  # an actor whose token spoke for this source


@dataclass(frozen=True, slots=True)
class SnapshotFact:
    """One upstream file as it was read. It comes before every fact that was read from it."""

    KIND: ClassVar[str] = "snapshot"
    digest: str  # of the file's bytes as given, compressed or not
    size: int
    name: str
    importer: str
    importer_version: str
    compression: str | None = None
    url: str | None = None
    commit: str | None = None
    publisher: str | None = None  # a source's slug
    sender: str | None = None  # the actor whose token brought it; None for the operator
    sources: tuple[str, ...] = ()  # those that the token spoke for
    public: bool = False  # whoever brought it chose to let anyone read its bytes

    @property
    def brought_by(self) -> str | None:
        """The sender. The leaves of release 0.1 have it only in the snapshot's name."""
        named = re.fullmatch("published by actor ([0-9a-f]{32})", self.name)
        return self.sender or (named[1] if named else None)


def later_key(fact: SnapshotFact) -> str:
    """For bytes that someone else has brought before. The first snapshot of them has their digest as its key."""
    return f"{fact.digest}-{digest_of([fact.brought_by, list(fact.sources)])[-16:]}"


def digest_in(key: str) -> str:
    """A snapshot's key is its digest, with a suffix if someone else brought the same bytes before."""
    return key.partition("-")[0]


@dataclass(frozen=True, slots=True)
class Origin:
    """Where a record was read."""

    snapshot: str
    locator: str  # a line number or a JSON pointer
    span: tuple[int, int] | None = None  # the record's first and past-the-last byte in the unpacked file
    source: str | None = None  # the slug of who reported the run
    external_id: str | None = None
    url: str | None = None  # the closest upstream page, pinned to a commit where one is known
    index_id: str | None = None  # KernelIndex's id of the run
    published_at: str | None = None
    claims: Mapping[str, str] | None = None  # names and licence that the file gives outside any manifest
    private: bool = False  # only in leaves of release 0.1: anonymous readers do not get the excerpt
    reading: Mapping[str, Any] | None = None  # options and companion snapshots needed to read the record again
    sender: str | None = None  # the snapshot's: the same bytes from two senders are two snapshots


@dataclass(frozen=True, slots=True)
class ManifestFact:
    """A manifest of any kind, with what its file says of it outside the manifest."""

    KIND: ClassVar[str] = "manifest"
    manifest: Manifest
    origin: Origin
    project: str | None = None  # an implementation's project slug; a project's own slug if not its metadata name
    name: str | None = None  # a project's display name, where it differs from `spec.name`
    aliases: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()  # an operation's, such as "model:llama-3.1-8b"


CorrectionKind = Literal["retraction", "reinstatement", "supersession"]
CorrectionTarget = Literal["Run", "Implementation", "Protocol", "Environment", "Snapshot", "Actor"]


@dataclass(frozen=True, slots=True)
class CorrectionFact:
    """Made by a maintainer (`author`) or read from a file (`origin`). It comes after its target's fact."""

    KIND: ClassVar[str] = "correction"
    kind: CorrectionKind
    target_label: CorrectionTarget
    target: str
    reason: str
    by: str | None = None  # the run that supersedes the target
    author: str | None = None  # an actor's id
    origin: Origin | None = None


@dataclass(frozen=True, slots=True)
class ActorFact:
    """A person. The id is random, so it says nothing of them."""

    KIND: ClassVar[str] = "actor"
    id: str
    name_hash: str


@dataclass(frozen=True, slots=True)
class KeyFact:
    """Registers a signing key."""

    KIND: ClassVar[str] = "key"
    actor: str
    public_key: str  # PEM
    proof: str  # of possession
    audience: str  # the log's origin when the proof was made


@dataclass(frozen=True, slots=True)
class KeyRetirementFact:
    KIND: ClassVar[str] = "key-retirement"
    key: str
    author: str


@dataclass(frozen=True, slots=True)
class KeyCompromiseFact:
    KIND: ClassVar[str] = "key-compromise"
    key: str
    author: str
    since: int  # what the key signed at this position or later is not trusted


@dataclass(frozen=True, slots=True)
class AttestationFact:
    """A signed one repeats what its envelope says; `attestations.py` makes and checks it."""

    KIND: ClassVar[str] = "attestation"
    kind: str
    subject: str  # the digest of a run or an attestation
    author: str
    text_hash: str | None = None
    observed_ns: int | None = None
    evidence_url: str | None = None
    nonce: str | None = None  # gives an unsigned one a digest of its own
    # Only a signed one has the rest.
    envelope: str | None = None
    payload_digest: str | None = None
    key: str | None = None
    audience: str | None = None
    claimed_at: str | None = None
    outcome: str | None = None
    environment: str | None = None


@dataclass(frozen=True, slots=True)
class ReportFact:
    """Asks the maintainers to look at a run."""

    KIND: ClassVar[str] = "report"
    run: str
    author: str
    text_hash: str
    contact_hash: str | None = None


@dataclass(frozen=True, slots=True)
class ResolutionFact:
    KIND: ClassVar[str] = "resolution"
    report: str
    author: str
    outcome: Literal["upheld", "dismissed"]
    reason: str


RedactionAction = Literal["hide", "unhide", "erase"]


@dataclass(frozen=True, slots=True)
class RedactionFact:
    """Withholds, shows again or destroys what a node has outside the log."""

    KIND: ClassVar[str] = "redaction"
    action: RedactionAction
    target_label: str  # Attestation, Report, Actor or Snapshot
    target: str
    author: str
