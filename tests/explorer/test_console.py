"""GraphiQL: fetched once by its hash, and served with no request to another host."""

from threading import Event

import pytest
from playwright.async_api import expect

from graph_api.server.explorer import graphiql
from graph_api.settings import Settings
from tests.explorer.demo_runs import LEADER
from tests.support.http_server import http_server
from tests.support.serving import serving
from tests.support.waiting import eventually


@pytest.fixture(scope="module", autouse=True)
def pinned():
    graphiql.ensure_graphiql(Settings())
    return graphiql.jar_of(Settings()).read_bytes()


async def test_a_page_opens_its_query_in_a_console_with_completion_and_docs(tab):
    page = tab.page
    await page.set_viewport_size({"width": 1280, "height": 900})
    await tab.open(f"/history/{LEADER}")
    await tab.follow("footer a:text-is('Open in the console')", operations=None)
    await page.click(".graphiql-execute-button")
    await expect(page.locator(".result-window")).to_contain_text(LEADER[:20])

    await page.click("[aria-label='Show Documentation Explorer']")
    await page.click(".graphiql-doc-explorer a:text-is('Query')")
    await expect(page.locator(".graphiql-doc-explorer")).to_contain_text("One comparison group.")

    await page.focus(".graphiql-query-editor textarea")
    await page.keyboard.press("Control+A")
    await page.keyboard.insert_text("{ runC")
    await page.keyboard.press("Control+Space")
    await expect(page.locator(".CodeMirror-hints")).to_contain_text("runCounts")
    assert all(url.startswith((f"{tab.url}/", "data:")) for url in tab.requests)


def test_the_server_answers_while_the_repository_is_silent_and_gains_its_console_later(demo, pinned, tmp_path):
    asked, may_answer = Event(), Event()

    def slowly(*_):
        asked.set()
        may_answer.wait(120)
        return 200, pinned

    styles = f"{graphiql.ADDRESS}/graphiql.min.css"
    with http_server(slowly) as url, serving(demo.store.settings, download_dir=tmp_path, maven_url=url) as site:
        assert asked.wait(120) and site.http.get(styles).status_code == 404
        may_answer.set()
        eventually(lambda: site.http.get(styles).is_success)
