"""Checkpoints of the log (C2SP tlog-checkpoint) as Ed25519 signed notes (C2SP signed-note).

A checkpoint is trusted only under a key that the caller gives, and only if its origin is that key's name.
"""

import re
from base64 import b64decode, b64encode
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Self

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from graph_api.errors import ExpectedError
from graph_api.ledger.keys import generate_key, has_signed

MAX_NOTE_LENGTH = 131_072
ORIGIN_PATTERN = r"[!-*,-~]{1,255}"  # printable ASCII but for space and plus
KEY_PATTERN = rf"({ORIGIN_PATTERN})\+([0-9a-f]{{8}})\+([A-Za-z0-9+/]{{44}})"

_ED25519 = b"\x01"
_PRIVATE = "PRIVATE+KEY+"
_LINE = r"[^\x00-\x1f\ud800-\udfff]+\n"
_NOTE = re.compile(
    rf"(?P<text>(?P<origin>{ORIGIN_PATTERN})\n(?P<size>0|[1-9][0-9]{{0,18}})\n(?P<root>[A-Za-z0-9+/]{{43}}=)\n"
    rf"(?:{_LINE})*)\n(?P<signatures>(?:— [^\s+]+ [A-Za-z0-9+/=]+\n)+)"
)


@dataclass(frozen=True, slots=True)
class Checkpoint:
    origin: str
    size: int
    root: bytes


@dataclass(frozen=True, slots=True)
class VerifierKey:
    """The log's public key. `text` is what an auditor pins."""

    origin: str
    key: Ed25519PublicKey

    @classmethod
    def parse(cls, text: str) -> Self:
        if _PRIVATE in text:
            raise ExpectedError("BAD_KEY", "This is the log's private key. Keep it secret, and give the verifier key.")
        origin, key_hash, raw = _split_key(text, prefix="")
        verifier = cls(origin, Ed25519PublicKey.from_public_bytes(raw))
        _check_key_hash(verifier, key_hash)
        return verifier

    @property
    def key_hash(self) -> bytes:
        return sha256(f"{self.origin}\n".encode() + _ED25519 + self.key.public_bytes_raw()).digest()[:4]

    @property
    def text(self) -> str:
        return _join_key(self, self.key.public_bytes_raw())

    def open(self, note: str) -> Checkpoint:
        """Other keys' signatures, such as a witness's, are ignored."""
        if len(note) > MAX_NOTE_LENGTH:
            raise ExpectedError("TOO_LARGE", f"A checkpoint has at most {MAX_NOTE_LENGTH} characters.")
        parts = _NOTE.fullmatch(as_written(note))
        if not parts:
            raise ExpectedError(
                "BAD_CHECKPOINT",
                "Expected a checkpoint: origin, size and base64 root on a line each, an empty line, and "
                "signature lines that start with '— '.",
            )
        if parts["origin"] != self.origin:
            raise ExpectedError(
                "BAD_CHECKPOINT", f"Expected a checkpoint of log {self.origin!r}, found one of {parts['origin']!r}."
            )
        name = f"{self.origin}+{self.key_hash.hex()}"
        signatures = self._own_signatures(parts["signatures"])
        if not signatures:
            raise ExpectedError("BAD_SIGNATURE", f"The checkpoint has no signature by key {name}.")
        if not all(has_signed(self.key, parts["text"].encode(), signature) for signature in signatures):
            raise ExpectedError("BAD_SIGNATURE", f"The checkpoint is not what key {name} signed: it was altered.")
        return Checkpoint(self.origin, int(parts["size"]), b64decode(parts["root"]))

    def _own_signatures(self, lines: str) -> set[bytes]:
        # 68 bytes in canonical base64, so that no character of a signature can change unnoticed.
        pattern = rf"^— {re.escape(self.origin)} ([A-Za-z0-9+/]{{90}}[AEIMQUYcgkosw048]=)$"
        found = map(b64decode, re.findall(pattern, lines, re.MULTILINE))
        return {signature[4:] for signature in found if signature[:4] == self.key_hash}


@dataclass(frozen=True, slots=True)
class SignerKey:
    """The log's private key. `text` is the secret to keep."""

    origin: str
    key: Ed25519PrivateKey = field(repr=False)

    @classmethod
    def generate(cls, origin: str) -> Self:
        if not re.fullmatch(ORIGIN_PATTERN, origin):
            raise ExpectedError(
                "BAD_ORIGIN", f"An origin is 1 to 255 printable ASCII characters, with no space or '+': {origin!r}."
            )
        return cls(origin, generate_key())

    @classmethod
    def parse(cls, text: str) -> Self:
        origin, key_hash, seed = _split_key(text, prefix=_PRIVATE)
        signer = cls(origin, Ed25519PrivateKey.from_private_bytes(seed))
        _check_key_hash(signer.verifier, key_hash)
        return signer

    @property
    def verifier(self) -> VerifierKey:
        return VerifierKey(self.origin, self.key.public_key())

    @property
    def text(self) -> str:
        return _PRIVATE + _join_key(self.verifier, self.key.private_bytes_raw())

    def sign(self, size: int, root: bytes) -> str:
        text = f"{self.origin}\n{size}\n{b64encode(root).decode()}\n"
        signature = self.verifier.key_hash + self.key.sign(text.encode())
        return f"{text}\n— {self.origin} {b64encode(signature).decode()}\n"


def as_written(note: str) -> str:
    """Undoes what saving to a file does to line ends."""
    return note.replace("\r\n", "\n").strip() + "\n"


def _join_key(verifier: VerifierKey, raw: bytes) -> str:
    return f"{verifier.origin}+{verifier.key_hash.hex()}+{b64encode(_ED25519 + raw).decode()}"


def _split_key(text: str, prefix: str) -> tuple[str, str, bytes]:
    parts = re.fullmatch(re.escape(prefix) + KEY_PATTERN, text.strip())
    if not parts or not b64decode(parts[3]).startswith(_ED25519):
        raise ExpectedError("BAD_KEY", f"Expected an Ed25519 log key of the form {prefix}ORIGIN+HASH+KEY.")
    return parts[1], parts[2], b64decode(parts[3])[1:]


def _check_key_hash(verifier: VerifierKey, found: str) -> None:
    if found != verifier.key_hash.hex():
        raise ExpectedError("BAD_KEY", f"The log key is damaged: its origin and key do not hash to {found}.")
