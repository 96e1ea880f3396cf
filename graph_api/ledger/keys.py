"""Ed25519 keys of people who sign attestations, in the PEM forms that openssl reads and writes."""

from base64 import b64decode, b64encode

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat, PublicFormat

from graph_api.errors import ExpectedError
from graph_api.manifests.canonical import digest_of_bytes

MAX_PEM_LENGTH = 16_384

_FIELD_PRIME = 2**255 - 19


def generate_key() -> Ed25519PrivateKey:
    return Ed25519PrivateKey.generate()


def private_key_pem(key: Ed25519PrivateKey) -> str:
    return key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()).decode()


def public_key_pem(key: Ed25519PublicKey) -> str:
    return key.public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo).decode()


def key_id(key: Ed25519PublicKey) -> str:
    return digest_of_bytes(key.public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo))


def load_private_key(pem: str) -> Ed25519PrivateKey:
    try:
        key = serialization.load_pem_private_key(_bounded(pem), password=None)
    except TypeError:
        raise _bad_key("The private key is encrypted. Decrypt it with `openssl pkey`.") from None
    except ValueError, UnsupportedAlgorithm:
        raise _bad_key("Expected a private key in PEM form, starting '-----BEGIN PRIVATE KEY-----'.") from None
    if not isinstance(key, Ed25519PrivateKey):
        raise _bad_key(f"Expected an Ed25519 key, found {type(key).__name__}.")
    return key


def load_public_key(pem: str) -> Ed25519PublicKey:
    if "PRIVATE KEY" in pem:
        raise _bad_key("This is a private key. Keep it secret, and give its public half: `openssl pkey -pubout`.")
    try:
        key = serialization.load_pem_public_key(_bounded(pem))
    except ValueError, UnsupportedAlgorithm:
        raise _bad_key("Expected a public key in PEM form, starting '-----BEGIN PUBLIC KEY-----'.") from None
    if not isinstance(key, Ed25519PublicKey):
        raise _bad_key(f"Expected an Ed25519 key, found {type(key).__name__}.")
    if _has_small_order(key):
        raise _bad_key("This key has small order, so anyone can sign for it. Generate a new one.")
    return key


def has_signed(key: Ed25519PublicKey, message: bytes, signature: bytes) -> bool:
    try:
        key.verify(signature, message)
    except InvalidSignature:
        return False
    return True


def prove_possession(key: Ed25519PrivateKey, *, origin: str, actor: str) -> str:
    """Shows that `actor` holds this key. The proof is worthless to another actor or on another log."""
    return b64encode(key.sign(_registration(key.public_key(), origin, actor))).decode()


def verify_possession(key: Ed25519PublicKey, proof: str, *, origin: str, actor: str) -> None:
    try:
        signature = b64decode("".join(proof.split()), validate=True)
    except ValueError:
        raise ExpectedError("BAD_SIGNATURE", "The proof of possession is not base64.") from None
    if not has_signed(key, _registration(key, origin, actor), signature):
        raise ExpectedError(
            "BAD_SIGNATURE", f"The proof of possession was not made by this key for actor {actor!r} on log {origin!r}."
        )


def _registration(key: Ed25519PublicKey, origin: str, actor: str) -> bytes:
    return f"kernel-provenance-graph key registration v1\n{origin}\n{actor}\n{key_id(key)}\n".encode()


def _has_small_order(key: Ed25519PublicKey) -> bool:
    # OpenSSL accepts these points. The factors vanish for order 4, for orders 1 and 2, and for order 8.
    y = int.from_bytes(key.public_bytes_raw(), "little") % 2**255
    return y * (y**2 - 1) * (121666 * (2 * y**2 - 1) - 121665 * y**4) % _FIELD_PRIME == 0


def _bounded(pem: str) -> bytes:
    if len(pem) > MAX_PEM_LENGTH:
        raise ExpectedError("TOO_LARGE", f"A key has at most {MAX_PEM_LENGTH} characters, found {len(pem)}.")
    return pem.encode()


def _bad_key(message: str) -> ExpectedError:
    return ExpectedError("BAD_KEY", message)
