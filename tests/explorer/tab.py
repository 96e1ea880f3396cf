"""A browser tab that holds every page to one GraphQL request, and to its own server."""

from contextlib import asynccontextmanager
from urllib.parse import urlsplit

PATIENCE_MS = 90_000


class Tab:
    def __init__(self, page, url):
        self.page, self.url = page, url
        self.errors, self.requests = [], []
        page.on("console", lambda message: message.type in ("error", "warning") and self.errors.append(message.text))
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("request", lambda request: self.requests.append(request.url))

    @asynccontextmanager
    async def loading(self, operations=1):
        self.requests.clear()
        async with self.page.expect_event("load"):
            yield
        await self.page.wait_for_selector("main:not([aria-busy])")
        assert [urlsplit(url).path for url in self.requests].count("/graphql") == operations
        assert all(url.startswith(f"{self.url}/") for url in self.requests)

    async def open(self, path, operations=1):
        async with self.loading(operations):
            await self.page.goto(self.url + path)

    async def follow(self, selector):
        async with self.loading():
            await self.page.locator(selector).first.click()

    async def submit(self, selector, text):
        async with self.loading():
            await self.page.fill(selector, text)
            await self.page.keyboard.press("Enter")

    async def text(self, selector="main"):
        return " ".join(await self.texts(selector))

    async def texts(self, selector):
        return [" ".join(text.split()) for text in await self.page.locator(selector).all_inner_texts()]
