"""Tools that we did not write accept what we sign, and we accept what they sign."""

import json
import os
import shutil
import subprocess
from base64 import b64encode

import pytest
from securesystemslib.dsse import Envelope
from securesystemslib.exceptions import VerificationError
from securesystemslib.signer import SSlibKey

from graph_api.ledger import keys
from graph_api.ledger.checkpoint import SignerKey
from graph_api.ledger.statements import open_attestation, sign_attestation
from tests.ledger.go_check import GoRefusedError, go_check
from tests.ledger.samples import ACTOR, ORIGIN, PREDICATE, SUBJECT, MemoryLog
from tests.support.manual import openssl_recipe

LOG = MemoryLog(300)
SIGNER = SignerKey.generate(ORIGIN)


def checkpoint(size):
    return SIGNER.sign(size, LOG.root(size))


def served(proof):
    return [b64encode(hashed).decode() for hashed in proof]


def test_securesystemslib_accepts_our_envelope_until_it_is_altered():
    key = keys.generate_key()
    public = SSlibKey.from_crypto(key.public_key(), keyid=keys.key_id(key.public_key()))
    envelope = Envelope.from_dict(json.loads(sign_attestation(SUBJECT, PREDICATE, key)))
    assert envelope.verify([public], 1) == {public.keyid: public}
    envelope.payload += b" "
    with pytest.raises(VerificationError):
        envelope.verify([public], 1)


@pytest.mark.parametrize("size", [0, 1, 256, 300])
def test_go_accepts_our_checkpoint_and_every_proof(size):
    entries = [(index, LOG.leaves[index], served(LOG.inclusion(index, size))) for index in range(size)]
    earlier = [(checkpoint(old), served(LOG.consistency(old, size))) for old in range(1, size + 1)]
    assert go_check(SIGNER.verifier.text, checkpoint(size), entries, earlier) == (ORIGIN, size)


def test_go_refuses_another_key_record_or_history():
    with pytest.raises(GoRefusedError, match="refused checkpoint"):
        go_check(SignerKey.generate(ORIGIN).verifier.text, checkpoint(9))
    with pytest.raises(GoRefusedError, match="refused inclusion"):
        go_check(SIGNER.verifier.text, checkpoint(9), entries=[(3, LOG.leaves[4], served(LOG.inclusion(3, 9)))])
    rewritten = SIGNER.sign(5, LOG.root(6))
    with pytest.raises(GoRefusedError, match="refused consistency"):
        go_check(SIGNER.verifier.text, checkpoint(9), earlier=[(rewritten, served(LOG.consistency(5, 9)))])


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl is not installed")
def test_the_manuals_openssl_recipe_makes_a_key_and_envelope_that_we_accept(tmp_path):
    text = 'Within 2% of 41 µs,\non "our" H100'
    variables = {"ORIGIN": ORIGIN, "ACTOR": ACTOR, "SUBJECT": SUBJECT, "TEXT": text}
    subprocess.run(["sh", "-euc", openssl_recipe()], cwd=tmp_path, env=os.environ | variables, check=True)
    made = {path.name: path.read_text() for path in tmp_path.iterdir()}

    public = keys.load_public_key(made["public.pem"])
    keys.verify_possession(public, made["proof.txt"], origin=ORIGIN, actor=ACTOR)
    attestation = open_attestation(made["envelope.json"], [public], signer=ACTOR, audience=ORIGIN)
    attestation.verify_text(text, made["salt.txt"])
    assert attestation.subject == f"sha256:{SUBJECT}"
    assert attestation.key_id == json.loads(made["envelope.json"])["signatures"][0]["keyid"]
    assert keys.private_key_pem(keys.load_private_key(made["key.pem"])) == made["key.pem"]
