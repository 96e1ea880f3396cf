"""Signed attestations: an in-toto Statement v1 with one subject and our predicate, in a DSSE envelope.

One is accepted when a key of its signer signed it, and it names that signer and this log. Fields that we do not know
are ignored, as in-toto's parsing rules require. Which keys are valid, and who may say what about which subject, is for
the caller to decide.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Literal, Self
from urllib.parse import parse_qsl, urlsplit

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator
from pydantic.alias_generators import to_camel

from graph_api.errors import ExpectedError
from graph_api.ledger.checkpoint import ORIGIN_PATTERN
from graph_api.ledger.envelopes import open_envelope, sign_envelope
from graph_api.ledger.keys import key_id
from graph_api.ledger.salted import salted_hash
from graph_api.ledger.strict_json import read_model, validate_model
from graph_api.manifests.canonical import canonical, digest_of_bytes
from graph_api.manifests.fields import DIGEST_PATTERN
from graph_api.policy.standing import KINDS

STATEMENT_TYPE = "https://in-toto.io/Statement/v1"
PREDICATE_TYPE = "urn:kernel-provenance-graph:attestation:v1"

_SECRET_PARAMETER = re.compile(r"(token|secret|password|signature|credential|\bsig|\bjwt|(\b|_|api)key)$", re.I)


def _check_kind(text: str) -> str:
    if text not in KINDS:
        raise ValueError(f"Expected one of {', '.join(KINDS)}")
    return text


def _check_time(text: str) -> str:
    if not re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{1,9})?(Z|\+00:00)", text, re.ASCII):
        raise ValueError("Expected an RFC 3339 time in UTC, such as 2026-01-31T12:00:00Z")
    datetime.fromisoformat(text)
    return text


def _check_evidence_url(text: str) -> str:
    if not re.fullmatch("https://[!-~]+", text) or not (url := urlsplit(text)).hostname:
        raise ValueError("Expected an https URL, with spaces and non-ASCII characters percent-encoded")
    parameters = parse_qsl(url.query) + parse_qsl(url.fragment)
    if "@" in url.netloc or any(_SECRET_PARAMETER.search(name) for name, _ in parameters):
        raise ValueError("The URL holds credentials, and the log is public for ever")
    return text


EvidenceUrl = Annotated[str, Field(max_length=2048), AfterValidator(_check_evidence_url)]
_Digest = Annotated[str, Field(pattern=DIGEST_PATTERN)]


class _Strict(BaseModel):
    model_config = ConfigDict(strict=True, frozen=True, extra="ignore", alias_generator=to_camel)


class Predicate(_Strict):
    kind: Annotated[str, AfterValidator(_check_kind)]
    signer: str = Field(pattern="^[!-~]{1,128}$")
    audience: str = Field(pattern=f"^{ORIGIN_PATTERN}$")
    claimed_at: Annotated[str, AfterValidator(_check_time)]
    outcome: Literal["PASSED", "FAILED"] | None = None
    observed_ns: int | None = Field(default=None, gt=0, lt=2**53)
    environment: _Digest | None = None
    evidence_url: EvidenceUrl | None = None
    text_hash: _Digest | None = None

    @model_validator(mode="before")
    @classmethod
    def _text_stays_outside(cls, given: object) -> object:
        if isinstance(given, dict) and given.keys() & {"text", "salt"}:
            raise ValueError("Send `text` and `salt` beside the envelope. Inside it they could never be erased")
        return given

    @model_validator(mode="after")
    def _only_reruns_have_an_outcome(self) -> Self:
        if (self.kind == "CONTROLLED_RERUN") != (self.outcome is not None):
            raise ValueError("A CONTROLLED_RERUN needs an outcome, and no other kind has one")
        return self


class DigestSet(_Strict):
    sha256: str = Field(pattern="^[0-9a-f]{64}$")


class Subject(_Strict):
    name: str | None = Field(default=None, pattern="^[ -~]{0,128}$")
    digest: DigestSet


class Statement(_Strict):
    type: Literal["https://in-toto.io/Statement/v1"] = Field(alias="_type")
    subject: list[Subject] = Field(min_length=1, max_length=1)
    predicate_type: Literal["urn:kernel-provenance-graph:attestation:v1"]
    predicate: Predicate


@dataclass(frozen=True, slots=True)
class SignedAttestation:
    envelope: str  # as sent
    digest: str  # of the payload's bytes
    key_id: str  # of the key that verified, whatever the envelope hints
    subject: str
    predicate: Predicate

    def verify_text(self, text: str | None, salt: str | None) -> None:
        """Raises `ExpectedError` unless this is the text that was signed, or neither side has one."""
        if (text is None) != (salt is None):
            raise ExpectedError("TEXT_MISMATCH", "Give the text and its salt together.", ["salt"])
        expected = self.predicate.text_hash
        found = None if text is None or salt is None else salted_hash(text, salt)
        if found != expected:
            raise ExpectedError(
                "TEXT_MISMATCH",
                f"This is not the text that was signed: expected {expected or 'no text'}, found {found or 'no text'}.",
                ["text"],
            )


def sign_attestation(subject: str, predicate: Mapping[str, object], key: Ed25519PrivateKey) -> str:
    """The envelope. `predicate` has the format's own field names; those set to None are left out."""
    statement = {
        "_type": STATEMENT_TYPE,
        "subject": [{"digest": {"sha256": subject.removeprefix("sha256:")}}],
        "predicateType": PREDICATE_TYPE,
        "predicate": {name: value for name, value in predicate.items() if value is not None},
    }
    validate_model(Statement, statement, "BAD_STATEMENT", known_only=True)  # here another name is a slip
    return sign_envelope(canonical(statement), key)


def open_attestation(
    envelope: str, keys: Iterable[Ed25519PublicKey], *, signer: str, audience: str
) -> SignedAttestation:
    """`keys` are those of the actor `signer`; `audience` is this log's origin."""
    payload, key = open_envelope(envelope, keys)
    statement = read_model(Statement, payload, "BAD_STATEMENT")
    predicate = statement.predicate
    if predicate.audience != audience:
        raise ExpectedError("WRONG_AUDIENCE", f"Expected audience {audience!r}, found {predicate.audience!r}.")
    if predicate.signer != signer:
        raise ExpectedError("WRONG_SIGNER", f"Expected signer {signer!r}, found {predicate.signer!r}.")
    subject = f"sha256:{statement.subject[0].digest.sha256}"
    return SignedAttestation(envelope, digest_of_bytes(payload), key_id(key), subject, predicate)
