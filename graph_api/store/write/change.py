"""One write in progress: what the code for each kind of fact works with."""

from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, TypeVar

from graph_api.errors import ExpectedError
from graph_api.ledger.facts import Fact
from graph_api.ledger.leaves import body_of, leaf_of
from graph_api.policy.ranking import Member
from graph_api.store.leader_table import Footing
from graph_api.store.model.graph import Kind
from graph_api.store.model.projection import Projection, short_hash
from graph_api.store.model.records import project_record
from graph_api.store.write.draft import Draft, Node

AnyFact = TypeVar("AnyFact", bound=Fact, covariant=True)


@dataclass(frozen=True, slots=True)
class Entry(Generic[AnyFact]):
    """A fact on its way into the log. `time` is set only when a log is replayed."""

    fact: AnyFact
    body: bytes
    time: str | None = None
    private: Mapping[str, str] = field(default_factory=dict)  # properties for its node that stay out of the log
    projection: Projection | None = None  # of a record; made beforehand, so that the lock is held for less long


def entry_of(fact: Fact, time: str | None = None) -> Entry[Any]:
    return Entry(fact, body_of(fact), time, projection=project_record(fact))


def private_entry(fact: Fact, **private: str | None) -> Entry[Any]:
    return Entry(fact, body_of(fact), private={name: value for name, value in private.items() if value is not None})


class Written(NamedTuple):
    key: str  # of the node that the fact is about
    new: bool


class Cell(NamedTuple):
    """The runs that one `Tally` counts."""

    lane: str
    protocol: str
    environment: str
    source: str | None
    status: str
    family: str | None
    evidence: int

    @property
    def key(self) -> str:
        return short_hash(self.lane, self.family, str(self.evidence))


@dataclass
class GroupChange:
    added: dict[int, Member] = field(default_factory=dict)
    removed: list[Member] = field(default_factory=list)
    footings: dict[int, Footing] = field(default_factory=dict)  # of the ranked runs that were added or looked at again
    new_runs: int = 0
    revised: bool = False
    best_moved: float | None = None  # the best score among the runs that left the ranking or came back to it


class Backlog(NamedTuple):
    """The runs that rest on this node, from log position `start` on, are yet to be revised."""

    label: str
    digest: str
    start: int


class Change:
    def __init__(self, draft: Draft, size: int, epoch: int, time: str, *, alone: bool = False) -> None:
        self.alone = alone  # it has one fact, so that fact may leave a backlog
        self.backlog: Backlog | None = None
        self.draft = draft
        self.start = self.size = size
        self.epoch = epoch
        self.time = time
        self.leaves: list[tuple[bytes, str]] = []
        # Derived data is brought up to date once, at the end.
        self.groups: dict[str, GroupChange] = defaultdict(GroupChange)
        self.tallies: dict[Cell, Counter[int]] = defaultdict(Counter)  # the runs gained, by period

    def append(self, entry: Entry[Fact]) -> int:
        """Logs a new fact and returns its position. `time` is then that of this fact."""
        self.time = entry.time or self.time
        self.leaves.append((leaf_of(entry.fact.KIND, entry.body, self.time), self.time))
        self.size += 1
        return self.size - 1

    async def twin(self, kind: Kind, entry: Entry[Fact]) -> Node | None:
        """The latest node that says the same. Salts make such facts differ, so only their private parts can tell."""
        lookup = entry.private.get("lookup")
        return (await self.draft.alike(kind, [lookup])).get(lookup) if lookup else None

    def empty_caches(self) -> None:
        """For a fact that holds at every position, such as an erasure."""
        self.epoch += 1


Result = Written | ExpectedError

# Takes consecutive facts, logs the new ones, puts them in the draft, and answers for each in order. A fact that it
# refuses must leave no trace.
Applier = Callable[[Change, Sequence[Entry[Any]]], Awaitable[list[Result]]]


def one_by_one(apply: Callable[[Change, Entry[Any]], Awaitable[Written]]) -> Applier:
    """For rare facts. Each sees all that came before it in the database, and is refused by raising."""

    async def apply_all(change: Change, entries: Sequence[Entry[Any]]) -> list[Result]:
        results: list[Result] = []
        for entry in entries:
            await change.draft.flush()
            try:
                results.append(await apply(change, entry))
            except ExpectedError as refusal:
                results.append(refusal)
        return results

    return apply_all
