"""Neo4j plans a statement when it first meets it, at the cost of a thousand runs. So new statements take turns."""

import asyncio
from collections.abc import Awaitable, Callable

from cachetools import LRUCache

from graph_api.store.db.database import Rows
from graph_api.turns import Turns

_REMEMBERED = 1000  # as many plans as Neo4j keeps by default


class Planning:
    def __init__(self, patience_seconds: float) -> None:
        self._turns = Turns(patience_seconds)
        self._planned: LRUCache[int, bool] = LRUCache(_REMEMBERED)  # by hash, since a statement can be 100 kB
        self._first_runs: dict[str, asyncio.Event] = {}

    async def run(self, text: str, send: Callable[[], Awaitable[Rows]]) -> Rows:
        if not self._planned.get(hash(text)):
            async with self._turns.patiently():
                while first_run := self._first_runs.get(text):
                    await first_run.wait()
            if not self._planned.get(hash(text)):
                return await self._run_first(text, send)
        return await send()

    async def _run_first(self, text: str, send: Callable[[], Awaitable[Rows]]) -> Rows:
        self._first_runs[text] = asyncio.Event()
        try:
            await self._turns.take()
            try:
                rows = await send()
            finally:
                self._turns.release()
            self._planned[hash(text)] = True
            return rows
        finally:
            self._first_runs.pop(text).set()
