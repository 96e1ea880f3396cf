"""A comparison group's ranking in compact form.

A large ranking is cut into chunks at values that a hash picks, so the same runs give the same chunks in whatever
order they came. A chunk is named by its content and never changes. The summary lists the chunks, and carries the ranks
itself when there is only one.
"""

import struct
from bisect import bisect_right
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import blake2b
from itertools import accumulate, repeat
from typing import Any, NamedTuple
from zlib import crc32

from graph_api.policy.measurement import direction
from graph_api.policy.ranking import NO_INTERVAL, Member, Mix, exclusions, ties
from graph_api.policy.states import EVIDENCE, ONLY_SENT

CHUNK_SIZE = 256  # distinct values, on average. A ranking of up to twice as many runs is not cut

MEMBER_PROPERTIES = ("digest", "at", "status", "value", "unit", "interval", "observed", "sourceNative", "states")

_HEADER = struct.Struct("<qqIIII")
_CHUNK = struct.Struct("<dIII12s")
_PLACE = struct.Struct("<II")  # a run's position, and its rank within the chunk
_RUN = struct.Struct("<I")
_SCORE = struct.Struct("<d")
_MEMBER = struct.Struct("<dQQqB?dd?")


def _unpacked[Row: tuple[Any, ...]](kind: type[Row], layout: struct.Struct, data: bytes) -> list[Row]:
    """As `kind._make` for each, without a Python call for each."""
    return list(map(tuple.__new__, repeat(kind), layout.iter_unpack(data)))


def score_of(value: float, unit: str) -> float:
    return value * (direction(unit) or 1)


def member_of(run: Mapping[str, Any], state: int) -> Member | None:
    """The run, given by its `MEMBER_PROPERTIES`, as its ranking sees it; None if it is not eligible."""
    if exclusions(run["status"], run.get("value"), run.get("unit"), state):
        return None
    score, stable_id = score_of(run["value"], run["unit"]), int(run["digest"][7:23], 16)
    low, high = run.get("interval") or NO_INTERVAL
    native, guest = run["sourceNative"], run["sourceNative"] and bool(state & ONLY_SENT)
    return Member(score, stable_id, run["at"], run["observed"], state & EVIDENCE, native, low, high, guest)


def pack_members(members: Iterable[Member]) -> bytes:
    return b"".join([_MEMBER.pack(*member) for member in members])


def unpack_members(data: bytes) -> list[Member]:
    return _unpacked(Member, _MEMBER, data)


def tells_ranks(data: bytes, size: int) -> bool:
    """Whether `rank_in` can answer from this stored summary alone, in a log of `size` entries."""
    changed_at, *_, chunks = _HEADER.unpack_from(data)
    return bool(changed_at < size and chunks <= 1)


def rank_in(data: bytes, run: int, start: int = _HEADER.size + _CHUNK.size) -> int | None:
    """A page meets many small groups for one run each, and this spares unpacking them."""
    wanted = _RUN.pack(run)
    found = data.find(wanted, start)
    while found > 0 and (found - start) % _PLACE.size:
        found = data.find(wanted, found + 1)
    return None if found < 0 else int(_PLACE.unpack_from(data, found)[1])


class Chunk(NamedTuple):
    best: float
    runs: int
    ranks: int
    newest: int  # the log position of its last run to arrive
    hash: bytes


