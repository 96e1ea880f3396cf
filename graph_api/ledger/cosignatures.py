"""Witnesses' Ed25519 cosignatures of a checkpoint (C2SP tlog-cosignature).

A witness cosigns a checkpoint only if it extends every one that it cosigned before. So a log cannot show two
histories to people who require the same witness.
"""

import re
from base64 import b64decode
from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import sha256
from typing import Self

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from graph_api.errors import ExpectedError
from graph_api.ledger.checkpoint import KEY_PATTERN, as_written
from graph_api.ledger.keys import has_signed

_COSIGNATURE_V1 = b"\x04"
_YEAR_10000 = 253_402_300_800
_SIGNATURE = "[A-Za-z0-9+/]{101}[AQgw]=="  # a key hash of 4 bytes, a time of 8, a signature of 64


@dataclass(frozen=True, slots=True)
class Cosignature:
    witness: str
    time: int  # seconds since 1970, by the witness's clock
    line: str


@dataclass(frozen=True, slots=True)
class WitnessKey:
    name: str
    key_hash: bytes
    key: Ed25519PublicKey

    @classmethod
    def parse(cls, text: str) -> Self:
        parts = re.fullmatch(KEY_PATTERN, text.strip())
        if not parts or not (typed := b64decode(parts[3])).startswith(_COSIGNATURE_V1):
            raise ExpectedError("BAD_KEY", "Expected a witness's Ed25519 cosigning key (type 4), as NAME+HASH+KEY.")
        key_hash = sha256(f"{parts[1]}\n".encode() + typed).digest()[:4]
        if parts[2] != key_hash.hex():
            raise ExpectedError("BAD_KEY", f"The witness's key is damaged: its name and key do not hash to {parts[2]}.")
        return cls(parts[1], key_hash, Ed25519PublicKey.from_public_bytes(typed[1:]))

    def cosignature(self, note: str) -> Cosignature | None:
        text, _, lines = as_written(note).partition("\n\n")
        for found in re.finditer(rf"^— {re.escape(self.name)} ({_SIGNATURE})\n", lines, re.MULTILINE):
            signed = b64decode(found[1])
            time = int.from_bytes(signed[4:12])
            message = f"cosignature/v1\ntime {time}\n{text}\n".encode()
            if signed[:4] == self.key_hash and time < _YEAR_10000 and has_signed(self.key, message, signed[12:]):
                return Cosignature(self.name, time, found[0])
        return None


def require_cosignatures(note: str, witnesses: Iterable[WitnessKey]) -> list[Cosignature]:
    """For a checkpoint that the log's key has opened. Every one of `witnesses` must have cosigned it."""
    cosignatures = []
    for witness in witnesses:
        if not (cosignature := witness.cosignature(note)):
            raise ExpectedError(
                "NOT_WITNESSED",
                f"The checkpoint has no valid cosignature by {witness.name}+{witness.key_hash.hex()}. The witness may "
                "be down, may not have been asked yet, or may have refused this history.",
            )
        cosignatures.append(cosignature)
    return cosignatures


def cosigners(note: str) -> list[str]:
    """The names on a checkpoint's cosignatures, unchecked."""
    return re.findall(rf"^— (\S+) {_SIGNATURE}$", note, re.MULTILINE)
