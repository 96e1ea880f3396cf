"""A comparison group's ranking in compact form.

The ranking is cut into pieces between ties. The summary lists the pieces, and carries the ranks itself when there
is only one. Summary and pieces start with the position that last changed them, so a reader can tell whether they
are right for its own position and belong together.
"""

import struct
from bisect import bisect_right
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, repeat
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar

from graph_api.policy.measurement import direction
from graph_api.policy.ranking import NO_INTERVAL, Member, exclusions, is_rivalled, ties
from graph_api.policy.states import EVIDENCE
from graph_api.store.db.statements import statement
from graph_api.store.model import graph

PIECE_SIZE = 256  # a piece is cut again when it holds twice as many
TOP_RUNS = 256  # a group lists this many of its first runs, so that a statement can bring them with it

MEMBER_PROPERTIES = ("digest", "at", "status", "value", "unit", "interval", "observed", "sourceNative", "states")
GROUP_MEMBERS = statement("reads/group_members", properties=graph.RUN.entries(*MEMBER_PROPERTIES))

_HEADER = struct.Struct("<qqII")
_ENTRY = struct.Struct("<dIqII")
STAMP = struct.Struct("<q")
_PLACE = struct.Struct("<IH")  # a run's position, and its rank within the piece
_RUN = struct.Struct("<I")
_MEMBER = struct.Struct("<dQQqB?dd")

_Tuple = TypeVar("_Tuple", bound=tuple[Any, ...])


def _unpacked(kind: type[_Tuple], layout: struct.Struct, data: bytes) -> list[_Tuple]:
    """As `kind._make` for each, without a Python call for each."""
    return list(map(tuple.__new__, repeat(kind), layout.iter_unpack(data)))


def score_of(value: float, unit: str) -> float:
    return value * (direction(unit) or 1)


def member_of(run: Mapping[str, Any], state: int) -> Member | None:
    """The run, given by its `MEMBER_PROPERTIES`, as its ranking sees it; None if it is not eligible."""
    if exclusions(run["status"], run["value"], run["unit"], state):
        return None
    score, stable_id = score_of(run["value"], run["unit"]), int(run["digest"][7:23], 16)
    low, high = run["interval"] or NO_INTERVAL
    return Member(score, stable_id, run["at"], run["observed"], state & EVIDENCE, run["sourceNative"], low, high)


def pack_members(changed_at: int, members: Iterable[Member]) -> bytes:
    return STAMP.pack(changed_at) + b"".join([_MEMBER.pack(*member) for member in members])


def unpack_members(data: bytes, offset: int = STAMP.size) -> list[Member]:
    return _unpacked(Member, _MEMBER, data[offset:])


def stamp_of(data: bytes) -> int:
    stamp: int = STAMP.unpack_from(data)[0]
    return stamp


def tells_ranks(data: bytes, size: int) -> bool:
    """Whether `rank_in` can answer from this stored summary alone, in a log of `size` entries."""
    changed_at, _, _, pieces = _HEADER.unpack_from(data)
    return bool(changed_at < size and pieces <= 1)


def rank_in(data: bytes, run: int) -> int | None:
    """A page meets many small groups for one run each, and this spares unpacking them."""
    return _place_of(run, data, _HEADER.size + _ENTRY.size, len(data))


def _place_of(run: int, data: bytes, start: int, end: int) -> int | None:
    wanted = _RUN.pack(run)
    found = data.find(wanted, start, end)
    while found > 0 and (found - start) % _PLACE.size:
        found = data.find(wanted, found + 1, end)
    return None if found < 0 else int(_PLACE.unpack_from(data, found)[1])


class Piece(NamedTuple):
    best: float
    number: int
    changed_at: int
    runs: int
    ranks: int


def piece_id(group: str, piece: Piece) -> str:
    return f"{group}:{piece.number}"


