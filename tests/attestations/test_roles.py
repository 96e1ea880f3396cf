"""Tokens, and what each role may do."""

import asyncio
import json

import pytest

from graph_api.errors import ExpectedError
from graph_api.ledger.keys import generate_key
from graph_api.policy.roles import Role
from graph_api.schema.root import GRAPHQL_SCHEMA
from graph_api.services.tokens import caller_of, create_token, list_tokens, revoke_tokens
from tests.support import records as make
from tests.support.people import mutation, person

EVERYONE = {"contributor", "runner", "publisher", "maintainer"}
ALLOWED = {
    "publish": {"publisher", "maintainer"},
    "attest": EVERYONE,
    "attestSigned": EVERYONE,
    "registerKey": EVERYONE,
    "retireKey": EVERYONE,
    "declareKeyCompromised": EVERYONE,
    "retract": {"maintainer"},
    "reinstate": {"maintainer"},
    "supersede": {"maintainer"},
    "report": EVERYONE,
    "resolveReport": {"maintainer"},
    "hide": {"maintainer"},
    "unhide": {"maintainer"},
    "erase": EVERYONE,
    "attestSigned a rerun": {"runner"},
    "retireKey of another": {"maintainer"},
    "declareKeyCompromised of another": {"maintainer"},
    "erase another's text": {"maintainer"},
    "erase another's name": {"maintainer"},
}


def test_the_table_has_every_mutation():
    assert {name.split()[0] for name in ALLOWED} == GRAPHQL_SCHEMA.mutation_type.fields.keys()


@pytest.mark.parametrize("role", [None, *sorted(EVERYONE)])
async def test_each_mutation_writes_for_its_roles_and_for_nobody_else(api, runs, runner, role):
    run, me = runs[0], await person(api, "Synthetic caller", role or "maintainer")
    spare = await me.new_key()
    await me.new_key()
    others = await runner.attest("REPRODUCED", run, "Theirs")
    inputs = {
        "publish": {"document": make.run(5).text},
        "attest": {"subject": run, "kind": "REPRODUCED"},
        "attestSigned": await me.signed("REPRODUCED", run),
        "registerKey": await me.registration(generate_key()),
        "retireKey": {"key": spare},
        "declareKeyCompromised": {"key": spare},
        "retract": {"target": run, "reason": "Why"},
        "reinstate": {"target": run, "reason": "Why"},
        "supersede": {"run": run, "by": runs[1], "reason": "Why"},
        "report": {"run": run, "text": "Mine"},
        "resolveReport": {
            "report": await runner.do("report", run=run, text="Odd"),
            "outcome": "UPHELD",
            "reason": "So",
        },
        "hide": {"target": others},
        "unhide": {"target": others},
        "erase": {"target": me.id},
        "attestSigned a rerun": await me.signed("CONTROLLED_RERUN", run, outcome="PASSED"),
        "retireKey of another": {"key": runner.key_id},
        "declareKeyCompromised of another": {"key": runner.key_id},
        "erase another's text": {"target": others},
        "erase another's name": {"target": runner.id},
    }
    size = (await api.store.view()).size
    for name, allowed in ALLOWED.items():
        answer = await api.answer(mutation(name.split()[0]), {"input": inputs[name]}, caller=role and me.caller)
        codes = [error["extensions"]["code"] for error in answer.get("errors", ())]
        before, size = size, (await api.store.view()).size
        expected = ([], True) if role in allowed else (["FORBIDDEN" if role else "UNAUTHENTICATED"], False)
        assert (codes, size > before) == expected, name
        assert answer["extensions"]["logSize"] == size


async def test_one_name_is_one_person(api):
    names = ["Synthétic Q", "synthe\u0301tic  q", " SYNTHÉTIC Q", "Synthetic Q"]
    tokens = await asyncio.gather(*(create_token(api.store, name, Role.RUNNER) for name in names))
    actors = [(await caller_of(api.store, token)).actor for token in tokens]
    assert actors[0] == actors[1] == actors[2] != actors[3]
    for name in ("", " ", "x" * 101, "a\x1b[2Jb"):
        with pytest.raises(ExpectedError, match="printable"):
            await create_token(api.store, name, Role.RUNNER)


async def test_a_person_whose_name_is_erased_gets_tokens_by_actor_id(api, author):
    await author.do("erase", target=author.id)
    assert (await person(api, author.caller.actor)).id == author.id != (await person(api, "Synthetic author")).id


async def test_tokens_are_stored_hashed_and_revoked_at_once(api):
    first, second, third, kept = [await create_token(api.store, name, Role.PUBLISHER) for name in "AAAB"]
    stored = str(await api.store.database.rows("MATCH (node) RETURN properties(node)", {}))
    assert first[4:] not in stored
    listed = await list_tokens(api.store)
    assert [token.name for token in listed] == list("AAAB")
    for which, token in ((listed[0].id, first), (second, second), ("a", third)):
        assert (await caller_of(api.store, token)).role is Role.PUBLISHER
        assert len(await revoke_tokens(api.store, which)) == 1
        with pytest.raises(ExpectedError) as refusal:
            await caller_of(api.store, token)
        assert refusal.value.code == "UNAUTHENTICATED"
    assert (await caller_of(api.store, kept)).actor == listed[3].actor


async def test_the_viewer_is_the_holder_of_the_token(api, author, maintainer):
    query = "{ viewer { role actor { name } } }"
    found = [(await api.data(query, caller=caller))["viewer"] for caller in (author.caller, maintainer.caller, None)]
    assert found == [
        {"role": "CONTRIBUTOR", "actor": {"name": "Synthetic author"}},
        {"role": "MAINTAINER", "actor": {"name": "Synthetic maintainer"}},
        None,
    ]


async def test_a_document_is_published_whole_or_not_at_all(api, runs, maintainer):
    fastest, slowest = make.run(5), make.run(50)
    broken = json.loads(slowest.text)
    broken["spec"]["status"] = "fine"
    await maintainer.refused("publish", document=f"[{fastest.text}, {json.dumps(broken)}]")
    for document, code in (("Hello", "FORMAT_UNKNOWN"), ("", "BAD_TEXT"), ("x" * 1_000_001, "TOO_LARGE")):
        assert await maintainer.refused("publish", document=document) == code
    for _ in range(2):
        published = await maintainer.do("publish", document=f"[{fastest.text}, {slowest.text}]")
        assert published == [{"digest": fastest.digest, "rank": 1}, {"digest": slowest.digest, "rank": 5}]
