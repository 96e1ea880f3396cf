import pytest
from cryptography.hazmat.primitives.asymmetric.ed448 import Ed448PrivateKey
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from cryptography.hazmat.primitives.serialization import BestAvailableEncryption, Encoding, PrivateFormat

from graph_api.ledger import keys
from tests.ledger.samples import ACTOR, ORIGIN, refused

KEY = keys.generate_key()
PUBLIC = KEY.public_key()


@pytest.mark.parametrize(("start", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_keys_load_as_they_were_saved(start, newline):
    assert keys.load_private_key(start + keys.private_key_pem(KEY).replace("\n", newline)).public_key() == PUBLIC
    assert keys.load_public_key(start + keys.public_key_pem(PUBLIC).replace("\n", newline)) == PUBLIC


def test_the_wrong_sort_of_key_is_named():
    encrypted = KEY.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, BestAvailableEncryption(b"secret")).decode()
    other = Ed448PrivateKey.generate()
    for load, pem, cause in [
        (keys.load_private_key, encrypted, "encrypted"),
        (keys.load_private_key, keys.public_key_pem(PUBLIC), "BEGIN PRIVATE KEY"),
        (keys.load_private_key, keys.private_key_pem(other), "found Ed448"),
        (keys.load_public_key, keys.public_key_pem(other.public_key()), "found Ed448"),
        (keys.load_public_key, keys.private_key_pem(KEY), "This is a private key"),
        (keys.load_public_key, "\ud800", "BEGIN PUBLIC KEY"),
    ]:
        with refused("BAD_KEY", cause):
            load(pem)
    with refused("TOO_LARGE"):
        keys.load_public_key("x" * (keys.MAX_PEM_LENGTH + 1))


@pytest.mark.parametrize(
    "point",
    [
        "01" + "00" * 31,
        "01" + "00" * 30 + "80",
        "ee" + "ff" * 30 + "7f",
        "ec" + "ff" * 30 + "7f",
        "00" * 32,
        "26e8958fc2b227b045c3f489f2ef98f0d5dfac05d3c63339b13802886d53fc05",
        "c7176a703d4dd84fba3c0b760d10670f2a2053fa2c39ccc64ec7fd7792ac037a",
    ],
)
def test_a_key_that_anyone_can_sign_for_is_refused(point):
    with refused("BAD_KEY", "small order"):
        keys.load_public_key(keys.public_key_pem(Ed25519PublicKey.from_public_bytes(bytes.fromhex(point))))


def test_a_proof_of_possession_holds_for_one_key_actor_and_log():
    proof = keys.prove_possession(KEY, origin=ORIGIN, actor=ACTOR)
    keys.verify_possession(PUBLIC, proof, origin=ORIGIN, actor=ACTOR)
    for key, given, origin, actor in [
        (keys.generate_key().public_key(), proof, ORIGIN, ACTOR),
        (PUBLIC, proof, "other", ACTOR),
        (PUBLIC, proof, ORIGIN, "other"),
        (PUBLIC, "é", ORIGIN, ACTOR),
        (PUBLIC, "", ORIGIN, ACTOR),
    ]:
        with refused("BAD_SIGNATURE"):
            keys.verify_possession(key, given, origin=origin, actor=actor)