@dataclass
class Summary:
    changed_at: int = -1
    revised_at: int = -1  # the last change that was not simply the arrival of a run
    source_native_runs: int = 0
    pieces: Sequence[Piece] = ()
    # By piece number, for the pieces at hand: (run, rank within the piece) in display order, then the members.
    contents: dict[int, bytes] = field(default_factory=dict)

    @classmethod
    def unpack(cls, data: bytes | None) -> "Summary":
        if data is None:
            return cls()
        changed_at, revised_at, source_native_runs, count = _HEADER.unpack_from(data)
        end = _HEADER.size + count * _ENTRY.size
        pieces = _unpacked(Piece, _ENTRY, data[_HEADER.size : end])
        inline = {pieces[0].number: data[end:]} if count == 1 else {}
        return cls(changed_at, revised_at, source_native_runs, pieces, inline)

    def pack(self) -> bytes:
        header = _HEADER.pack(self.changed_at, self.revised_at, self.source_native_runs, len(self.pieces))
        inline = self._places(self.pieces[0]) if len(self.pieces) == 1 else b""
        return b"".join([header, *[_ENTRY.pack(*piece) for piece in self.pieces], inline])

    def pack_piece(self, piece: Piece) -> dict[str, bytes | None]:
        """The properties of its node. Ranks need only the places, which are a tenth of it."""
        stamp = STAMP.pack(piece.changed_at)
        places = stamp + self._places(piece) if piece.runs >= PIECE_SIZE // 4 else None
        return {"data": stamp + self.contents[piece.number], "places": places}

    def with_piece(self, piece: Piece, data: bytes | None) -> bool:
        """Takes a stored piece, unless a later write has replaced the one that this summary lists."""
        if data is None or stamp_of(data) != piece.changed_at:
            return False
        self.contents[piece.number] = data[STAMP.size :]
        return True

    @property
    def ranked_runs(self) -> int:
        return sum(piece.runs for piece in self.pieces)

    @property
    def partial(self) -> bool:
        return len(self.contents) < len(self.pieces)

    @property
    def weight(self) -> int:
        """About the bytes that it holds."""
        return 1000 + 300 * len(self.pieces) + sum(map(len, self.contents.values()))

    @property
    def leader_is_rivalled(self) -> bool:
        """Whether losing other runs could put someone else first. A strict ranking needs all its members."""
        if self.source_native_runs:
            return self.source_native_runs < self.ranked_runs  # without its source-native runs it turns strict
        return is_rivalled(self.members_of(self.pieces))

    def without_members(self) -> "Summary":
        at_hand = [piece for piece in self.pieces if piece.number in self.contents]
        return replace(self, contents={piece.number: self._places(piece) for piece in at_hand})

    def lacks(self, piece: Piece, *, members: bool) -> bool:
        return len(self.contents.get(piece.number, b"")) < piece.runs * _PLACE.size + members

    def index_for(self, score: float) -> int:
        return max(bisect_right(self._bests, score) - 1, 0)

    def rank_of(self, run: int, index: int) -> int | None:
        """The rank of the run at a log position, if it is in the piece with this index."""
        piece = self.pieces[index]
        place = _place_of(run, self.contents[piece.number], 0, piece.runs * _PLACE.size)
        return place and self._ranks_before[index] + place

    def pieces_between(self, start: int, end: int) -> list[tuple[Piece, int]]:
        """The pieces that hold these places in the ranking, each with the place of its first run."""
        firsts = accumulate((piece.runs for piece in self.pieces), initial=0)
        pairs = zip(self.pieces, firsts, strict=False)
        return [(piece, first) for piece, first in pairs if first < end and first + piece.runs > start]

    def runs_between(self, start: int, end: int) -> list[int]:
        runs: list[int] = []
        for piece, first in self.pieces_between(start, end):
            places = self._places(piece)[max(start - first, 0) * _PLACE.size : (end - first) * _PLACE.size]
            runs += [run for run, _ in _PLACE.iter_unpack(places)]
        return runs

    def members_of(self, pieces: Iterable[Piece]) -> list[Member]:
        return [
            member
            for piece in pieces
            for member in unpack_members(self.contents[piece.number], piece.runs * _PLACE.size)
        ]

    def pieces_to_change(self, added: Collection[Member], removed: Collection[Member]) -> Sequence[Piece]:
        """Equal values alone tie in a source-native group, so there a change stays inside its piece."""
        if not (self.pieces and self.source_native_runs and self._source_native_after(added, removed)):
            return self.pieces
        return [self.pieces[index] for index in sorted({self.index_for(each.score) for each in (*added, *removed)})]

    def changed(self, added: Collection[Member], removed: Collection[Member], at: int) -> "Summary":
        """The summary after a change. Needs the members of `pieces_to_change`."""
        touched = self.pieces_to_change(added, removed)
        gone = {member.run for member in removed}
        members = [member for member in self.members_of(touched) if member.run not in gone] + list(added)
        source_native_runs = self._source_native_after(added, removed)
        if len(touched) == len(self.pieces):
            kept, stretches = [], [members]
        else:
            kept = list(set(self.pieces).difference(touched))
            by_piece: dict[int, list[Member]] = {}
            for member in members:
                by_piece.setdefault(self.index_for(member.score), []).append(member)
            stretches = list(by_piece.values())
        contents = {piece.number: self.contents[piece.number] for piece in kept if piece.number in self.contents}
        pieces, taken, number = list(kept), {piece.number for piece in kept}, 0
        for stretch in stretches:
            for part in _cut(ties(stretch, source_native=source_native_runs > 0)):
                while number in taken:
                    number += 1
                taken.add(number)
                places = [_PLACE.pack(member.run, rank) for rank, tie in enumerate(part, 1) for member in tie]
                contents[number] = b"".join(places + [_MEMBER.pack(*member) for tie in part for member in tie])
                pieces.append(Piece(min(part[0]).score, number, at, len(places), len(part)))
        return replace(
            self, changed_at=at, source_native_runs=source_native_runs, pieces=sorted(pieces), contents=contents
        )

    def _source_native_after(self, added: Iterable[Member], removed: Iterable[Member]) -> int:
        change = sum(member.source_native for member in added) - sum(member.source_native for member in removed)
        return self.source_native_runs + change

    def _places(self, piece: Piece) -> bytes:
        return self.contents[piece.number][: piece.runs * _PLACE.size]

    @cached_property
    def _bests(self) -> list[float]:
        return list(map(attrgetter("best"), self.pieces))

    @cached_property
    def _ranks_before(self) -> list[int]:
        return list(accumulate(map(attrgetter("ranks"), self.pieces), initial=0))


def _cut(ranked: list[list[Member]]) -> list[list[list[Member]]]:
    """Cuts only where the value changes, so that a value names its piece."""
    if sum(map(len, ranked)) <= 2 * PIECE_SIZE:
        return [ranked] if ranked else []
    parts: list[list[list[Member]]] = [[]]
    size = 0
    for tie in ranked:
        if size >= PIECE_SIZE and min(tie).score > max(parts[-1][-1]).score:
            parts.append([])
            size = 0
        parts[-1].append(tie)
        size += len(tie)
    return parts
