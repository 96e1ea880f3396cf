import pytest

from graph_api.errors import ExpectedError
from graph_api.ledger.checkpoint import MAX_NOTE_LENGTH, Checkpoint, SignerKey, VerifierKey
from tests.ledger.samples import ORIGIN, refused

SIGNER = SignerKey.generate(ORIGIN)
ROOT = bytes(range(32))
NOTE = SIGNER.sign(42, ROOT)


def test_keys_kept_as_text_sign_and_open():
    for size in range(50):  # about half of all keys have a plus in their base64
        signer = SignerKey.generate(ORIGIN)
        note = SignerKey.parse(signer.text + "\n").sign(size, ROOT)
        assert VerifierKey.parse(signer.verifier.text).open(note) == Checkpoint(ORIGIN, size, ROOT)


@pytest.mark.parametrize("saved", [NOTE.strip(), NOTE + "\n", NOTE.replace("\n", "\r\n")], ids=["cut", "blank", "crlf"])
def test_a_checkpoint_opens_however_its_lines_were_saved(saved):
    assert SIGNER.verifier.open(saved) == Checkpoint(ORIGIN, 42, ROOT)


def test_a_witness_signature_is_ignored():
    cosignature = SignerKey.generate("witness").sign(42, ROOT).split("\n\n")[1]
    assert SIGNER.verifier.open(NOTE + cosignature).size == 42


def test_changing_any_character_is_noticed():
    for position, character in enumerate(NOTE):
        with pytest.raises(ExpectedError):
            SIGNER.verifier.open(NOTE[:position] + chr(ord(character) ^ 2) + NOTE[position + 1 :])


def test_another_key_or_log_is_refused():
    with refused("BAD_SIGNATURE", "no signature by key"):
        SignerKey.generate(ORIGIN).verifier.open(NOTE)
    with refused("BAD_CHECKPOINT", "found one of 'other'"):
        SIGNER.verifier.open(SignerKey("other", SIGNER.key).sign(42, ROOT))


def test_an_oversized_checkpoint_is_refused():
    with refused("TOO_LARGE"):
        SIGNER.verifier.open(NOTE + " " * MAX_NOTE_LENGTH)


@pytest.mark.parametrize("origin", ["", "two words", "a+b", "line\n", "x" * 256])
def test_an_origin_that_a_note_cannot_carry_is_refused(origin):
    with refused("BAD_ORIGIN"):
        SignerKey.generate(origin)


def test_damaged_or_swapped_keys_are_refused_without_showing_the_secret():
    with refused("BAD_KEY", "damaged"):
        VerifierKey.parse("x" + SIGNER.verifier.text)
    with refused("BAD_KEY", "PRIVATE"):
        SignerKey.parse(SIGNER.verifier.text)
    with refused("BAD_KEY", "private key") as caught:
        VerifierKey.parse(SIGNER.text)
    assert SIGNER.text[-40:] not in caught.value.message + repr(SIGNER)
