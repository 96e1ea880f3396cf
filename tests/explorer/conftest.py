import shutil

import pytest
from playwright.async_api import async_playwright, expect

from tests.explorer.tab import PATIENCE_MS, Tab
from tests.support.serving import serving


@pytest.fixture(scope="package")
def export_site(export_api):
    with serving(export_api.store.settings, "--workers", 1, deadline_seconds=60) as server:
        yield server


@pytest.fixture(scope="package")
async def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    expect.set_options(timeout=PATIENCE_MS)
    async with async_playwright() as playwright, await playwright.chromium.launch(executable_path=chromium) as started:
        yield started


@pytest.fixture
async def tab_on(browser):
    """Opens a tab on a server. The test fails if the tab's console shows an error that it did not take."""
    async with await browser.new_context() as context:
        context.set_default_timeout(PATIENCE_MS)
        tabs = []

        async def new_tab(server):
            tabs.append(Tab(await context.new_page(), server.url))
            return tabs[-1]

        yield new_tab
        assert [error for tab in tabs for error in tab.errors] == []


@pytest.fixture
async def tab(tab_on, export_site):
    return await tab_on(export_site)
