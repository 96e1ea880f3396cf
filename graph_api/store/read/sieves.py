"""Finds and counts the groups whose leader passes a test."""

from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from graph_api.store.db.statements import statement
from graph_api.store.leader_table import Footing, LeaderPiece, groups_in, place_of, unpack_counts
from graph_api.store.model import graph
from graph_api.store.read.lists import count_of
from graph_api.store.read.view import View

_GROUPS_AT_ONCE = 500
_PIECES_AT_ONCE = 32

Match = tuple[int, int]  # a group's `seq`, and its leader's log position

# The test itself, on the graph: from groups' ids, the leader of each one that passes.
Check = Callable[[Sequence[str]], Awaitable[Mapping[str, int]]]


class Sieve(Protocol):
    async def first(self, limit: int, after: int) -> list[Match]:
        """At least `limit` matches past the group `after`, in order, or else all of them."""

    async def count(self) -> int: ...


@dataclass
class FewGroups:
    """Checks each of the groups that can match."""

    view: View
    candidates: Sequence[int]  # by `seq`, in order
    check: Check

    async def first(self, limit: int, after: int) -> list[Match]:
        found: list[Match] = []
        left = [seq for seq in self.candidates if seq > after]
        for start in range(0, len(left), _GROUPS_AT_ONCE):
            groups = await self.view.rows(statement("reads/groups_by_seq"), seqs=left[start : start + _GROUPS_AT_ONCE])
            passed = await self.check([key for _, key in groups])
            found += sorted((seq, passed[key]) for seq, key in groups if key in passed)
            if len(found) >= limit:
                break
        return found

    async def count(self) -> int:
        return len(await self.first(len(self.candidates), 0))


@dataclass
class AllGroups:
    """Goes by the table of leaders, and checks only where `verdict` gives None or a later write has replaced a row."""

    view: View
    verdict: Callable[[Footing], bool | None]
    check: Check

    async def first(self, limit: int, after: int) -> list[Match]:
        found: list[Match] = []
        wanted: dict[int, range] = {}
        promised = 0
        async for number, groups, count in self._counts(after):
            if count != 0:
                wanted[number] = groups
                promised += count or 1
            if len(found) + promised >= limit or len(wanted) == _PIECES_AT_ONCE:
                found += await self._matches(wanted, after, limit - len(found))
                if len(found) >= limit:
                    return found
                wanted, promised = {}, 0
        return found + await self._matches(wanted, after, limit - len(found))

    async def count(self) -> int:
        counts = [each async for each in self._counts(0)]
        total = sum(count or 0 for _, _, count in counts)
        unsettled = [(number, groups) for number, groups, count in counts if count is None]
        for start in range(0, len(unsettled), _PIECES_AT_ONCE):
            sure, unsure = await self._sort_out(dict(unsettled[start : start + _PIECES_AT_ONCE]), 0)
            total += len(sure) + await FewGroups(self.view, unsure, self.check).count()
        return total

    async def _counts(self, after: int) -> AsyncIterator[tuple[int, range, int | None]]:
        """Each piece's number and groups, and how many of them match if its counts can tell."""
        held = await count_of(self.view, graph.GROUP)
        numbers, at_once = range(place_of(after + 1)[0], place_of(held)[0] + 1), 4
        while numbers:  # a page usually ends in the first few
            stored = await self._read("counts", numbers[:at_once])
            for number in numbers[:at_once]:
                yield number, groups_in(number, held), self._count_in(stored.get(number))
            numbers, at_once = numbers[at_once:], min(at_once * 16, 1024)

    def _count_in(self, data: bytes | None) -> int | None:
        if data is None:
            return None
        changed_at, counts = unpack_counts(data)
        verdicts = [(self.verdict(footing), count) for footing, count in counts.items() if count]
        if changed_at >= self.view.size or any(verdict is None for verdict, _ in verdicts):
            return None
        return sum(count for verdict, count in verdicts if verdict)

    async def _matches(self, pieces: Mapping[int, range], after: int, limit: int) -> list[Match]:
        sure, unsure = await self._sort_out(pieces, after)
        if len(sure) >= limit:
            unsure = [seq for seq in unsure if seq < sure[limit - 1][0]]
        return sorted(sure + await FewGroups(self.view, unsure, self.check).first(limit, after))[:limit]

    async def _sort_out(self, pieces: Mapping[int, range], after: int) -> tuple[list[Match], list[int]]:
        """The groups that match, and those that need the check."""
        stored, size = await self._read("data", list(pieces)), self.view.size
        sure, unsure = [], []
        for number, groups in pieces.items():
            piece = LeaderPiece(stored.get(number))
            if len(piece) < len(groups):  # a write is replacing it
                unsure += [seq for seq in groups if seq > after]
                continue
            for index in range(max(after + 1 - groups.start, 0), len(groups)):
                changed_at, leader, footing = piece[index]
                verdict = None if changed_at >= size else footing is not None and self.verdict(footing)
                if verdict is None:
                    unsure.append(groups[index])
                elif verdict and leader is not None:
                    sure.append((groups[index], leader))
        return sure, unsure

    async def _read(self, part: str, numbers: Sequence[int]) -> dict[int, bytes | None]:
        if not numbers:
            return {}
        [[found]] = await self.view.rows(statement("reads/leader_pieces", part=part), numbers=list(numbers))
        return dict(found)
