import json
from base64 import b64decode, b64encode, urlsafe_b64encode
from hashlib import sha256

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from graph_api.errors import ExpectedError
from graph_api.ledger.envelopes import MAX_ENVELOPE_BYTES, open_envelope, sign_envelope
from graph_api.ledger.keys import generate_key, key_id
from graph_api.ledger.salted import new_salt, salted_hash
from graph_api.ledger.statements import open_attestation, sign_attestation
from tests.ledger.samples import ACTOR, ORIGIN, PREDICATE, SUBJECT, refused

KEY, OTHER = generate_key(), generate_key()
ENVELOPE = sign_attestation(f"sha256:{SUBJECT}", PREDICATE, KEY)
PAYLOAD = b64decode(json.loads(ENVELOPE)["payload"])


def opened(envelope):
    return open_attestation(envelope, [OTHER.public_key(), KEY.public_key()], signer=ACTOR, audience=ORIGIN)


def envelope_with(**fields):
    return json.dumps(json.loads(ENVELOPE) | fields)


def statement_with(**fields):
    return sign_envelope(json.dumps(json.loads(PAYLOAD) | fields).encode(), KEY)


def test_a_rerun_reads_back_with_all_that_was_signed():
    predicate = PREDICATE | {
        "kind": "CONTROLLED_RERUN",
        "outcome": "PASSED",
        "observedNs": 2**53 - 1,
        "environment": "sha256:" + "cd" * 32,
        "evidenceUrl": "https://example.org/@team/runs?id=1&monkey=2",
        "textHash": salted_hash("ok", new_salt()),
    }
    attestation = opened(sign_attestation(SUBJECT, predicate, KEY))
    assert attestation.predicate.model_dump(by_alias=True) == predicate
    assert (attestation.subject, attestation.key_id) == (f"sha256:{SUBJECT}", key_id(KEY.public_key()))


def test_the_digest_is_of_the_payload_as_signed_and_the_envelope_is_kept_as_sent():
    payload = json.dumps(json.loads(PAYLOAD), indent=3).encode()
    envelope = json.dumps(json.loads(sign_envelope(payload, KEY)) | {"unknown": 1}, indent=1)
    attestation = opened(envelope)
    assert (attestation.digest, attestation.envelope) == (f"sha256:{sha256(payload).hexdigest()}", envelope)


@pytest.mark.parametrize("hint", [{}, {"keyid": None}, {"keyid": key_id(OTHER.public_key())}], ids=range(3))
def test_keyid_decides_nothing(hint):
    sig = json.loads(ENVELOPE)["signatures"][0]["sig"]
    assert opened(envelope_with(signatures=[{"sig": "AAAA"}, {"sig": sig} | hint])).key_id == key_id(KEY.public_key())


@given(st.binary(), st.sampled_from(["", "="]))
def test_url_safe_base64_is_read_with_or_without_padding(payload, dropped):
    def url_safe(text):
        return urlsafe_b64encode(b64decode(text)).decode().rstrip(dropped)

    sent = json.loads(sign_envelope(payload, KEY))
    text = envelope_with(
        payload=url_safe(sent["payload"]), signatures=[{"sig": url_safe(sent["signatures"][0]["sig"])}]
    )
    assert open_envelope(text, [KEY.public_key()])[0] == payload


def test_an_altered_payload_or_unknown_key_is_refused():
    with refused("BAD_SIGNATURE"):
        opened(envelope_with(payload=b64encode(PAYLOAD.replace(b"2026", b"2025")).decode()))
    with refused("BAD_SIGNATURE"):
        opened(sign_envelope(PAYLOAD, generate_key()))


def test_a_statement_cannot_be_replayed_on_another_log_or_in_another_name():
    with refused("WRONG_AUDIENCE", "found 'other'"):
        opened(statement_with(predicate=PREDICATE | {"audience": "other"}))
    with refused("WRONG_SIGNER", "found 'other'"):
        opened(statement_with(predicate=PREDICATE | {"signer": "other"}))


BAD_ENVELOPES = {
    "'payload' is repeated": '{"payload":"",' + ENVELOPE[1:],
    "NaN": envelope_with(extra=float("nan")),
    "BOM": "\ufeff" + ENVELOPE,
    "utf-8": '{"x":"\ud800",' + ENVELOPE[1:],
    "not valid JSON": "[" * 16_000,
    "dictionary": "[]",
    "payloadType": envelope_with(payloadType="application/json"),
    "'payload'.*base64": envelope_with(payload="!!!!"),
    "signatures.0.sig": envelope_with(signatures=[{"sig": 1}]),
    "at least 1": envelope_with(signatures=[]),
    "at most 8": envelope_with(signatures=[{"sig": "AAAA"}] * 9),
}


