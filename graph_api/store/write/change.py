"""One transaction in progress: what the code for each kind of fact, and each view, works with."""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable, Mapping
from functools import wraps
from typing import Any, NamedTuple

from graph_api.errors import ExpectedError
from graph_api.ledger.facts import Fact, ManifestFact
from graph_api.ledger.leaves import body_of
from graph_api.store.model.graph import RUN, Kind
from graph_api.store.model.records import projected
from graph_api.store.write.nodes import Node, Nodes, present

MOST_RUNS_AT_ONCE = 10_000  # Neo4j holds about 4 kB for each run that a transaction changes


class Entry[AnyFact: Fact](NamedTuple):
    """A fact on its way into the log. `time` is set only when a log is replayed."""

    fact: AnyFact
    body: bytes
    time: str | None = None
    private: Mapping[str, str] = {}  # properties for its node that stay out of the log


def entry_of(fact: Fact, time: str | None = None, body: bytes | None = None) -> Entry[Any]:
    return Entry(projected(fact) if isinstance(fact, ManifestFact) else fact, body or body_of(fact), time)


def private_entry(fact: Fact, **private: str | None) -> Entry[Any]:
    return Entry(fact, body_of(fact), private=present(private))


class Written(NamedTuple):
    key: str  # of the node that the fact is about
    new: bool


Result = Written | ExpectedError


class Backlog(NamedTuple):
    """The log's last entry bears on the runs that rest on this node. From position `start` on, they are not done."""

    label: str
    digest: str
    start: int


class TransactionFullError(Exception):
    """The fact has to wait for the next transaction."""


class Change:
    def __init__(self, nodes: Nodes, size: int, epoch: int = 0, time: str = "", *, bounded: bool = True) -> None:
        self.nodes = nodes
        self.start = self.size = size  # views derive all that happens from position `start` on
        self.epoch = epoch
        self.time = time
        self.logged: list[tuple[int, Entry[Fact], str]] = []  # each with its position and time
        self.reached: dict[Kind, list[Node]] = defaultdict(list)  # the runs that rest on these are derived again
        self.backlog: Backlog | None = None
        self.memo: dict[object, Any] = {}
        self._room = MOST_RUNS_AT_ONCE if bounded else float("inf")
        self._resting: dict[Node, int] = {}

    def append(self, entry: Entry[Any]) -> int:
        """Logs a new fact and returns its position. `time` is then that of this fact."""
        self.time = entry.time or self.time
        self.logged.append((self.size, entry, self.time))
        self.size += 1
        return self.size - 1

    async def count_resting(self, kind: Kind, nodes: Iterable[Node]) -> None:
        """Spares `reach` a round trip for each of these."""
        if uncounted := [node for node in nodes if node.id and node not in self._resting]:
            counts = await self.nodes.storage.count_resting(kind, uncounted, MOST_RUNS_AT_ONCE + 1)
            self._resting.update(zip(uncounted, counts, strict=True))

    async def reach(self, node: Node) -> None:
        """Call before logging a fact that bears on the runs that rest on `node`.

        It leaves a backlog exactly if they are too many for a transaction, whatever other facts it came with.
        """
        await self.count_resting(node.kind, [node])
        resting = self._resting.get(node, 0)
        if resting + len(self.nodes.changes[RUN]) <= self._room:
            self._room -= resting
            if resting:
                self.reached[node.kind].append(node)
        elif self.logged:
            raise TransactionFullError
        else:
            self.backlog = Backlog(node.kind.label, node.key, 0)

    async def twin(self, kind: Kind, entry: Entry[Any]) -> Node | None:
        """The latest node that says the same. Salts make such facts differ, so only their private parts can tell."""
        lookup = entry.private.get("lookup")
        twins = await self.nodes.where(kind, "lookup", [lookup]) if lookup else []
        return twins[-1] if twins else None

    def empty_caches(self) -> None:
        """For a fact that holds at every position, such as an erasure."""
        self.epoch += 1


def once_a_change[Value](compute: Callable[[Change], Awaitable[Value]]) -> Callable[[Change], Awaitable[Value]]:
    """For what several views build on."""

    @wraps(compute)
    async def remembered(change: Change) -> Value:
        if compute not in change.memo:
            change.memo[compute] = await compute(change)
        value: Value = change.memo[compute]
        return value

    return remembered
