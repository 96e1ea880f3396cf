"""The rules of attestation chains, and the ways to read them."""

import asyncio

from graph_api.ledger.attestations import attestation_digest
from graph_api.ledger.salted import salted_hash
from graph_api.policy.standing import MOST_DEPTH
from graph_api.services.contributing.attesting import unsigned_entry
from graph_api.store.read import attestations
from graph_api.store.write.writer import write
from tests.support.people import person


def digests(connection):
    return [node["digest"] for node in connection["nodes"]]


async def write_chain(api, author, run, length):
    entries, chain = [], []
    for number in range(length):
        kind, subject = ("REPLY", chain[-1]) if chain else ("REPRODUCED", run)
        entries.append(unsigned_entry(author.caller.actor, subject, kind, f"text {number}"))
        chain.append(attestation_digest(entries[-1].fact))
    await write(api.store.database, entries)
    return chain


async def test_a_chain_reads_from_its_first_attestation_down_in_one_round_trip(api, read, run, author):
    chain = await write_chain(api, author, run, 20)
    before = api.store.database.round_trips
    found = await read("attestation", chain[-1], "chain { digest kind text author { name } standing }")
    assert api.store.database.round_trips - before == 1
    assert [(each["digest"], each["text"]) for each in found["chain"]] == [
        (d, f"text {n}") for n, d in enumerate(chain)
    ]
    assert {(each["author"]["name"], each["standing"]) for each in found["chain"]} == {("Synthetic author", "ACTIVE")}


async def test_an_attestation_keeps_what_was_said(read, run, author):
    digest = await author.attest(
        "REPRODUCED", run[7:15], "Same here", observedNs=2**40, evidenceUrl="https://a.example/x"
    )
    found = await read(
        "attestation", digest, "text salt textHash observedNs evidenceUrl signature parent { id } run { digest }"
    )
    assert salted_hash(found["text"], found.pop("salt")) == found.pop("textHash")
    assert found == {
        "text": "Same here",
        "observedNs": 2**40,
        "evidenceUrl": "https://a.example/x",
        "signature": "UNSIGNED",
        "parent": None,
        "run": {"digest": run},
    }


async def test_lists_page_in_log_order_and_count_at_any_position(api, read, run, author, peer):
    first, second = await author.attest("REPRODUCED", run), await peer.attest("ENVIRONMENT_NOTE", run)
    left = await peer.attest("REPLY", first, "left")
    right = await peer.attest("REPLY", first, "right")
    below_left = await author.attest("REPLY", left)
    earlier = (await api.store.view()).size
    deepest = await peer.attest("ENDORSE", below_left)
    await author.attest("REPLY", second)

    query = """query($ref: String!, $after: String) { attestation(ref: $ref) {
      descendants(first: 1, after: $after) { pageInfo { hasNextPage endCursor } nodes { digest } } } }"""
    for ref, expected in ((first, [left, right, below_left, deepest]), (left, [below_left, deepest]), (right, [])):
        assert digests({"nodes": await api.pages(query, "attestation", "descendants", ref=ref)}) == expected
    counts = "descendants(first: 0) { totalCount } responses(first: 0) { totalCount }"
    assert [each["totalCount"] for each in (await read("attestation", first, counts)).values()] == [4, 2]
    assert [each["totalCount"] for each in (await read("attestation", first, counts, as_of=earlier)).values()] == [3, 2]
    listed = (await read("run", run, "attestations(first: 1) { totalCount nodes { digest } }"))["attestations"]
    assert (listed["totalCount"], digests(listed)) == (2, [first])


async def test_a_page_reads_no_more_of_a_long_list_than_of_a_short_one(api, run, author):
    [first] = await write_chain(api, author, run, 1)
    many = [("REPLY", first), ("REPRODUCED", run)]
    entries = [unsigned_entry(author.caller.actor, on, kind, str(n)) for n in range(500) for kind, on in many]
    await write(api.store.database, entries)

    def hits(plan):
        return plan["dbHits"] + sum(map(hits, plan.get("children", ())))

    match = attestations.ABOUT.page(0, 5).cypher
    for label, digest in (("Run", run), ("Attestation", first)):
        text = f"PROFILE MATCH (parent:{label} {{digest: $digest}}) WITH *, 9999 AS at CALL (*) {{ {match} "
        async with api.store.database._driver.session() as session:
            result = await session.run(text + "RETURN count(*) AS n } RETURN n", digest=digest, start=0, limit=5)
            assert hits((await result.consume()).profile) < 100


