"""The head for cached answers, which need nothing else from Neo4j: any number of them share one read."""

import asyncio

from graph_api.store.reading.reader import Head, Reader


class SharedHead:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._waiters: list[asyncio.Future[Head]] = []
        self._reading: asyncio.Task[None] | None = None

    def read(self) -> asyncio.Future[Head]:
        """By a read that starts after this call, so it holds every write that has returned."""
        self._waiters.append(waiter := asyncio.get_running_loop().create_future())
        if self._reading is None:
            self._reading = asyncio.create_task(self._serve_waiters())
        return waiter

    async def _serve_waiters(self) -> None:
        while self._waiters:
            waiters, self._waiters = self._waiters, []
            try:
                async with asyncio.timeout(self._reader.timeout):
                    head = await self._reader.head()
            except Exception as error:
                # Those who came meanwhile fail too, or they would wait out a second deadline.
                waiters, self._waiters = waiters + self._waiters, []
                for waiter in waiters:
                    if not waiter.done():
                        waiter.set_exception(error)
            else:
                for waiter in waiters:
                    if not waiter.done():
                        waiter.set_result(head)
        self._reading = None
