"""Most tests share one store, which holds the demo, and one server. They may add to it, but not to the demo's runs."""

import shutil

import pytest
from playwright.async_api import async_playwright, expect

from graph_api.cli.demo import load_demo
from graph_api.store.store import open_store
from tests.explorer.tab import PATIENCE_MS, Tab
from tests.support.api import Api, wipe
from tests.support.serving import serving


@pytest.fixture(scope="package")
def export_site(export_api):
    with serving(export_api.store.settings, "--workers", 1) as server:
        yield server


@pytest.fixture(scope="package")
async def demo(scratch_server):
    await wipe(*scratch_server)
    async with open_store(*scratch_server) as store:
        await load_demo(store)
        yield Api(store)


@pytest.fixture(scope="package")
def site(demo):
    with serving(demo.store.settings, "--workers", 1, cache_mb=0) as server:
        yield server


@pytest.fixture(scope="package")
async def context():
    """One for all tests, so that the explorer's files are fetched once."""
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    expect.set_options(timeout=PATIENCE_MS)
    async with async_playwright() as playwright, await playwright.chromium.launch(executable_path=chromium) as browser:
        made = await browser.new_context()
        made.set_default_timeout(PATIENCE_MS)
        yield made


@pytest.fixture
async def tab_on(context):
    """Opens a tab on a server. The test fails if the tab's console shows an error that it did not take."""
    tabs = []

    async def new_tab(server):
        tabs.append(Tab(await context.new_page(), server))
        return tabs[-1]

    yield new_tab
    for each in tabs:
        await each.close()
    assert [error for each in tabs for error in each.errors] == []


@pytest.fixture
async def tab(tab_on, site):
    return await tab_on(site)
