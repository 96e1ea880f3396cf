"""Attestations as facts: their digests, and the tie between a signed one and its envelope."""

from graph_api.errors import ExpectedError
from graph_api.ledger.facts import AttestationFact
from graph_api.ledger.keys import load_public_key
from graph_api.ledger.leaves import body_of
from graph_api.ledger.statements import SignedAttestation, open_attestation
from graph_api.manifests.canonical import digest_of_bytes


def attestation_digest(fact: AttestationFact) -> str:
    """Of the statement's bytes if it is signed, and otherwise of the leaf's `fact`."""
    return fact.payload_digest or digest_of_bytes(body_of(fact))


def signed_fact(signed: SignedAttestation) -> AttestationFact:
    said = signed.predicate
    return AttestationFact(
        kind=said.kind,
        subject=signed.subject,
        author=said.signer,
        text_hash=said.text_hash,
        observed_ns=said.observed_ns,
        evidence_url=said.evidence_url,
        envelope=signed.envelope,
        payload_digest=signed.digest,
        key=signed.key_id,
        audience=said.audience,
        claimed_at=said.claimed_at,
        outcome=said.outcome,
        environment=said.environment,
    )


def verify_signed_fact(fact: AttestationFact, public_key: str) -> None:
    """Raises `ExpectedError` unless this key signed just what the fact says.

    The audience is the fact's own, so a log that is restored under another origin still checks.
    """
    keys = [load_public_key(public_key)]
    signed = open_attestation(fact.envelope or "", keys, signer=fact.author, audience=fact.audience or "")
    if signed_fact(signed) != fact:
        raise ExpectedError("BAD_STATEMENT", "The attestation differs from the statement that was signed.")
