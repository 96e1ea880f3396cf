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
STATES = 256


class RunHistory(NamedTuple):
    at: int
    raw_evidence: bool
    source_at: int | None  # when its implementation was known to have source code
    retractions: Sequence[Sequence[int]]  # toggle lists of the run, its implementation, protocol and environment
    origins: Sequence[tuple[int, Sequence[int]]]  # each origin's position, and its snapshot's toggle list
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
    for at, toggles in history.origins:
        moments += (at, *toggles)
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
    if any(retracted_before(toggles, size) for toggles in history.retractions if toggles) or all(
        retracted_before(toggles, size) for at, toggles in history.origins if at < size
    ):
        state |= RETRACTED
    if history.superseded_at is not None and history.superseded_at < size:
        state |= SUPERSEDED
    return state