@dataclass
class Summary:
    revised_at: int = -1  # the last change that was not simply the arrival of a run
    mix: Mix = field(default_factory=Mix)
    chunks: Sequence[Chunk] = ()
    # Of the chunks at hand, packed in display order.
    places: dict[Chunk, bytes] = field(default_factory=dict)
    members: dict[Chunk, bytes] = field(default_factory=dict)

    @classmethod
    def unpack(cls, data: bytes | None) -> Summary:
        if data is None:
            return cls()
        _, revised_at, strict, native, guests, count = _HEADER.unpack_from(data)
        end = _HEADER.size + count * _CHUNK.size
        chunks = _unpacked(Chunk, _CHUNK, data[_HEADER.size : end])
        return cls(revised_at, Mix(strict, native, guests), chunks, {chunks[0]: data[end:]} if count == 1 else {})

    def pack(self) -> bytes:
        header = _HEADER.pack(self.changed_at, self.revised_at, *self.mix, len(self.chunks))
        inline = self.places[self.chunks[0]] if len(self.chunks) == 1 else b""
        return b"".join([header, *[_CHUNK.pack(*chunk) for chunk in self.chunks], inline])

    @property
    def changed_at(self) -> int:
        return max([self.revised_at, *[chunk.newest for chunk in self.chunks]])

    @property
    def ranked_runs(self) -> int:
        return sum([chunk.runs for chunk in self.chunks])

    @property
    def weight(self) -> int:
        """About the bytes that it holds without its members."""
        return 1000 + 300 * len(self.chunks) + sum(map(len, self.places.values()))

    def index_for(self, score: float) -> int:
        return max(bisect_right(self._bests, score) - 1, 0)

    def rank_of(self, run: int, index: int) -> int | None:
        """The rank of the run at a log position, if it is in the chunk with this index."""
        place = rank_in(self.places[self.chunks[index]], run, 0)
        return place and self._ranks_before[index] + place

    def chunks_between(self, start: int, end: int) -> dict[Chunk, int]:
        """The chunks that hold these places in the ranking, each with the place of its first run."""
        pairs = zip(self.chunks, accumulate([chunk.runs for chunk in self.chunks], initial=0), strict=False)
        return {chunk: first for chunk, first in pairs if first < end and first + chunk.runs > start}

    def runs_between(self, start: int, end: int) -> list[int]:
        runs: list[int] = []
        for chunk, first in self.chunks_between(start, end).items():
            places = self.places[chunk][max(start - first, 0) * _PLACE.size : (end - first) * _PLACE.size]
            runs += [run for run, _ in _PLACE.iter_unpack(places)]
        return runs

    def members_of(self, chunks: Iterable[Chunk]) -> list[Member]:
        return unpack_members(b"".join([self.members[chunk] for chunk in chunks]))

    def chunks_to_change(self, added: Collection[Member], removed: Collection[Member]) -> Sequence[Chunk]:
        """Equal values alone tie in a source-native group, so there a change stays inside its chunk."""
        if len(self.chunks) < 2 or not (self.mix.source_native and self.mix.after(added, removed).source_native):
            return self.chunks
        return [self.chunks[index] for index in sorted({self.index_for(each.score) for each in (*added, *removed)})]

    def changed(self, touched: Sequence[Chunk], added: Collection[Member], removed: Collection[Member]) -> Summary:
        """The summary after a change. `touched` holds at least `chunks_to_change`, and their members are at hand."""
        gone = {member.run for member in removed}
        members = [member for member in self.members_of(touched) if member.run not in gone] + list(added)
        kept = set(self.chunks).difference(touched)
        stretches: dict[int, list[Member]] = {} if kept else {0: members}
        for member in members if kept else ():
            stretches.setdefault(self.index_for(member.score), []).append(member)
        after = Summary(self.revised_at, self.mix.after(added, removed))
        after.places = {chunk: places for chunk, places in self.places.items() if chunk in kept}
        for stretch in filter(None, stretches.values()):
            ranked = ties(stretch, source_native=after.mix.source_native)
            for part in _cut(ranked) if kept or len(members) > 2 * CHUNK_SIZE else [ranked]:
                after._add_chunk(part)
        after.chunks = sorted([*kept, *after.members])
        return after

    def _add_chunk(self, ranked: list[list[Member]]) -> None:
        members = [member for tie in ranked for member in tie]
        places = b"".join([_PLACE.pack(member.run, rank) for rank, tie in enumerate(ranked, 1) for member in tie])
        packed, newest = pack_members(members), max([member.run for member in members])
        chunk = Chunk(min(ranked[0]).score, len(members), len(ranked), newest, blake2b(places + packed).digest()[:12])
        self.places[chunk], self.members[chunk] = places, packed

    @cached_property
    def _bests(self) -> list[float]:
        return [chunk.best for chunk in self.chunks]

    @cached_property
    def _ranks_before(self) -> list[int]:
        return list(accumulate([chunk.ranks for chunk in self.chunks], initial=0))


def _cut(ranked: list[list[Member]]) -> list[list[list[Member]]]:
    """Cuts only where the value changes, so that a value names its chunk."""
    parts = [ranked[:1]]
    for tie in ranked[1:]:
        best = min(tie).score
        if crc32(_SCORE.pack(best)) % CHUNK_SIZE == 0 and best > max(parts[-1][-1]).score:
            parts.append([])
        parts[-1].append(tie)
    return parts
