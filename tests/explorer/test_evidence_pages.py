"""The evidence is there to see and to take away, and a token's holder can add to it."""

import json
from hashlib import sha256

import pytest
from playwright.async_api import expect

from graph_api.importers import synthetic_sweep
from graph_api.importers.files import UpstreamFile
from graph_api.importers.options import ImportOptions
from graph_api.importers.reading import read_all
from graph_api.ledger.bundle import verify_bundle
from graph_api.ledger.checkpoint import VerifierKey
from graph_api.policy.roles import Role
from graph_api.services.importing import import_outcomes
from graph_api.services.sending import sent_by
from graph_api.services.tokens import caller_of, create_token
from tests.explorer.demo_runs import BASALT, LEADER, run_of
from tests.support import records

pytestmark = pytest.mark.long


async def test_a_run_shows_its_record_code_and_reports_and_gives_its_files(tab):
    await tab.open(f"/runs/{LEADER}")
    assert json.loads(await tab.text("#upstream-record pre")) in synthetic_sweep.records()
    assert "def softmax(x: torch.Tensor)" in await tab.text("#source-code")
    assert "Open" in await tab.text("#reports") and "the driver's version is missing" in await tab.text("#reports")

    key = VerifierKey.parse(tab.server.data("{ log { verifierKey } }")["log"]["verifierKey"])
    assert verify_bundle(await tab.download("Bundle"), key).run == LEADER
    assert (await tab.download("BibTeX")).startswith(b"@misc{run-" + LEADER[7:19].encode())
    file = await tab.download("Upstream file")
    await tab.follow("#upstream-record dd a")
    assert sha256(file).hexdigest() in await tab.text(".facts")
    assert await tab.page.text_content("#content pre") == file[: 64 * 1024].decode()


async def test_a_saved_page_shows_what_it_claimed_beside_our_rank(tab):
    await tab.open("/runs/291f58d9")
    assert "#1 of 1 held here Its page claimed #12" in await tab.text(".summary")
    claims = await tab.text("#what-the-source-claimed")
    assert all(each in claims for each in ("Rank #12 #1 of 1", "sha256:512f3f5d533d5f19…", "sol_score 0.76209"))
    assert "Implementation Hyra page's claim" in await tab.text("#identity")
    assert "Matches the log" in await tab.texts(".heading .badge")


async def test_findings_are_counted_by_kind_and_link_both_sides_by_name(demo, tab):
    other = records.operation("conv")
    mismatched = records.implementation("mismatched", of=other)
    await demo.write(
        *records.facts(*records.PARENTS, other, mismatched, records.run(7, of=mismatched), file="mismatch")
    )
    await tab.open("/findings")
    assert {"Operation mismatch 1", "Missing manifest 10", "Unconfirmed source 1"} < set(await tab.texts("main nav li"))
    assert "sha256" not in await tab.text(".entries")
    assert "Synthetic stranger" in await tab.texts(".entries .text a")
    await tab.follow("main nav a:text-is('Operation mismatch')")
    assert await tab.texts(".entries .text a") == ["conv", "gemm"]


async def test_a_token_attests_replies_and_reports_from_the_page(demo, tab):
    token = await create_token(demo.store, "synthetic contributor", Role.CONTRIBUTOR)
    await tab.open(f"/runs/{run_of(BASALT, 256)}")
    await tab.use_token(token)
    await tab.page.click("summary:text('Add a reproduction')")
    await tab.page.fill("[name=microseconds]", "4.3")
    await tab.page.fill("[name=evidenceUrl]", "http://example.org/plain")
    await tab.page.click("button:text-is('Attest')")
    await expect(tab.page.locator("#replications-and-notes .failure")).to_contain_text("https")
    await tab.page.fill("[name=evidenceUrl]", "")
    await tab.follow("button:text-is('Attest')", operations=3)  # the write, the page, and the log's growth
    assert "synthetic contributor Reproduced" in await tab.text(".post") and "Measured 4.3 µs" in await tab.text(
        ".post"
    )

    await tab.page.click("summary:text-is('Respond')")
    await tab.page.fill(".post textarea", "on a second host too")
    await tab.follow("button:text-is('Send')", operations=3)
    assert await tab.texts(".post .text") == ["on a second host too"]

    await tab.page.click("#reports summary")
    await tab.page.fill("#reports textarea", "synthetic doubt")
    await tab.follow("button:text-is('Report')", operations=3)
    assert await tab.texts("#reports .text") == ["synthetic doubt"]


async def test_a_private_file_is_shown_to_its_sender_alone(demo, tab):
    token = await create_token(demo.store, "synthetic sender", Role.PUBLISHER)
    table = b"n,time_ms,note\n1,2.5,synthetic secret\n"
    options = ImportOptions(axis_column=("n",), value_column=("time_ms",), gpu="L4", observed_at="2026-01-01")
    outcomes = read_all([UpstreamFile.from_bytes(table, "own.csv")], options)
    await import_outcomes(demo.store, sent_by(await caller_of(demo.store, token), outcomes, public=False))

    await tab.open(f"/nodes/Snapshot:sha256:{sha256(table).hexdigest()}")
    assert "It is private" in await tab.text("#content") and "secret" not in await tab.text()
    await tab.use_token(token)
    assert "synthetic secret" in await tab.text("#content")
    assert await tab.download("The whole file") == table
    await tab.follow("#runs td a")
    assert "synthetic secret" in await tab.text("#upstream-record")
    assert "Matches the log" in await tab.texts(".heading .badge")
    await tab.open("/account")
    assert (await tab.text("#files-sent tbody")).startswith("own.csv Private")
    assert b",own.csv," in await tab.download("CSV")
