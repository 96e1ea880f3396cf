"""DSSE envelopes around in-toto payloads, signed with Ed25519.

A payload leaves this module only once a signature over it holds. `keyid` is not signed, so it decides nothing.
"""

from base64 import b64decode, b64encode
from collections.abc import Iterable
from typing import Annotated, Literal

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from pydantic import BaseModel, BeforeValidator, Field

from graph_api.errors import ExpectedError
from graph_api.ledger.keys import has_signed, key_id
from graph_api.ledger.strict_json import read_model
from graph_api.manifests.canonical import canonical

PAYLOAD_TYPE = "application/vnd.in-toto+json"
MAX_ENVELOPE_BYTES = 16_384
MAX_SIGNATURES = 8


def _decode_base64(text: object) -> bytes:
    if not isinstance(text, str):
        raise ValueError("Expected a base64 string")
    standard = text.replace("-", "+").replace("_", "/")
    return b64decode(standard + "=" * (-len(standard) % 4), validate=True)


_Base64 = Annotated[bytes, BeforeValidator(_decode_base64)]


class Signature(BaseModel):
    sig: _Base64


class Envelope(BaseModel):
    """DSSE has readers ignore fields that they do not know."""

    payload_type: Literal["application/vnd.in-toto+json"] = Field(alias="payloadType")
    payload: _Base64
    signatures: list[Signature] = Field(min_length=1, max_length=MAX_SIGNATURES)


def sign_envelope(payload: bytes, key: Ed25519PrivateKey) -> str:
    signature = {"keyid": key_id(key.public_key()), "sig": b64encode(key.sign(_signed_bytes(payload))).decode()}
    envelope = {"payloadType": PAYLOAD_TYPE, "payload": b64encode(payload).decode(), "signatures": [signature]}
    return canonical(envelope).decode()


def open_envelope(text: str, keys: Iterable[Ed25519PublicKey]) -> tuple[bytes, Ed25519PublicKey]:
    """The payload, and the first of `keys` that signed it."""
    data = text.encode(errors="surrogatepass")  # reading it back refuses them
    if len(data) > MAX_ENVELOPE_BYTES:
        raise ExpectedError("TOO_LARGE", f"An envelope has at most {MAX_ENVELOPE_BYTES} bytes, found {len(data)}.")
    envelope = read_model(Envelope, data, "BAD_ENVELOPE")
    message = _signed_bytes(envelope.payload)
    for key in keys:
        if any(has_signed(key, message, signature.sig) for signature in envelope.signatures):
            return envelope.payload, key
    raise ExpectedError(
        "BAD_SIGNATURE",
        "None of the signer's keys signed this envelope. Check that the key is registered and still valid, and that "
        "the signature is over the DSSE encoding of the payload.",
    )


def _signed_bytes(payload: bytes) -> bytes:
    """DSSE's pre-authentication encoding."""
    return f"DSSEv1 {len(PAYLOAD_TYPE)} {PAYLOAD_TYPE} {len(payload)} ".encode() + payload
