"""Attesting, with a signature or on the strength of a token."""

import secrets

from pydantic import TypeAdapter, ValidationError

from graph_api.errors import ExpectedError
from graph_api.ledger.attestations import signed_fact
from graph_api.ledger.facts import AttestationFact
from graph_api.ledger.keys import load_public_key
from graph_api.ledger.statements import EvidenceUrl, open_attestation
from graph_api.policy.roles import Caller, Role, require
from graph_api.policy.standing import OBSERVATIONS, RESPONSES
from graph_api.services.contributing.inputs import MOST_TEXT, checked_text, named, sealed
from graph_api.services.log_key import log_origin
from graph_api.store.db.statements import statement
from graph_api.store.model import graph
from graph_api.store.model.projection import short_hash
from graph_api.store.store import Done, Store
from graph_api.store.write.change import Entry, private_entry

_EVIDENCE_URL = TypeAdapter(EvidenceUrl)


async def attest(
    store: Store,
    caller: Caller,
    subject: str,
    kind: str,
    text: str | None = None,
    observed_ns: int | None = None,
    evidence_url: str | None = None,
) -> Done:
    found, digest = await named(await store.view(), [graph.RUN, graph.ATTESTATION], subject, "subject")
    if (found is graph.ATTESTATION) != (kind in RESPONSES):
        raise ExpectedError("NOT_FOUND", _other_kinds(kind), ["subject"])
    return await store.write_one(unsigned_entry(caller.actor, digest, kind, text, observed_ns, evidence_url))


def _other_kinds(kind: str) -> str:
    if kind in RESPONSES:
        kinds = ", ".join(each for each in OBSERVATIONS if each != "CONTROLLED_RERUN")
        return f"{kind} answers an attestation, and this subject is a run. About a run, use one of {kinds}."
    return (
        f"{kind} is about a run, and this subject is an attestation. To answer it, use one of {', '.join(RESPONSES)}."
    )


def unsigned_entry(
    author: str,
    subject: str,
    kind: str,
    text: str | None = None,
    observed_ns: int | None = None,
    evidence_url: str | None = None,
) -> Entry[AttestationFact]:
    """`attestation_digest(entry.fact)` is its digest, so a whole chain can go in one write."""
    text = text or None  # a form's empty box
    text_hash, salt = sealed(checked_text(text, "text", MOST_TEXT)) if text else (None, None)
    if observed_ns is not None and observed_ns <= 0:
        message = f"Expected a time of 1 nanosecond or more, found {observed_ns}."
        raise ExpectedError("BAD_STATEMENT", message, ["observedNs"])
    try:
        url = _EVIDENCE_URL.validate_python(evidence_url.strip()) if evidence_url else None
    except ValidationError as error:
        cause = error.errors()[0]["msg"].removeprefix("Value error, ")
        raise ExpectedError("BAD_STATEMENT", f"{cause}.", ["evidenceUrl"]) from None
    fact = AttestationFact(kind, subject, author, text_hash, observed_ns, url, secrets.token_hex(16))
    lookup = short_hash(kind, subject, author, text, str(observed_ns), url)
    return private_entry(fact, text=text, salt=salt, lookup=lookup)


async def attest_signed(store: Store, caller: Caller, envelope: str, text: str | None, salt: str | None) -> Done:
    if text is not None:
        checked_text(text, "text", MOST_TEXT)
    rows = await store.reader.rows(statement("reads/keys_of_actor"), {"actor": caller.actor})
    keys = [load_public_key(pem) for [pem] in rows]
    signed = open_attestation(envelope, keys, signer=caller.actor, audience=await log_origin(store))
    signed.verify_text(text, salt)
    if signed.predicate.kind == "CONTROLLED_RERUN":
        require(caller, Role.RUNNER, "A controlled rerun")
    return await store.write_one(private_entry(signed_fact(signed), text=text, salt=salt))
