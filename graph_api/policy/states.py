"""A run's evidence level, retraction and supersession over the whole log.

A *timeline* is a list of `position * 256 + state`, oldest first. A *toggle list* holds the positions at which
something was retracted and reinstated in turn. Both only grow, so one stored value answers for every position.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from graph_api.policy.evidence import evidence_level

EVIDENCE = 0b0011
RETRACTED = 0b0100
SUPERSEDED = 0b1000
ONLY_SENT = 0b10000  # none of its origins is the operator's
STATES = 256

# An origin's position, its sender, and the toggle lists of its snapshot and of that sender.
OriginHistory = tuple[int, str | None, Sequence[int], Sequence[int]]


class RunHistory(NamedTuple):
    at: int
    raw_evidence: bool
    source_at: int | None  # when its implementation was known to have source code
    retractions: Sequence[Sequence[int]]  # toggle lists of the run, its implementation, protocol and environment
    origins: Sequence[OriginHistory]
    superseded_at: int | None
    runners: Sequence[int]  # a timeline of how many independent runners vouch for it


def state_before(timeline: Sequence[int], size: int) -> int:
    """The state in a log of `size` entries; 0 before the timeline starts."""
    index = bisect_left(timeline, size * STATES)
    return timeline[index - 1] % STATES if index else 0


def retracted_before(toggles: Sequence[int], size: int) -> bool:
    return bisect_right(toggles, size - 1) % 2 == 1


def timeline_of(history: RunHistory) -> list[int]:
    moments = [history.source_at or 0, history.superseded_at or 0]
    for toggles in history.retractions:
        moments += toggles
    for at, _, toggles, of_sender in history.origins:
        moments += (at, *toggles, *of_sender)
    moments += [entry // STATES for entry in history.runners]
    timeline: list[int] = []
    for moment in sorted({history.at, *[moment for moment in moments if moment > history.at]}):
        state = _state(history, moment + 1)
        if not timeline or timeline[-1] % STATES != state:
            timeline.append(moment * STATES + state)
    return timeline


def _state(history: RunHistory, size: int) -> int:
    state = evidence_level(
        source=history.source_at is not None and history.source_at < size,
        raw_evidence=history.raw_evidence,
        runners=state_before(history.runners, size),
    )
    stands, only_sent = False, ONLY_SENT
    for origin in history.origins:
        if origin[0] < size:
            stands = stands or origin_stands(origin, history.origins, size)
            only_sent = only_sent if origin[1] else 0
    state |= only_sent
    if not stands or any(retracted_before(toggles, size) for toggles in history.retractions if toggles):
        state |= RETRACTED
    if history.superseded_at is not None and history.superseded_at < size:
        state |= SUPERSEDED
    return state


def origin_stands(origin: OriginHistory, origins: Sequence[OriginHistory], size: int) -> bool:
    """A sender who sends a retracted snapshot's run again undoes nothing. The operator's import does."""
    at, sender, toggles, of_sender = origin
    if retracted_before(toggles, size):
        return False
    if sender is None:
        return True
    return not retracted_before(of_sender, size) and not any(
        who == sender and earlier < at and retracted_before(theirs, at) and retracted_before(theirs, size)
        for earlier, who, theirs, _ in origins
        if theirs
    )
