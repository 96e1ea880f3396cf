"""Attestations.

Two timelines are derived from them, by `policy/standing.py` over `claim_of`: an attestation's `standings`
(`standing_timeline`) and a run's `runners` (`runners_of`). Empty `runners` are not stored. The lists that readers use
are there from the start, as `graph.growing` needs.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from graph_api.ledger.attestations import attestation_digest
from graph_api.ledger.facts import AttestationFact
from graph_api.policy.standing import RESPONSES, Claim, distrusted_at, people_timeline
from graph_api.store.model import graph
from graph_api.store.model.projection import Edge, Projection, edge


class Placing(NamedTuple):
    """Where earlier facts put an attestation. Places count from 1, so the last one in a list is its length."""

    run: str  # the subject of the first attestation of its chain
    place: int  # among the attestations with the same subject
    ancestors: Mapping[str, int]  # each attestation above it, with its place among that one's descendants


def project_attestation(fact: AttestationFact, at: int, time: str, placing: Placing) -> Projection:
    properties = {
        "kind": fact.kind,
        "subject": fact.subject,
        "author": fact.author,
        "run": placing.run,
        "place": placing.place,
        "depth": len(placing.ancestors),
        "textHash": fact.text_hash,
        "observedNs": fact.observed_ns,
        "evidenceUrl": fact.evidence_url,
        "envelope": fact.envelope,
        "key": fact.key,
        "claimedAt": fact.claimed_at,
        "outcome": fact.outcome,
        "environment": fact.environment,
        "createdAt": time,
        "standings": [],
        "hidings": [],
    }
    edges = [edge(graph.ATTESTATION_RUN, placing.run), edge(graph.ATTESTATION_AUTHOR, fact.author)]
    if fact.kind in RESPONSES:
        edges.append(edge(graph.ATTESTATION_PARENT, fact.subject))
    if fact.key:
        edges.append(edge(graph.ATTESTATION_KEY, fact.key))
    # These make a page of any attestation's descendants one index range.
    for ancestor, place in placing.ancestors.items():
        edges.append(
            Edge("DESCENDS_FROM", graph.ATTESTATION, ancestor, {"ancestor": ancestor, "at": at, "place": place})
        )
    return Projection(graph.ATTESTATION, attestation_digest(fact), properties, edges)


def project_withdrawal(fact: AttestationFact, at: int) -> Projection:
    """What a `WITHDRAW` changes on its subject."""
    return Projection(graph.ATTESTATION, fact.subject, {"withdrawnAt": at}, [])


def claim_of(attestation: Mapping[str, Any], distrusted: int | None = None) -> Claim:
    hidings = attestation.get("hidings") or ()
    return Claim(attestation["author"], attestation["at"], attestation.get("withdrawnAt"), hidings, distrusted)


def runners_of(reruns: Iterable[tuple[Mapping[str, Any], Sequence[int]]]) -> list[int]:
    """From the properties of a run's controlled reruns, each with its key's `compromises`."""
    return people_timeline(
        claim_of(rerun, distrusted_at(rerun["at"], compromises))
        for rerun, compromises in reruns
        if rerun.get("outcome") == "PASSED"
    )
