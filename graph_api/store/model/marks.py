"""Marks: indexed properties that only the nodes with a finding have, so that listing findings scans nothing else.

A mark is `since * MARKS + at`. It sorts by when the finding arose, says from which position it shows, and is unique
within its label.
"""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from graph_api.policy.findings import Lead, lead_after
from graph_api.policy.states import STATES
from graph_api.store.model import graph
from graph_api.store.model.projection import Properties
from graph_api.store.summary import member_of

MARKS = 2**32

# What can be named before its manifest is held.
AWAITABLE = (graph.IMPLEMENTATION, graph.WORKLOAD, graph.OPERATION, graph.PROTOCOL, graph.ENVIRONMENT)


class Sighting(NamedTuple):
    """A run whose `fingerprint` is known from position `since`: that of its own or its implementation's arrival."""

    since: int
    at: int
    digest: str
    fingerprint: int


def mark(since: int, at: int) -> int:
    return since * MARKS + at


def missing_marks(at: int, held_at: int | None) -> Properties:
    """Of a node in `AWAITABLE`."""
    return {"missingMark": None if held_at == at else mark(at, at)}


def sharing_marks(artifact: Mapping[str, Any], at: int, implementation: str, project: str) -> Properties:
    """What an Artifact gains from each fact, in log order, that gives it as the source of a project's code."""
    if artifact.get("project") is None:
        return {"project": project}
    if artifact["project"] == project or artifact.get("sharedMark") is not None:
        return {}
    return {"sharedMark": mark(at, artifact["at"]), "sharedBy": implementation, "sharedWith": project}


def repeat_marks(sightings: Iterable[Sighting], firsts: Mapping[int, int]) -> dict[str, Properties]:
    """By run digest. `firsts` has the position of the first run of each fingerprint that was seen before these."""
    firsts, marks = dict(firsts), {}
    for since, at, digest, fingerprint in sorted(sightings):
        if (first := firsts.setdefault(fingerprint, at)) != at:
            marks[digest] = {"repeatMark": mark(since, at), "repeats": first}
    return marks


def lead_of(runs: Iterable[Mapping[str, Any]]) -> Lead:
    """From every run of a group, each with its `MEMBER_PROPERTIES`."""
    moves = []
    for run in runs:
        before = None
        for entry in run["states"]:
            member = member_of(run, entry % STATES)
            if (moving := member or before) and not (member and before):
                moves.append((entry // STATES, moving.score, 1 if member else -1))
            before = member
    return lead_after(Lead(), moves)


def lead_marks(lead: Lead, group_at: int) -> Properties:
    return {
        "bestScores": list(lead.best) or None,
        "leadToggles": list(lead.toggles) or None,
        "leadMark": mark(lead.toggles[0], group_at) if lead.toggles else None,
    }
