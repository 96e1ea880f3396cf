"""Every group's leader, with what it rests on and lacks, in pieces of consecutive groups.

A piece opens with how many of its leaders have each footing, so a count or a search passes over its groups unread.
The piece and each row carry the position that last changed them.
"""

import struct
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

import orjson

GROUPS_IN_PIECE = 512

_HEADER = struct.Struct("<qI")
_ROW = struct.Struct("<qqH")
_NO_LEADER = -1


class Footing(NamedTuple):
    """Protocols, environments and snapshots are given by their `at`."""

    gaps: int
    protocol: int
    environment: int
    source: str | None
    snapshots: tuple[int, ...]
    rivalled: bool = False  # losing other runs could put someone else first


class Row(NamedTuple):
    changed_at: int
    leader: int | None = None  # its log position
    footing: Footing | None = None


def place_of(seq: int) -> tuple[int, int]:
    """The number of a group's piece, and its row there."""
    return divmod(seq - 1, GROUPS_IN_PIECE)


def groups_in(number: int, groups: int) -> range:
    """The `seq` of each group of a piece, in a store with this many."""
    return range(number * GROUPS_IN_PIECE + 1, min((number + 1) * GROUPS_IN_PIECE, groups) + 1)


def unpack_counts(data: bytes) -> tuple[int, dict[Footing, int]]:
    """From either property of a piece: its stamp, and how many leaders have each footing."""
    changed_at, length = _HEADER.unpack_from(data)
    listed = orjson.loads(data[_HEADER.size : _HEADER.size + length])
    return changed_at, {
        Footing(gaps, protocol, environment, source, tuple(snapshots), rivalled): count
        for count, gaps, protocol, environment, source, snapshots, rivalled in listed
    }


class LeaderPiece:
    """Rows stay packed, since a write changes few of them."""

    def __init__(self, data: bytes | None) -> None:
        self._counts = Counter(unpack_counts(data)[1] if data else {})
        self._footings = list(self._counts)
        self._numbers = {footing: number for number, footing in enumerate(self._footings)}
        self._rows = bytearray(data[_HEADER.size + _HEADER.unpack_from(data)[1] :] if data else b"")

    def __len__(self) -> int:
        return len(self._rows) // _ROW.size

    def __getitem__(self, index: int) -> Row:
        changed_at, leader, number = _ROW.unpack_from(self._rows, index * _ROW.size)
        return Row(changed_at) if leader == _NO_LEADER else Row(changed_at, leader, self._footings[number])

    def __setitem__(self, index: int, row: Row) -> None:
        while len(self) <= index:
            self._rows += _ROW.pack(row.changed_at, _NO_LEADER, 0)
        if old := self[index].footing:
            self._counts[old] -= 1
        if row.footing is None:
            _ROW.pack_into(self._rows, index * _ROW.size, row.changed_at, _NO_LEADER, 0)
            return
        if row.footing not in self._numbers:
            self._numbers[row.footing] = len(self._footings)
            self._footings.append(row.footing)
        self._counts[row.footing] += 1
        _ROW.pack_into(self._rows, index * _ROW.size, row.changed_at, row.leader, self._numbers[row.footing])

    def pack(self, changed_at: int) -> Mapping[str, bytes]:
        """The properties of its node."""
        if len(self._footings) > 2 * len(+self._counts):
            return self._without_unused_footings().pack(changed_at)
        listed = orjson.dumps([[self._counts[footing], *footing] for footing in self._footings])
        counts = _HEADER.pack(changed_at, len(listed)) + listed
        return {"counts": counts, "data": counts + self._rows}

    def _without_unused_footings(self) -> "LeaderPiece":
        piece = LeaderPiece(None)
        for index in range(len(self)):
            piece[index] = self[index]
        return piece
