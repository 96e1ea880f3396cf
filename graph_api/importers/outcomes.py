"""What reading a file yields: facts, and the records that gave none."""

from dataclasses import dataclass

from graph_api.ledger.facts import CorrectionFact, ManifestFact, SnapshotFact, SourceFact


@dataclass(frozen=True, slots=True)
class Skipped:
    """Records left out on purpose. They are counted by `reason` and are no failure."""

    reason: str
    count: int = 1


@dataclass(frozen=True, slots=True)
class Refused:
    """A record, or a whole file, that is wrong."""

    file: str
    place: str | None
    code: str
    message: str
    field: tuple[str, ...] = ()


Outcome = SourceFact | SnapshotFact | ManifestFact | CorrectionFact | Skipped | Refused
