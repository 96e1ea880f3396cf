"""A browser tab that holds every page to one GraphQL request, and to its own server."""

from contextlib import asynccontextmanager
from urllib.parse import urlsplit

PATIENCE_MS = 40_000


class Tab:
    def __init__(self, page, server):
        self.page, self.server, self.url = page, server, server.url
        self.errors, self.requests = [], []
        page.on("console", lambda message: message.type in ("error", "warning") and self.errors.append(message.text))
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("request", lambda request: self.requests.append(request.url))

    async def close(self):
        if self.page.url.startswith(self.url):
            await self.page.evaluate("localStorage.clear()")
        await self.page.close()

    @asynccontextmanager
    async def loading(self, operations=1):
        self.requests.clear()
        async with self.page.expect_event("load"):
            yield
        await self.page.wait_for_selector("main:not([aria-busy])")
        assert operations in (None, [urlsplit(url).path for url in self.requests].count("/graphql"))
        assert all(url.startswith(f"{self.url}/") for url in self.requests)

    async def open(self, path, operations=1):
        async with self.loading(operations):
            await self.page.goto(self.url + path)

    async def open_with_lie(self, path, alter):
        """`alter` changes the data of the server's answer."""

        async def altered(route, _):
            answer = self.server.post(**route.request.post_data_json).json()
            alter(answer["data"])
            await route.fulfill(json=answer)

        await self.page.route("**/graphql", altered, times=1)
        await self.open(path, None)

    async def follow(self, selector, operations=1):
        async with self.loading(operations):
            await self.page.locator(selector).first.click()

    async def submit(self, selector, text, operations=1):
        async with self.loading(operations):
            await self.page.fill(selector, text)
            await self.page.press(selector, "Enter")

    async def use_token(self, token):
        await self.page.click(".tools button:has-text('Token')")
        await self.submit(".tools input[type=password]", token)

    async def download(self, label):
        async with self.page.expect_download() as started:
            await self.page.click(f".download:text-is('{label}')")
        return (await (await started.value).path()).read_bytes()

    async def text(self, selector="main"):
        return " ".join(await self.texts(selector))

    async def texts(self, selector):
        """Charts have no inner text."""
        texts = await self.page.locator(selector).evaluate_all("all => all.map(it => it.innerText ?? it.textContent)")
        return [" ".join(text.split()) for text in texts]