@pytest.mark.parametrize("cause", BAD_ENVELOPES)
def test_a_malformed_envelope_is_refused_with_its_cause(cause):
    with refused("BAD_ENVELOPE", cause):
        opened(BAD_ENVELOPES[cause])


def test_the_size_limit_is_exact():
    assert opened(ENVELOPE.ljust(MAX_ENVELOPE_BYTES)).digest == opened(ENVELOPE).digest
    with refused("TOO_LARGE"):
        opened(ENVELOPE.ljust(MAX_ENVELOPE_BYTES + 1))


BAD_STATEMENTS = {
    "'kind' is repeated": sign_envelope(PAYLOAD.replace(b'"kind"', b'"\\u006bind":"DISPUTE","kind"'), KEY),
    "utf-8": sign_envelope(PAYLOAD.decode().encode("utf-16"), KEY),
    "_type": statement_with(_type="https://in-toto.io/Statement/v0.1"),
    "predicateType": statement_with(predicateType="urn:other"),
    "at least 1": statement_with(subject=[]),
    "at most 1": statement_with(subject=[{"digest": {"sha256": SUBJECT}}] * 2),
    "subject.0.digest.sha256": statement_with(subject=[{"digest": {"sha256": SUBJECT + "\n"}}]),
}


@pytest.mark.parametrize("cause", BAD_STATEMENTS)
def test_a_signed_but_malformed_statement_is_refused_with_its_cause(cause):
    with refused("BAD_STATEMENT", cause):
        opened(BAD_STATEMENTS[cause])


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("kind", "LIKE"),
        ("kind", "CONTROLLED_RERUN"),
        ("outcome", "PASSED"),
        ("text", "belongs outside the log"),
        ("salt", "belongs there too"),
        *[("observedNs", value) for value in (0, 2**53, 1.0, "1", True)],
        *[("claimedAt", value) for value in ("2026-01-31T12:00:00", "2026-02-30T12:00:00Z", 1)],
        ("environment", "cd" * 32),
        ("evidenceUrl", "http://example.org"),
        ("evidenceUrl", "https://example.org/\x1b[2J"),
        ("evidenceUrl", "https://name:word@example.org"),
        ("evidenceUrl", "https://example.org/log?X-Amz-Signature=1"),
        ("evidenceUrl", "https://example.org/log#access_token=1"),
    ],
)
def test_a_bad_predicate_is_neither_signed_nor_accepted(field, value):
    predicate = PREDICATE | {field: value}
    with refused("BAD_STATEMENT", field if field != "kind" else "kind|outcome"):
        opened(statement_with(predicate=predicate))
    with refused("BAD_STATEMENT"):
        sign_attestation(SUBJECT, predicate, KEY)


def test_fields_that_we_do_not_know_are_ignored_at_every_level():
    subject = {"digest": {"sha256": SUBJECT, "sha512": "00"}, "uri": "synthetic:run", "annotations": {"a": [1]}}
    attestation = opened(statement_with(subject=[subject], predicate=PREDICATE | {"observed_ns": 1}, later={"a": None}))
    assert (attestation.subject, attestation.predicate) == (f"sha256:{SUBJECT}", opened(ENVELOPE).predicate)


def test_a_misspelt_field_is_not_signed():
    with refused("BAD_STATEMENT", "observed_ns"):
        sign_attestation(SUBJECT, PREDICATE | {"observed_ns": 1}, KEY)


odd_text = st.text(st.characters(exclude_categories=()) | st.sampled_from("\ud800\x1b"))


@given(st.sampled_from([*PREDICATE, "evidenceUrl"]), odd_text | odd_text.map("https://[{}".format))
@example("evidenceUrl", "https://\u2100\x1b")
def test_any_refusal_is_a_printable_message(field, value):
    with pytest.raises(ExpectedError) as caught:
        opened(statement_with(predicate=PREDICATE | {field: value + "\0"}))
    assert caught.value.message.isprintable()


def test_only_the_signed_text_is_accepted():
    salt = new_salt()
    attestation = opened(sign_attestation(SUBJECT, PREDICATE | {"textHash": salted_hash("a µs", salt)}, KEY))
    attestation.verify_text("a µs", salt)
    for text, given_salt in [("other", salt), ("a µs", new_salt()), ("a µs", None), (None, None)]:
        with refused("TEXT_MISMATCH"):
            attestation.verify_text(text, given_salt)
    with refused("BAD_SALT"):
        attestation.verify_text(" µs", salt + "a")
    with refused("BAD_TEXT"):
        attestation.verify_text("\ud800", salt)


def test_text_cannot_be_added_to_a_statement_that_has_none():
    opened(ENVELOPE).verify_text(None, None)
    with refused("TEXT_MISMATCH", "expected no text"):
        opened(ENVELOPE).verify_text("added", new_salt())
