"""Policy `ranking-v1`: who is ranked, in what order, and who set a record."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum
from itertools import groupby
from math import inf
from operator import itemgetter
from typing import NamedTuple

from graph_api.policy.measurement import direction
from graph_api.policy.states import RETRACTED, SUPERSEDED


class Exclusion(Enum):
    NOT_PASSED = "not_passed"
    NO_MEASUREMENT = "no_measurement"
    NON_POSITIVE_VALUE = "non_positive_value"
    UNKNOWN_DIRECTION = "unknown_direction"
    RETRACTED = "retracted"
    SUPERSEDED = "superseded"


class Member(NamedTuple):
    """An eligible run. Members sort into the order that ties are found in, whatever order they arrived in."""

    score: float  # the value, negated where higher wins
    stable_id: int
    run: int  # its log position
    observed: int
    evidence: int
    source_native: bool
    low: float  # of the 95% interval; `NO_INTERVAL` without one
    high: float
    guest: bool = False  # source-native on a sender's word alone, which changes nothing among the others


class Mix(NamedTuple):
    """How many members of each sort a group has, which decides its rule for ties."""

    strict: int = 0
    native: int = 0
    guests: int = 0

    @property
    def source_native(self) -> bool:
        return self.native > 0 or (self.guests > 0 and not self.strict)

    def after(self, added: Iterable[Member], removed: Iterable[Member] = ()) -> Mix:
        counts = list(self)
        for step, members in ((1, added), (-1, removed)):
            for member in members:
                counts[member.source_native + member.guest] += step
        return Mix(*counts)


NO_INTERVAL = (inf, -inf)


def exclusions(status: str, value: float | None, unit: str | None, state: int) -> list[Exclusion]:
    """Why a run has no rank; empty when it has one."""
    reasons = [] if status == "passed" else [Exclusion.NOT_PASSED]
    if value is None or unit is None:
        reasons.append(Exclusion.NO_MEASUREMENT)
    else:
        if value <= 0:
            reasons.append(Exclusion.NON_POSITIVE_VALUE)
        if direction(unit) is None:
            reasons.append(Exclusion.UNKNOWN_DIRECTION)
    if state & RETRACTED:
        reasons.append(Exclusion.RETRACTED)
    if state & SUPERSEDED:
        reasons.append(Exclusion.SUPERSEDED)
    return reasons


def ties(members: Iterable[Member], *, source_native: bool) -> list[list[Member]]:
    """The members best first, one list per dense rank, each in display order."""
    ordered = sorted(members)
    found = list(_ties(ordered, source_native))
    for tie in found:
        if len(tie) > 1:
            tie.sort(key=_display_order if source_native else _guests_last)
    return found


def leader_of(ordered: Sequence[Member], *, source_native: bool) -> Member:
    """The first of `ties`, from members that are sorted already."""
    return min(next(_ties(ordered, source_native)), key=_display_order if source_native else _guests_last)


def _ties(ordered: Sequence[Member], source_native: bool) -> Iterator[list[Member]]:
    return _equal(ordered) if source_native else _strict_with_guests(ordered)


def _equal(ordered: Iterable[Member]) -> Iterator[list[Member]]:
    return (list(tie) for _, tie in groupby(ordered, itemgetter(0)))


def _strict_with_guests(ordered: Sequence[Member]) -> Iterator[list[Member]]:
    """The others tie as if there were no guests. A guest joins a tie only if its value lies among those of the tie."""
    guests: list[Member] = []

    def others() -> Iterator[Member]:  # lazily, since a leader needs only the first tie
        for member in ordered:
            if member.guest:
                guests.append(member)
            else:
                yield member

    for tie in _strict(others()):
        start, end = bisect_left(guests, (tie[0].score,)), bisect_right(guests, (tie[-1].score, inf))
        yield from _equal(guests[:start])
        yield tie + guests[start:end]
        del guests[:end]
    yield from _equal(guests)


def _guests_last(member: Member) -> tuple[bool, int, int, int]:
    return member.guest, *_display_order(member)


def _display_order(member: Member) -> tuple[int, int, int]:
    return -member.evidence, -member.observed, member.stable_id


def is_rivalled(leader: Member, ranked: Iterable[Member]) -> bool:
    """Whether a strict ranking has a run that would be shown before its leader, were both in one tie."""
    return any(
        (other.score == leader.score or (other.low <= leader.high and other.high >= leader.low))
        and _display_order(other) < _display_order(leader)
        for other in ranked
    )


def _strict(ordered: Iterable[Member]) -> Iterator[list[Member]]:
    """A run joins a tie only if it has the value of, or an interval that meets that of, every run in it."""
    tie: list[Member] = []
    # The intersections of the intervals of the whole tie, and of those in it with a better value than the last.
    whole = better = (-inf, inf)
    for member in ordered:
        if tie and member.score != tie[-1].score:
            better = whole
        all_equal = not tie or member.score == tie[0].score
        if not all_equal and not (member.low <= member.high and member.low <= better[1] and member.high >= better[0]):
            yield tie
            tie, whole, better = [], (-inf, inf), (-inf, inf)
        tie.append(member)
        whole = (max(whole[0], member.low), min(whole[1], member.high))
    if tie:
        yield tie


def gap(score: float, best: float) -> float:
    """How much longer a run takes than the best, as a fraction. For a rate, that is to do the same work."""
    return ratio(best, score) - 1


def ratio(candidate: float, baseline: float) -> float:
    """Of two scores. Above 1 the candidate is better, for times and rates alike."""
    return baseline / candidate if candidate > 0 else candidate / baseline


def record_history(members: Iterable[Member]) -> list[Member]:
    """Each member that was strictly better than all observed before it, oldest first."""
    records: list[Member] = []
    for member in sorted(members, key=lambda member: (member.observed, member.score, member.stable_id)):
        if not records or member.score < records[-1].score:
            records.append(member)
    return records