async def test_an_attestation_is_disputed_while_any_dispute_stands(api, read, run, author, peer, maintainer):
    claim = await author.attest("REPRODUCED", run)
    steps = []

    async def expect(standing):
        assert (await read("attestation", claim, "standing"))["standing"] == standing
        steps.append(((await api.store.view()).size, standing))

    await expect("ACTIVE")
    one, other = await peer.attest("DISPUTE", claim), await maintainer.attest("DISPUTE", claim)
    await author.attest("DISPUTE", one)
    await peer.attest("WITHDRAW", one)
    await expect("DISPUTED")
    await maintainer.do("hide", target=other)
    await expect("ACTIVE")
    await maintainer.do("unhide", target=other)
    await expect("DISPUTED")
    await author.attest("WITHDRAW", claim)
    await expect("WITHDRAWN")
    await maintainer.do("hide", target=claim)
    await expect("HIDDEN")
    for size, standing in steps:
        assert (await read("attestation", claim, "standing", as_of=size))["standing"] == standing


async def test_only_its_author_withdraws_an_attestation_and_only_once(api, read, run, author, peer, maintainer):
    claim = await author.attest("REPRODUCED", run)
    reply = await peer.attest("REPLY", claim, "It stays")
    assert await maintainer.refused("attest", kind="WITHDRAW", subject=claim) == "NOT_AUTHOR"
    withdrawal = await (await person(api, "SYNTHETIC AUTHOR ", "runner")).attest("WITHDRAW", claim)
    assert await author.attest("WITHDRAW", claim) == withdrawal
    assert await author.refused("attest", kind="WITHDRAW", subject=claim, text="Again") == "WITHDRAWAL_FINAL"
    assert await author.refused("attest", kind="WITHDRAW", subject=withdrawal) == "WITHDRAWAL_FINAL"
    assert await read("attestation", reply, "standing text") == {"standing": "ACTIVE", "text": "It stays"}


async def test_endorsements_count_other_people(api, read, run, author, peer, maintainer):
    claim = await author.attest("REPRODUCED", run)
    same_person = await person(api, "synthetic author", "publisher")
    assert await same_person.refused("attest", kind="ENDORSE", subject=claim) == "SELF_ENDORSEMENT"
    await peer.attest("ENDORSE", claim, "Yes")
    await peer.attest("ENDORSE", claim, "Yes, really")
    await maintainer.attest("WITHDRAW", await maintainer.attest("ENDORSE", claim))
    found = await read("attestation", claim, "endorserCount endorsements(first: 1) { totalCount }")
    assert found == {"endorserCount": 1, "endorsements": {"totalCount": 3}}


async def test_a_repeat_is_a_no_op_only_while_its_twin_is_in_force(run, author):
    [first] = set(await asyncio.gather(*(author.attest("REPRODUCED", run, "Same") for _ in range(4))))
    assert await author.attest("REPRODUCED", run, "Other") != first
    await author.attest("WITHDRAW", first)
    again = await author.attest("REPRODUCED", run, "Same")
    assert again != first and await author.attest("REPRODUCED", run, "Same") == again


async def test_a_full_chain_takes_nothing_but_a_withdrawal(api, read, run, author):
    chain = await write_chain(api, author, run, MOST_DEPTH + 1)
    assert await author.refused("attest", kind="REPLY", subject=chain[-1]) == "CHAIN_TOO_DEEP"
    found = await read("attestation", await author.attest("WITHDRAW", chain[-1]), "chain { digest }")
    assert [each["digest"] for each in found["chain"]][:-1] == chain


async def test_bad_input_is_refused_with_its_cause(run, author):
    claim = await author.attest("REPRODUCED", run)
    for given, code in [
        ({"kind": "REPLY"}, "NOT_FOUND"),
        ({"subject": claim}, "NOT_FOUND"),
        ({"subject": "no ref"}, "REF_MALFORMED"),
        ({"kind": "CONTROLLED_RERUN"}, "SIGNATURE_REQUIRED"),
        ({"text": "x" * 10_001}, "TOO_LARGE"),
        ({"text": " \n"}, "BAD_TEXT"),
        ({"text": "\ud800"}, "BAD_TEXT"),
        ({"observedNs": 0}, "BAD_STATEMENT"),
        ({"evidenceUrl": "javascript:alert(1)"}, "BAD_STATEMENT"),
        ({"evidenceUrl": "https://a.example/log?token=secret"}, "BAD_STATEMENT"),
    ]:
        assert await author.refused("attest", **{"kind": "REPRODUCED", "subject": run} | given) == code
    [error] = (await author.send("attest", kind="REPLY", subject=run))["userErrors"]
    assert error["field"] == ["input", "subject"]
