"""Sends reads to Neo4j. Requests that wait for the same statement go in one round trip."""

import asyncio
from collections.abc import Mapping
from typing import Any

from cachetools import LRUCache

from graph_api.store.db.database import Database, Member, Rows
from graph_api.store.db.head import Head, head_of
from graph_api.store.db.statements import statement
from graph_api.store.model.graph import KINDS
from graph_api.store.model.summary import Summary
from graph_api.store.read.planning import Planning

_Key = tuple[str, tuple[tuple[str, int], ...]]  # a statement and its limits

_MOST_TOGETHER = 8
# Two at once, so that Neo4j works on one while Python answers the other.
_IN_FLIGHT = 2
# How long a request waits for company behind those in flight. A slow statement holds nobody up for longer.
_PATIENCE_SECONDS = 0.004

_REWORDED = "\nUNION ALL\n".join(
    statement("reads/reworded", label=kind.label) for kind in KINDS.values() if kind.worded
)


class _Queue:
    def __init__(self) -> None:
        self.requests: list[dict[str, Any]] = []
        self.waiters: list[asyncio.Future[tuple[Head, list[Any]]]] = []
        self.in_flight = 0
        self.departure: asyncio.Handle | None = None


class Reader:
    def __init__(self, database: Database, timeout: float, cache_bytes: int) -> None:
        self.database = database
        self.timeout = timeout
        self.latest = Head(-1, -1)  # the last one seen; it may be stale, so it only ever decides what to try
        # Rankings that later writes have replaced, by group, log size and epoch, so that paging makes each only once.
        self.past_rankings: LRUCache[tuple[str, int, int], Summary] = LRUCache(cache_bytes, lambda each: each.weight)
        self.reworded = frozenset[str]()  # the labels of which some node has a `Wording`, as of every answer so far
        self._wordings_seen = (0, 0)  # an epoch, and their number
        self._planning = Planning(timeout / 2)
        self._queues: dict[_Key, _Queue] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._head_waiters: list[asyncio.Future[Head]] = []
        self._reading_head: asyncio.Task[None] | None = None

    async def rows(self, text: str, parameters: Mapping[str, Any]) -> Rows:
        """Sees every write that has returned."""
        return await self.database.rows(text, parameters, self.timeout)

    async def rows_below_head(self, text: str, parameters: Mapping[str, Any]) -> Rows:
        """Sees everything below any head that this reader has given, so a cluster's readers can answer it."""
        return await self._planning.run(text, lambda: self.database.rows(text, parameters, self.timeout, Member.READER))

    def head(self) -> asyncio.Future[Head]:
        """By a read that starts after this call, so it holds every write that has returned. Callers share it."""
        self._head_waiters.append(waiter := asyncio.get_running_loop().create_future())
        if self._reading_head is None:
            self._reading_head = asyncio.create_task(self._read_heads())
        return waiter

    def ask(
        self, text: str, limits: tuple[tuple[str, int], ...], request: dict[str, Any]
    ) -> asyncio.Future[tuple[Head, list[Any]]]:
        """The head, and this request's row, from a statement in the frame of `reads/operation`."""
        key, loop = (text, limits), asyncio.get_running_loop()
        queue = self._queues.get(key) or self._queues.setdefault(key, _Queue())
        request["number"] = len(queue.requests)
        queue.requests.append(request)
        queue.waiters.append(waiter := loop.create_future())
        if len(queue.requests) >= _MOST_TOGETHER:
            self._depart(key, queue)
        elif queue.departure is None:
            if queue.in_flight >= _IN_FLIGHT:
                queue.departure = loop.call_later(_PATIENCE_SECONDS, self._depart, key, queue)
            else:
                queue.departure = loop.call_soon(self._depart, key, queue)
        return waiter

    async def _read_heads(self) -> None:
        while self._head_waiters:
            waiters, self._head_waiters = self._head_waiters, []
            try:
                async with asyncio.timeout(self.timeout):
                    [row] = await self.database.rows(statement("reads/head"), {}, self.timeout, Member.PACE_SETTER)
                head = head_of(*row)
            except Exception as error:
                # Those who came meanwhile fail too, or they would wait out a second deadline.
                _fail(waiters + self._head_waiters, error)
                self._head_waiters = []
            else:
                self.latest = head
                for waiter in waiters:
                    if not waiter.done():
                        waiter.set_result(head)
        self._reading_head = None

    def _depart(self, key: _Key, queue: _Queue) -> None:
        if queue.departure:
            queue.departure.cancel()
        queue.in_flight += 1
        task = asyncio.create_task(self._send(key, queue, queue.requests, queue.waiters))
        queue.requests, queue.waiters, queue.departure = [], [], None
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _send(
        self,
        key: _Key,
        queue: _Queue,
        requests: list[dict[str, Any]],
        waiters: list[asyncio.Future[tuple[Head, list[Any]]]],
    ) -> None:
        text, limits = key
        try:
            head = await self._pin(requests) if self.database.routed else None
            parameters = {"requests": requests, **dict(limits)}
            [[size, epoch, answers, wordings]] = await self.rows_below_head(text, parameters)
            found = head_of(size, epoch)
            if wordings and (epoch, wordings) != self._wordings_seen:
                labels = [label for [label] in await self.rows_below_head(_REWORDED, {})]
                self.reworded, self._wordings_seen = self.reworded.union(labels), (epoch, wordings)
        except Exception as error:
            _fail(waiters, error)
        else:
            self.latest = head = head or found
            rows = {row[0]: row for row in answers}
            for number, waiter in enumerate(waiters):
                if not waiter.done():
                    waiter.set_result((head, rows.get(number, [])))
        finally:
            queue.in_flight -= 1
            if queue.requests:
                self._depart(key, queue)
            elif not queue.in_flight:
                del self._queues[key]

    async def _pin(self, requests: list[dict[str, Any]]) -> Head:
        """To the writer's head. A reader's own head may be past what the next reader has."""
        head = await self.head()
        for request in requests:
            if request.get("at") is None:
                request["at"] = head.size
        return head


def _fail(waiters: list[asyncio.Future[Any]], error: Exception) -> None:
    for waiter in waiters:
        if not waiter.done():
            waiter.set_exception(error)
