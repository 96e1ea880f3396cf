"""The explorer in Chromium, over stores that the tests write."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from playwright.async_api import expect

from graph_api import importers
from graph_api.ledger.facts import ManifestFact, Origin, SourceFact
from graph_api.policy.roles import Role
from graph_api.services.tokens import create_token
from tests.support import records
from tests.support.people import person
from tests.support.serving import serving

MARKUP = '<img src=x onerror="alert(1)"><b>bold</b>'
SCRIPT = "javascript:alert(1)"


@pytest.fixture
def site(api):
    with serving(api.store.settings, "--workers", 1, deadline_seconds=60) as server:
        yield server


async def test_an_empty_store_says_how_to_import_and_then_shows_a_saved_page_even_without_its_key(api, site, tab_on):
    tab = await tab_on(site)
    await tab.open("/")
    assert "graph-api import PATH_OR_URL" in await tab.text()
    await tab.open("/runs")
    assert "No runs." in await tab.text()

    await api.load(Path(importers.__file__).with_name("run_pages") / "frobenius-norm.txt")
    await tab.open("/runs/3a3d8e7f")
    text = await tab.text()
    for shown in (
        "8.53 ms mean of 100 · 95% interval 8.507 to 8.553 ms",
        "Implementation PyTorch eager page's claim",
        "batch_size = 112 · fp32 page's claim",
        "KernelBench baseline timings · MIT",
        "H100_Modal/torch/level1/37_FrobeniusNorm_.py",
        "latency · std 116 µs",
        "std_ms 0.116",
        "Timer cuda_events",
        "Published 2026-08-26",
        "Missing manifest",
    ):
        assert shown in text

    shutil.rmtree(api.store.settings.data_dir / "log")
    await api.write(SourceFact("synthetic"))  # so that the signed answer is no longer cached
    await tab.open("/runs/3a3d8e7f", operations=2)
    assert "LOG_KEY_MISSING" in await tab.text("#proof") and "8.53 ms mean of 100" in await tab.text()

    await tab.follow(".box:has-text('Compared in')")
    assert await tab.text("h1") == "FrobeniusNorm on NVIDIA H100 80GB HBM3"
    assert await tab.page.locator(".strip .interval").count() == 1


async def test_markup_and_script_links_stay_text_in_titles_threads_and_corrections(api, site, tab_on):
    run = records.run(1000, title=MARKUP, labels={"constructor": SCRIPT})
    file = replace(records.snapshot(MARKUP), url=SCRIPT)
    origin = Origin(file.digest, "1", source="synthetic", external_id=MARKUP, url=SCRIPT, claims={"project": MARKUP})
    source = SourceFact("synthetic", name=MARKUP, url=SCRIPT)
    await api.write(*records.facts(*records.PARENTS), source, file, ManifestFact(run, origin))
    author, maintainer = await person(api, MARKUP), await person(api, "synthetic maintainer", "maintainer")
    first = await author.attest("REPRODUCED", run.digest, f"{MARKUP} {SCRIPT}")
    dispute = await maintainer.attest("DISPUTE", first, "second")
    await maintainer.attest("REPLY", first, "fourth")
    await author.attest("REPLY", dispute, "third")
    await maintainer.do("retract", target=run.digest, reason=MARKUP)
    tab = await tab_on(site)

    async def is_text():
        assert MARKUP in await tab.text()
        assert await tab.page.locator("main img, main b:text-is('bold'), [href^='javascript' i]").count() == 0

    await tab.open(f"/runs/{run.digest}")
    await is_text()
    assert await tab.text("h1") == await tab.text("#corrections .text") == MARKUP
    assert f"Upstream {SCRIPT}" in await tab.text("#origins")
    assert await tab.texts(".post .text") == [f"{MARKUP} {SCRIPT}", "second", "third", "fourth"]
    assert "Disputed" in (await tab.texts(".post"))[0]
    assert await tab.page.locator(".lineage path").count() == 11  # none to the thread, which has no boxes
    assert "Retracted" in await tab.texts(".heading .badge")

    onward = ".box:has-text('Read from'), .box:has-text('Reported by'), .box:has-text('Compared in'), .box.corrects"
    paths = await tab.page.eval_on_selector_all(onward, "links => links.map(link => link.getAttribute('href'))")
    assert len(paths) == 4
    for path in (*paths, f"/nodes/Attestation:{dispute}", "/runs", f"/compare?a={run.digest}"):
        await tab.open(path)
        await is_text()


async def test_a_private_server_asks_for_a_token_which_also_writes_from_the_console(api, tab_on):
    run = records.run(1000)
    await api.write(*records.facts(*records.PARENTS, run))
    token = await create_token(api.store, "synthetic contributor", Role.CONTRIBUTOR)
    with serving(api.store.settings, "--workers", 1, deadline_seconds=60, private_reads=True) as site:
        tab = await tab_on(site)
        async with tab.page.expect_console_message():
            await tab.open(f"/runs/{run.digest}")
        assert await tab.text("h1") == "A token is needed"
        assert "401" in tab.errors.pop()

        await tab.submit("main input", token)
        await tab.follow("a:text-is('Add a reproduction')")
        await tab.page.click("button:text-is('Run')")
        await expect(tab.page.locator(".answer")).to_contain_text('"userErrors": []')
        await tab.open(f"/runs/{run.digest}")
        assert (await tab.text(".post")).startswith("synthetic contributor Reproduced Unsigned")
