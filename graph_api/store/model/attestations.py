"""Attestations."""

from collections.abc import Mapping
from typing import Any

from graph_api.ledger.attestations import attestation_digest
from graph_api.ledger.facts import AttestationFact
from graph_api.policy.standing import Claim, distrusted_at
from graph_api.store.model import graph
from graph_api.store.model.projection import Projection, edge


def project_attestation(fact: AttestationFact, time: str, parent: Mapping[str, Any] | None) -> Projection:
    """`parent` is the attestation that it responds to."""
    run = parent["run"] if parent else fact.subject
    properties = {
        "kind": fact.kind,
        "subject": fact.subject,
        "author": fact.author,
        "run": run,
        "depth": parent["depth"] + 1 if parent else 0,
        "textHash": fact.text_hash,
        "observedNs": fact.observed_ns,
        "evidenceUrl": fact.evidence_url,
        "envelope": fact.envelope,
        "key": fact.key,
        "claimedAt": fact.claimed_at,
        "outcome": fact.outcome,
        "environment": fact.environment,
        "createdAt": time,
    }
    edges = [edge(graph.ATTESTATION_RUN, run), edge(graph.ATTESTATION_AUTHOR, fact.author)]
    if parent:
        edges.append(edge(graph.ATTESTATION_PARENT, fact.subject))
    if fact.key:
        edges.append(edge(graph.ATTESTATION_KEY, fact.key))
    return Projection(graph.ATTESTATION, attestation_digest(fact), properties, edges)


def claim_of(attestation: Mapping[str, Any], key: Mapping[str, Any] | None = None) -> Claim:
    """Given the key that signed it, the claim ends when that key is declared compromised."""
    at = attestation["at"]
    distrusted = distrusted_at(at, key["compromises"]) if key else None
    return Claim(attestation["author"], at, attestation.get("withdrawnAt"), attestation["hidings"], distrusted)
