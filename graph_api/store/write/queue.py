"""The writes of one process. Those that wait for their turn go in one transaction, and share its round trips."""

import asyncio
import time
from collections import deque
from collections.abc import Sequence
from itertools import islice
from typing import Any, NamedTuple

from graph_api.errors import ExpectedError
from graph_api.store.db.database import Database
from graph_api.store.write.change import Entry
from graph_api.store.write.writer import Receipt, write

MOST_WAITING = 512
_MOST_FACTS_TOGETHER = 500


class _Waiting(NamedTuple):
    entries: Sequence[Entry[Any]]
    receipt: asyncio.Future[Receipt]

    def fail(self, error: Exception) -> None:
        if not self.receipt.done():
            self.receipt.set_exception(error)


class WriteQueue:
    def __init__(self, database: Database, patience_seconds: float) -> None:
        self._database = database
        self._patience_seconds = patience_seconds
        self._waiting: deque[_Waiting] = deque()
        self._working: asyncio.Task[None] | None = None
        self._turn: list[_Waiting] = []
        self._turn_began = 0.0

    async def write(self, entries: Sequence[Entry[Any]]) -> Receipt:
        """As `writer.write`, though the receipt's size may include other callers' facts."""
        if self._working is None:
            self._working, self._turn_began = asyncio.create_task(self._work()), time.monotonic()
        elif len(self._waiting) >= MOST_WAITING or time.monotonic() - self._turn_began > self._patience_seconds:
            raise ExpectedError("OVERLOADED", "Other writes are still waiting their turn. Send this again later.")
        self._waiting.append(waiting := _Waiting(entries, asyncio.get_running_loop().create_future()))
        return await waiting.receipt

    async def close(self) -> None:
        """Callers who still wait get an error, though the write in progress may have committed."""
        if working := self._working:
            working.cancel()
            await asyncio.wait([working])
        for waiting in (*self._turn, *self._waiting):
            waiting.fail(ExpectedError("DATABASE_UNAVAILABLE", "The store is closing. It is safe to send this again."))
        self._waiting.clear()
        self._working = None

    async def _work(self) -> None:
        while self._waiting:
            turn = self._turn = [self._waiting.popleft()]
            room = _MOST_FACTS_TOGETHER - len(turn[0].entries)
            while self._waiting and (room := room - len(self._waiting[0].entries)) >= 0:
                turn.append(self._waiting.popleft())
            # Neighbours of one kind are applied together, and callers who wait side by side expect no order.
            turn.sort(key=lambda waiting: [entry.fact.KIND for entry in waiting.entries[:1]])
            await self._take(turn)
        self._working, self._turn = None, []

    async def _take(self, turn: Sequence[_Waiting]) -> None:
        self._turn_began = time.monotonic()
        try:
            receipt = await write(self._database, [entry for each in turn for entry in each.entries])
        except Exception as error:
            for waiting in turn:
                if len(turn) > 1 and not isinstance(error, ExpectedError):
                    await self._take([waiting])  # one caller's facts must not fail another's
                else:
                    waiting.fail(error)
        else:
            results = iter(receipt.results)
            for waiting in turn:
                own = list(islice(results, len(waiting.entries)))
                if not waiting.receipt.done():
                    waiting.receipt.set_result(receipt._replace(results=own))
