"""Work that would crowd out everything else, done one piece at a time."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from graph_api.errors import ExpectedError

MOST_WAITING = 128  # well under the requests that a worker takes at once, so that others still find room


class Turns:
    """First come, first served. Whoever would wait too long, or behind too many, is refused."""

    def __init__(self, patience_seconds: float) -> None:
        self._patience = patience_seconds
        self._lock = asyncio.Lock()
        self._waiting = 0

    async def take(self) -> None:
        """The caller must `release` it."""
        if self._waiting >= MOST_WAITING:
            raise _overloaded()
        self._waiting += 1
        try:
            async with self.patiently():
                await self._lock.acquire()
        finally:
            self._waiting -= 1

    def release(self) -> None:
        self._lock.release()

    @asynccontextmanager
    async def patiently(self) -> AsyncIterator[None]:
        """Refuses when what it holds outlasts the wait for a turn."""
        try:
            async with asyncio.timeout(self._patience):
                yield
        except TimeoutError:
            raise _overloaded() from None


def _overloaded() -> ExpectedError:
    return ExpectedError("OVERLOADED", "The server is busy planning new operations. Send this again in a second.")
