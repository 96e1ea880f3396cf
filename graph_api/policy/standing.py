"""The rules of attestation chains, and the timelines (see `states.py`) that follow from them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from graph_api.errors import ExpectedError
from graph_api.policy.states import STATES

STANDINGS = ("ACTIVE", "DISPUTED", "WITHDRAWN", "HIDDEN")  # by their states in a timeline
ACTIVE, DISPUTED, WITHDRAWN, HIDDEN = range(len(STANDINGS))
OBSERVATIONS = ("REPRODUCED", "COULD_NOT_REPRODUCE", "ENVIRONMENT_NOTE", "REGRESSION_OBSERVED", "CONTROLLED_RERUN")
RESPONSES = ("REPLY", "ENDORSE", "DISPUTE", "WITHDRAW")
KINDS = (*OBSERVATIONS, *RESPONSES)
MOST_DEPTH = 100  # responses below the first attestation


class Claim(NamedTuple):
    """An attestation, with the positions of all that happened to it."""

    author: str
    at: int
    withdrawn_at: int | None = None
    hidings: Sequence[int] = ()  # a toggle list
    distrusted_at: int | None = None

    def hidden(self, size: int) -> bool:
        return sum(at < size for at in self.hidings) % 2 == 1

    def withdrawn(self, size: int) -> bool:
        return self.withdrawn_at is not None and self.withdrawn_at < size

    def counts(self, size: int) -> bool:
        distrusted = self.distrusted_at is not None and self.distrusted_at < size
        return self.at < size and not (distrusted or self.hidden(size) or self.withdrawn(size))

    def moments(self) -> set[int]:
        return {at for at in (self.at, self.withdrawn_at, self.distrusted_at, *self.hidings) if at is not None}


def check_response(kind: str, author: str, parent_kind: str, parent: Claim, depth: int) -> None:
    """Raises `ExpectedError` unless `author` may respond so. `depth` is the response's own."""
    if kind == "WITHDRAW":
        if author != parent.author:
            raise ExpectedError("NOT_AUTHOR", "Only its author withdraws an attestation.", ["subject"])
        if parent_kind == "WITHDRAW" or parent.withdrawn_at is not None:
            raise ExpectedError("WITHDRAWAL_FINAL", "A withdrawal is final. Make a new attestation.", ["subject"])
    elif kind == "ENDORSE" and author == parent.author:
        raise ExpectedError("SELF_ENDORSEMENT", "Nobody endorses their own attestation.", ["subject"])
    elif depth > MOST_DEPTH:  # a withdrawal always has room
        message = f"A chain has at most {MOST_DEPTH} responses. Respond to an attestation higher up."
        raise ExpectedError("CHAIN_TOO_DEEP", message, ["subject"])


def distrusted_at(signed_at: int, compromises: Sequence[int]) -> int | None:
    """The position of the first compromise that reaches back to a signature.

    `compromises` has two numbers for each: its own position, and the one from which it holds.
    """
    return next((at for at, since in zip(compromises[::2], compromises[1::2], strict=True) if since <= signed_at), None)


def compromised_since(compromises: Sequence[int], size: int) -> int | None:
    pairs = zip(compromises[::2], compromises[1::2], strict=True)
    return min((since for at, since in pairs if at < size), default=None)


def independent(reruns: Iterable[Claim], sendings: Sequence[tuple[int, str | None]]) -> Iterator[Claim]:
    """A rerun counts until its author is among the run's senders. `sendings` has each origin's position and sender."""
    for rerun in reruns:
        ends = [rerun.distrusted_at, *(at for at, sender in sendings if sender == rerun.author)]
        yield rerun._replace(distrusted_at=min((at for at in ends if at is not None), default=None))


def people_timeline(claims: Iterable[Claim]) -> list[int]:
    """How many people have a claim that counts. Given a run's passed reruns, this is its `runners`."""
    steps = [
        (moment, claim.author, claim.counts(moment + 1) - claim.counts(moment))
        for claim in claims
        for moment in claim.moments()
    ]
    held: Counter[str] = Counter()
    people, counts = 0, {}
    for moment, author, step in sorted(steps):
        people += bool(held[author] + step) - bool(held[author])
        held[author] += step
        counts[moment] = min(people, STATES - 1)
    return _timeline(counts.items())


def standing_timeline(claim: Claim, disputes: Iterable[Claim]) -> list[int]:
    """An attestation's `standings`. It is empty while the attestation has always been active."""
    disputers = {entry // STATES: entry % STATES for entry in people_timeline(disputes)}
    standings, disputed = [], 0
    for moment in sorted(claim.moments() | disputers.keys()):
        disputed = disputers.get(moment, disputed)
        holding = (True, disputed, claim.withdrawn(moment + 1), claim.hidden(moment + 1))
        standings.append((moment, max(standing for standing, holds in enumerate(holding) if holds)))
    return _timeline(standings)


def _timeline(states: Iterable[tuple[int, int]]) -> list[int]:
    timeline, last = [], 0
    for moment, state in states:
        if state != last:
            timeline.append(moment * STATES + state)
            last = state
    return timeline
