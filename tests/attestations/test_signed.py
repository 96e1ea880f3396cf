"""Keys, signed attestations, and the evidence that controlled reruns give."""

import os
import shutil
import subprocess
from dataclasses import replace

import pytest

from graph_api.ledger import keys
from graph_api.ledger.attestations import signed_fact
from graph_api.ledger.statements import open_attestation
from graph_api.services.log_key import log_origin
from graph_api.store.write import actors
from tests.support.manual import fences, openssl_recipe
from tests.support.people import mutation, person


async def test_a_signed_attestation_keeps_its_envelope_and_may_be_sent_again(read, run, runner):
    given = await runner.signed("REPRODUCED", run, "On two hosts", observedNs=11)
    given["envelope"] = f" {given['envelope']}\n"
    digest = await runner.do("attestSigned", **given)
    assert await runner.do("attestSigned", **given) == digest
    assert await read("attestation", digest, "envelope text salt observedNs signature key { digest }") == given | {
        "observedNs": 11,
        "signature": "VALID",
        "key": {"digest": runner.key_id},
    }


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl is not installed")
async def test_what_the_openssl_recipe_makes_is_accepted(api, read, run, author, tmp_path):
    asked = await api.data("{ log { origin } viewer { actor { signer } } }", caller=author.caller)
    variables = {"ORIGIN": asked["log"]["origin"], "ACTOR": asked["viewer"]["actor"]["signer"], "SUBJECT": run[7:]}
    recipe = openssl_recipe()
    subprocess.run(["sh", "-ec", recipe], cwd=tmp_path, env=os.environ | variables | {"TEXT": "Words"}, check=True)
    made = {file.stem: file.read_text() for file in tmp_path.iterdir()}
    await author.do("registerKey", publicKey=made["public"], proof=made["proof"])
    digest = await author.do("attestSigned", envelope=made["envelope"], salt=made["salt"], text="Words")
    assert await read("attestation", digest, "signature text") == {"signature": "VALID", "text": "Words"}


async def test_a_statement_is_refused_unless_its_sender_signed_it_for_this_log(api, run, runner, author):
    await author.new_key()
    good = await runner.signed("REPRODUCED", run, "Words")
    assert await author.refused("attestSigned", **good) == "BAD_SIGNATURE"
    for given, code in [
        (good | {"text": "Other words"}, "TEXT_MISMATCH"),
        ({"envelope": good["envelope"]}, "TEXT_MISMATCH"),
        ({"envelope": "{}"}, "BAD_ENVELOPE"),
        (await runner.signed("REPRODUCED", run, audience="another.example/log"), "WRONG_AUDIENCE"),
        (await runner.signed("REPRODUCED", run, signer=author.caller.actor), "WRONG_SIGNER"),
        (await runner.signed("REPLY", run), "NOT_FOUND"),
    ]:
        assert await runner.refused("attestSigned", **given) == code


async def test_the_write_path_checks_the_signature_and_the_key_under_its_lock(api, runs, runner):
    envelope = (await runner.signed("CONTROLLED_RERUN", runs[0], outcome="FAILED"))["envelope"]
    names = {"signer": runner.caller.actor, "audience": await log_origin(api.store)}
    fact = signed_fact(open_attestation(envelope, [runner.key.public_key()], **names))
    forged = [replace(fact, outcome="PASSED"), replace(fact, subject=runs[1]), replace(fact, key=None)]
    codes = [result.code for result in (await api.store.write(forged)).results]
    assert codes == ["BAD_STATEMENT", "BAD_STATEMENT", "SIGNATURE_REQUIRED"]
    await runner.do("retireKey", key=runner.key_id)
    assert (await api.store.write([fact])).results[0].code == "KEY_NOT_VALID"


async def test_a_key_has_one_owner_and_one_life(monkeypatch, runner, author):
    registration = await runner.registration(runner.key)
    assert await runner.do("registerKey", **registration) == runner.key_id
    assert await author.refused("registerKey", **registration) == "BAD_SIGNATURE"
    assert await author.refused("registerKey", **await author.registration(runner.key)) == "KEY_TAKEN"
    assert await author.refused("registerKey", publicKey=keys.private_key_pem(runner.key), proof="") == "BAD_KEY"
    monkeypatch.setattr(actors, "MOST_VALID_KEYS", 1)
    assert await runner.refused("registerKey", **await runner.registration(keys.generate_key())) == "TOO_MANY_KEYS"
    await runner.do("retireKey", key=runner.key_id[7:15])
    assert await runner.refused("registerKey", **registration) == "KEY_NOT_VALID"
    assert await runner.new_key() != runner.key_id


async def test_only_passed_reruns_by_different_runners_raise_the_evidence(api, read, run, runner, maintainer):
    async def level(**options):
        return (await read("run", run, "evidenceLevel", **options))["evidenceLevel"]

    await runner.rerun(run, "FAILED")
    await runner.do("attestSigned", **await runner.signed("REPRODUCED", run))
    await maintainer.new_key()
    given = await maintainer.signed("CONTROLLED_RERUN", run, outcome="PASSED")
    assert (await api.error(mutation("attestSigned"), {"input": given}, caller=maintainer.caller))[
        "code"
    ] == "FORBIDDEN"
    assert await level() == "REPORTED"

    await runner.rerun(run)
    await runner.do("retireKey", key=runner.key_id)
    assert await runner.refused("attestSigned", **await runner.signed("REPRODUCED", run, "Late")) == "KEY_NOT_VALID"
    await runner.new_key()
    await runner.rerun(run, text="The same person, with another key")
    assert await level() == "VERIFIED"

    other = await person(api, "Second synthetic runner", "runner")
    await other.new_key()
    second = await other.rerun(run)
    replicated_at = (await api.store.view()).size
    await other.attest("WITHDRAW", second)
    assert (await level(), await level(as_of=replicated_at)) == ("VERIFIED", "REPLICATED")


async def test_the_manual_finds_what_a_compromised_key_signed_and_who_endorsed_it(api, read, runs, runner, author):
    await runner.rerun(runs[0])
    since = (await api.store.view()).size
    await author.attest("ENDORSE", await runner.rerun(runs[1]))
    assert await runner.refused("declareKeyCompromised", key=runner.key_id, since=10**6) == "POSITION_INVALID"
    await runner.do("declareKeyCompromised", key=runner.key_id, since=since)

    [query] = [text for text in fences("docs/attestations.md", "graphql") if "query CompromisedKey" in text]
    key = (await api.data(query, {"key": runner.key_id}))["signingKey"]
    assert (key["owner"], key["compromisedSince"]) == ({"name": "Synthetic runner"}, since)
    assert [
        (
            each["signature"],
            each["run"]["evidenceLevel"],
            [by["author"]["name"] for by in each["endorsements"]["nodes"]],
        )
        for each in key["attestations"]["nodes"]
    ] == [("VALID", "VERIFIED", []), ("KEY_COMPROMISED", "REPORTED", ["Synthetic author"])]

    await runner.do("declareKeyCompromised", key=runner.key_id)
    assert await read("run", runs[0], "evidenceLevel") == {"evidenceLevel": "REPORTED"}
