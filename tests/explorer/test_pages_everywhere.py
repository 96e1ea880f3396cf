"""What holds for every page: on a phone, on an empty store, with hostile text, and when the server fails."""

import asyncio
from dataclasses import replace

import pytest
from playwright.async_api import expect

from graph_api.ledger.facts import ManifestFact, Origin, SourceFact
from graph_api.policy.roles import Role
from graph_api.services.tokens import create_token
from tests.explorer.demo_runs import BASALT, LEADER, OPERATION, run_of
from tests.support import records
from tests.support.http_server import http_server
from tests.support.people import person
from tests.support.serving import code_of, serving
from tests.support.waiting import eventually

pytestmark = pytest.mark.long

MARKUP = '=<img src=x onerror="alert(1)"><b>bold</b>'
SCRIPT = "javascript:alert(1)"
LISTS = (
    *("/runs?", "/operations?", "/findings?", "/search?q=softmax", "/fastest?text=softmax", "/log?", "/account?"),
    *(f"/scaling/{OPERATION}?", "/speedup?candidate=synthetic-aurora&baseline=synthetic-basalt", "/?"),
)


async def test_every_page_fits_a_phone(tab):
    await tab.page.set_viewport_size({"width": 360, "height": 740})
    await tab.page.emulate_media(color_scheme="dark")
    run = tab.server.data(f'{{ run(ref: "{LEADER}") {{ workload {{ digest }} comparisonGroup {{ key }} }} }}')["run"]
    others = f"/workloads/{run['workload']['digest']}", f"/groups/{run['comparisonGroup']['key']}"
    of_runs = f"/runs/{LEADER}", f"/history/{LEADER}", f"/compare?a={LEADER}&b={run_of(BASALT)}"
    for path in (*LISTS, *others, *of_runs, f"/operations/{OPERATION}"):
        await tab.open(path)
        assert await tab.texts(".callout.bad") == [], path
        assert await tab.page.evaluate("document.documentElement.scrollWidth") == 360, path
        # A chart's folded table has a column for each kernel, and scrolls.
        widths = await tab.page.eval_on_selector_all(":not(.fold) > .scroll", "all => all.map(it => it.scrollWidth)")
        assert max(widths, default=0) <= 360, path


async def test_the_keyboard_alone_skips_the_header_searches_and_sets_a_position(tab):
    keys = tab.page.keyboard
    await tab.open("/operations")
    for key in ("Tab", "Enter", "Tab"):
        await keys.press(key)
    assert await tab.page.locator("td a:focus").count() == 1
    for key in ("/", "Tab", "Enter"):
        await keys.press(key)
    await expect(tab.page.locator(".panel [type=date]")).to_be_focused()
    for key in ("Escape", "/"):
        await keys.press(key)
    await tab.submit("input:focus", "softmax")
    assert await tab.text("h1") == "Search"


async def test_every_list_works_on_an_empty_store_and_home_says_how_to_import(tab):
    for path in LISTS:
        await tab.open(f"{path}&asOf=0")
        assert await tab.texts(".callout.bad, main td") == [], path
    assert "graph-api import PATH_OR_URL" in await tab.text()


