"""Ends the wait for a Neo4j that has gone silent, and lets a slow statement take as long as it needs."""

import asyncio
from collections.abc import Awaitable, Callable

_LOOK_SECONDS = 2


class Watchdog:
    def __init__(self, responds: Callable[[], Awaitable[bool]]) -> None:
        self._responds = responds
        self._waits: set[asyncio.Timeout] = set()
        self._watching: asyncio.Task[None] | None = None

    async def guard[Result](self, work: Awaitable[Result]) -> Result:
        """Raises `TimeoutError` if the server stops responding meanwhile."""
        if self._watching is None:
            self._watching = asyncio.create_task(self._watch())
        async with asyncio.timeout(None) as wait:
            self._waits.add(wait)
            try:
                return await work
            finally:
                self._waits.discard(wait)

    async def close(self) -> None:
        if watching := self._watching:
            watching.cancel()
            await asyncio.wait([watching])

    async def _watch(self) -> None:
        while earlier := set(self._waits):
            await asyncio.sleep(_LOOK_SECONDS)
            if earlier & self._waits and not await self._responds():
                for wait in earlier & self._waits:
                    self._waits.remove(wait)
                    wait.reschedule(0)
        self._watching = None
