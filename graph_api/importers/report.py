"""What an import did."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from graph_api.importers.outcomes import Refused, Skipped

MOST_REFUSALS_KEPT = 10_000


class FileProgress(NamedTuple):
    name: str
    bytes_read: int
    size: int


@dataclass
class Report:
    """Records by label. A run that is held already is known, even if this gave it another origin."""

    new: Counter[str] = field(default_factory=Counter)
    known: Counter[str] = field(default_factory=Counter)
    skipped: Counter[str] = field(default_factory=Counter)  # by reason
    files: Counter[str] = field(default_factory=Counter)  # by whether their bytes are public, private or erased
    refused: int = 0
    refusals: list[Refused] = field(default_factory=list)  # the first `MOST_REFUSALS_KEPT`
    file: FileProgress | None = None  # the one being read
    log_size: int | None = None

    def refuse(self, refusal: Refused) -> None:
        self.refused += 1
        if len(self.refusals) < MOST_REFUSALS_KEPT:
            self.refusals.append(refusal)

    def leave_out(self, outcomes: Iterable[Skipped | Refused]) -> None:
        for outcome in outcomes:
            if isinstance(outcome, Skipped):
                self.skipped[outcome.reason] += outcome.count
            else:
                self.refuse(outcome)

    def add_left_out(self, other: Self) -> None:
        self.skipped += other.skipped
        self.leave_out(other.refusals)
        self.refused += other.refused - len(other.refusals)
