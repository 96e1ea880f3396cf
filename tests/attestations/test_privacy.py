"""Reports, and what is kept outside the log: hiding it, erasing it, dumping it and putting it back."""

import json

from graph_api.store.private import dump_private, faults_of, restore_private
from tests.attestations.copies import leaves_of
from tests.support.api import Api

SAID = "text salt author { name }"


async def test_only_maintainers_see_a_reports_contact(api, read, run, author, maintainer):
    await author.do("report", run=run, text="Too fast", contact="synthetic@example.org")
    for caller, contact in ((maintainer.caller, "synthetic@example.org"), (author.caller, None), (None, None)):
        found = await read("run", run, "reports { nodes { text contact } }", caller=caller)
        assert found["reports"]["nodes"] == [{"text": "Too fast", "contact": contact}]


async def test_a_report_is_open_until_a_maintainer_resolves_it(api, run, author, maintainer):
    query = "{ openReports(first: 0) { totalCount } reports { nodes { outcome reason resolvedBy { name } } } }"
    report = await author.do("report", run=run, text="Too fast")
    assert await author.do("report", run=run, text="Too fast") == report
    while_open, size = await api.data(query), (await api.store.view()).size
    assert while_open == {
        "openReports": {"totalCount": 1},
        "reports": {"nodes": [{"outcome": None, "reason": None, "resolvedBy": None}]},
    }
    for _ in range(2):
        await maintainer.do("resolveReport", report=report, outcome="DISMISSED", reason="It is real")
    assert await maintainer.refused("resolveReport", report=report, outcome="UPHELD", reason="No") == "ALREADY_RESOLVED"
    assert await api.data(query) == {
        "openReports": {"totalCount": 0},
        "reports": {
            "nodes": [{"outcome": "DISMISSED", "reason": "It is real", "resolvedBy": {"name": "Synthetic maintainer"}}]
        },
    }
    assert await api.data(query, as_of=size) == while_open
    assert await author.do("report", run=run, text="Too fast") != report


async def test_hiding_and_erasing_hold_at_every_position_and_in_every_cache(api, run, author, maintainer):
    digest = await author.attest("REPRODUCED", run, "Words")
    size, elsewhere = (await api.store.view()).size, Api(api.store)
    assert elsewhere.engine.answers.maxsize

    async def expect(text, name):
        for as_of in (None, size):
            found = await elsewhere.data(f'{{ attestation(ref: "{digest}") {{ {SAID} }} }}', as_of=as_of)
            shown = found["attestation"]
            assert (shown["text"], bool(shown["salt"]), shown["author"]["name"]) == (text, bool(text), name)

    await expect("Words", "Synthetic author")
    for action, target, text, name in [
        ("hide", digest, None, "Synthetic author"),
        ("hide", author.id, None, None),
        ("unhide", digest, "Words", None),
        ("unhide", author.id, "Words", "Synthetic author"),
        ("erase", digest, None, "Synthetic author"),
        ("erase", author.id, None, None),
        ("unhide", digest, None, None),
    ]:
        await maintainer.do(action, target=target)
        await expect(text, name)


async def test_what_is_erased_is_in_no_node_leaf_or_dump_and_nothing_brings_it_back(api, read, run, runner):
    database = api.store.database
    signed = await runner.signed("CONTROLLED_RERUN", run, "Secret signed", outcome="PASSED")
    targets = [
        await runner.do("attestSigned", **signed),
        await runner.attest("REPRODUCED", run, "Secret unsigned"),
        await runner.do("report", run=run, text="Secret report", contact="Secret contact"),
        runner.id,
    ]
    earlier = [row async for row in dump_private(database)]
    assert json.dumps(earlier).count("Secret") == 4
    for target in targets:
        await runner.do("erase", target=target)
    await runner.do("attestSigned", **signed)
    await restore_private(database, earlier)

    assert [row["label"] async for row in dump_private(database)] == []
    everything = str(await database.rows("MATCH (node:!LogSegment) RETURN properties(node)", {}))
    everything += str(await leaves_of(database))
    assert not any(
        secret in everything
        for secret in ("Secret", "'Synthetic runner'", '"Synthetic runner"', "'synthetic runner'", signed["salt"])
    )
    assert await read("run", run, "evidenceLevel") == {"evidenceLevel": "VERIFIED"}


async def test_private_text_is_checked_against_the_hash_in_the_log(api, run, author):
    await author.attest("REPRODUCED", run, "Words")
    [[node]] = await api.store.database.rows("MATCH (node:Attestation) RETURN properties(node)", {})
    assert faults_of("Attestation", node) == {}
    assert faults_of("Attestation", node | {"text": "Other"}) == {"text": "altered"}
    assert faults_of("Attestation", node | {"text": None}) == {"text": "missing"}
    assert faults_of("Attestation", node | {"erasedAt": 9})["text"] == "not erased"