async def test_markup_and_script_links_stay_text_and_formulas_stay_out_of_a_csv(demo, tab):
    run = records.run(1000, title=MARKUP, source="markup", labels={"constructor": SCRIPT})
    file = replace(records.snapshot(MARKUP), url=SCRIPT)
    origin = Origin(file.digest, "1", source="markup", external_id=MARKUP, url=SCRIPT, claims={"project": MARKUP})
    source = SourceFact("markup", name=MARKUP, url=SCRIPT)
    await demo.write(*records.facts(*records.PARENTS), source, file, ManifestFact(run, origin))
    author, maintainer = await person(demo, MARKUP), await person(demo, "synthetic maintainer", "maintainer")
    first = await author.attest("REPRODUCED", run.digest, f"{MARKUP} {SCRIPT}")
    dispute = await maintainer.attest("DISPUTE", first, "second")
    await maintainer.attest("REPLY", first, "fourth")
    await author.attest("REPLY", dispute, "third\u202e")
    await author.do("report", run=run.digest, text=MARKUP)
    await maintainer.do("retract", target=run.digest, reason=MARKUP)

    async def is_text():
        assert MARKUP in await tab.text()
        assert await tab.page.locator("main img, main b:text-is('bold'), [href^='javascript' i]").count() == 0

    await tab.open(f"/runs/{run.digest}")
    await is_text()
    assert await tab.texts("h1, .callout .text, #reports .text, #corrections .text") == [MARKUP] * 4
    assert f"Upstream {SCRIPT}" in await tab.text("#upstream-record")
    assert await tab.texts(".post .text") == [f"{MARKUP} {SCRIPT}", "second", r"third\u202e", "fourth"]
    assert {"Retracted", "Matches the log"} < set(await tab.texts(".heading .badge"))

    onward = ".box:has-text('Read from'), .box:has-text('Reported by'), .box:has-text('Compared in'), .box.corrects"
    paths = await tab.page.eval_on_selector_all(onward, "links => links.map(link => link.getAttribute('href'))")
    assert len(paths) == 4
    for path in (*paths, f"/nodes/Attestation:{dispute}", f"/compare?a={run.digest}", "/runs?source=markup"):
        await tab.open(path)
        await is_text()
    assert b',"\'=<img src=x onerror=""alert(1)"">' in await tab.download("CSV")


async def test_an_unknown_address_bad_input_and_a_server_that_is_down_each_get_a_page(tab):
    await tab.open("/no/such/page", operations=0)
    assert await tab.text("h1") == "No such page" and "404" in tab.errors.pop()
    assert code_of(tab.server.http.get("/no/such/page")) == "PATH_NOT_FOUND"
    await tab.open("/history/abc")
    assert "REF_MALFORMED" in await tab.text("[role=alert]")

    asked = asyncio.Queue()
    await tab.page.route("**/graphql", lambda route: asked.put_nowait(route))
    for fail in (lambda route: route.abort(), lambda route: route.fulfill(status=502, body="<h1>Bad Gateway</h1>")):
        await tab.page.goto(f"{tab.url}/operations")
        route = await asked.get()
        assert await tab.text() == "Loading…"
        async with tab.page.expect_console_message():
            await fail(route)
        await expect(tab.page.locator("h1")).to_have_text("The server cannot be reached")
        assert "Failed to load resource" in tab.errors.pop()


async def test_a_private_server_without_graphiql_or_its_key_still_shows_a_run_to_a_token(demo, tab_on, tmp_path):
    token = await create_token(demo.store, "synthetic reader", Role.CONTRIBUTOR)
    await demo.data("{ log { checkpoint } }")  # makes the key
    settings, key = demo.store.settings, demo.store.settings.data_dir / "log"
    with (
        http_server(lambda *_: (503, b"")) as registry,
        serving(settings, private_reads=True, download_dir=tmp_path, maven_url=registry) as site,
    ):
        eventually(lambda: "All but the explorer's console works" in site.log())
        tab = await tab_on(site)
        await tab.open("/console", operations=0)
        assert await tab.text("h1") == "The console is not installed"
        await tab.open(f"/runs/{LEADER}")
        assert await tab.text("h1") == "A token is needed"
        assert [status in error for status, error in zip(("404", "401"), tab.errors, strict=True)] == [True, True]
        tab.errors.clear()

        aside = key.rename(key.with_name("log-aside"))
        try:
            await tab.submit("main input", token, operations=2)
        finally:
            aside.rename(key)
        assert "LOG_KEY_MISSING" in await tab.text("#proof") and "20.08 µs" in await tab.text(".summary")
        assert "Not checked against the log" in await tab.texts(".heading .badge")


def test_pages_forbid_foreign_and_inline_code(site):
    policies = [set(site.http.get(path).headers["content-security-policy"].split("; ")) for path in ("/", "/console")]
    assert all({"default-src 'none'", "script-src 'self'", "connect-src 'self'"} <= policy for policy in policies)
    assert "require-trusted-types-for 'script'" in policies[0]
