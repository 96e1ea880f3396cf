"""Reads the stored log from its start, and checks every hash in it."""

from collections.abc import AsyncIterator, Callable, Sequence
from typing import Any

import orjson

from graph_api.ledger.checkpoint import Checkpoint
from graph_api.ledger.merkle import Frontier, leaf_hash
from graph_api.services.auditing.damage import Damage, differences
from graph_api.store.db.database import Database
from graph_api.store.db.segments import hashes_in, leaves_in, segments_of
from graph_api.store.db.statements import statement

_SEGMENTS_AT_ONCE = 8


class Tree:
    def __init__(self, database: Database, checkpoints: Sequence[Checkpoint], found: Callable[[Damage], None]) -> None:
        self.database = database
        self.found = found
        self.frontier = Frontier()
        self.size = 0  # how far it has read; more than the frontier's size if entries are missing
        self.segments = 0
        self.whole = True  # once an entry is wrong, so is every hash above it, which is no news
        self.roots = {checkpoint.size: b"" for checkpoint in checkpoints} | {0: self.frontier.root()}

    async def read_to(self, size: int) -> AsyncIterator[list[tuple[int, bytes]]]:
        """The next leaves, with their positions."""
        text = statement("audit/segments")
        while rows := await self.database.rows(text, {"after": self.size, "size": size, "limit": _SEGMENTS_AT_ONCE}):
            yield [each for [segment] in rows for each in self._check(segment)]
        self._skip_to(size)

    def _check(self, stored: dict[str, Any]) -> list[tuple[int, bytes]]:
        self.segments += 1
        end = int(stored["end"])
        try:
            leaves = leaves_in(stored["leaves"])
            timed = [(leaf, _time_of(leaf)) for leaf in leaves]
            self._skip_to(end - len(leaves))
            before = Frontier(self.frontier.size, self.frontier.packed)
            expected, *more = segments_of(timed, self.frontier)
            hashes = hashes_in(stored.get("hashes"))
        except Exception:  # whatever was put there
            self._skip_to(end)
            return []
        start, self.size = end - len(leaves), end
        if stored.get("hashes") != expected["hashes"]:
            for index, (leaf, hashed) in enumerate(zip(leaves, hashes, strict=False), start):
                self._compare(index, leaf, hashed)
        if any(start < size <= end for size in self.roots):
            for leaf in leaves:
                before.append(leaf_hash(leaf))
                if before.size in self.roots:
                    self.roots[before.size] = before.root()
        if self.whole:
            problems = list(differences(expected | {"leaves": stored["leaves"]}, stored))
            if more:
                problems.append("the times of its entries differ")
            for problem in problems:
                self.found(Damage("LogSegment", str(end), problem))
        return list(enumerate(leaves, start))

    def _compare(self, index: int, leaf: bytes, hashed: bytes) -> None:
        if leaf_hash(leaf) != hashed:
            self.whole = False
            self.found(Damage("Entry", str(index), "it does not have its stored hash"))

    def _skip_to(self, size: int) -> None:
        if size > self.size:
            self.found(Damage("Log", "", f"entries {self.size} to {size - 1} are missing or unreadable"))
            self.whole, self.size = False, size


def _time_of(leaf: bytes) -> str:
    """Keys are sorted, so the time comes last."""
    time: str = orjson.loads(leaf[leaf.rindex(b',"time":') + 8 : -1])
    return time
