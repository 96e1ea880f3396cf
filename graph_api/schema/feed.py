"""Runs `changes`. A subscriber holds only its place in the log, and reads on when it has sent what it has."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncGenerator, Awaitable, Callable, Sequence
from copy import copy
from dataclasses import replace
from typing import NamedTuple

from cachetools import LRUCache
from graphql import GraphQLField, GraphQLList, get_nullable_type

from graph_api.errors import AnswerTooLargeError, ExpectedError
from graph_api.ledger.tiles import TILE
from graph_api.schema.engine import Answer, Engine, Prepared, Request, answer_of
from graph_api.schema.execution.executor import Failure, execute
from graph_api.schema.execution.plan import Plan, Resolver, Selection
from graph_api.schema.positions import position_of
from graph_api.store.model import graph
from graph_api.store.read.changes import Change, ChangeFilter, changes_between, wanted_changes
from graph_api.store.read.refs import by_ref, only_match
from graph_api.store.read.shapes import Shape
from graph_api.store.read.view import View

_POLL_SECONDS = 0.1
_RETRY_SECONDS = 1
_PASSING = ("DATABASE_UNAVAILABLE", "OVERLOADED")  # the read is tried again
_READERS = 4  # subscribers that read at once, which leaves the connection pool to queries


class Event(NamedTuple):
    log_index: int | None  # where to resume; None outside a subscription
    answer: Answer | None  # None only says how far a subscription has come


class Feed:
    def __init__(self, engine: Engine) -> None:
        self.subscribers = 0
        self._engine = engine
        self._store = engine.store
        self._deadline = engine.settings.deadline_seconds
        self._size = 0
        self._grown = asyncio.Event()
        self._readers = asyncio.Semaphore(_READERS)
        self._recent: LRUCache[tuple[int, int, int], list[Change]] = LRUCache(16)

    async def poll(self) -> None:
        """One for each process. It finds the writes of every process, since they all raise the same head."""
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            if self.subscribers:
                try:
                    size = (await asyncio.wait_for(self._store.reader.head(), self._deadline)).size
                except Exception:  # the store has logged why
                    await asyncio.sleep(_RETRY_SECONDS)
                    continue
                if size != self._size:
                    self._size = size
                    self._grown.set()
                    self._grown.clear()

    async def follow(
        self, request: Request, last_seen: int | None, authorize: Callable[[], Awaitable[object]]
    ) -> AsyncGenerator[Event]:
        """`last_seen` overrides `after`. `authorize` is called before each read, and raises to end the subscription."""
        if self.subscribers >= self._store.settings.max_subscriptions:
            raise ExpectedError("OVERLOADED", "The server has all the subscriptions that it takes. Try again later.")
        self.subscribers += 1
        try:
            async with asyncio.timeout(self._deadline):
                start, wanted = await self._begin(request, last_seen)
            yield Event(start - 1, None)
            while True:
                while self._size <= start:
                    await self._grown.wait()
                try:
                    async with self._readers, asyncio.timeout(self._deadline):
                        await authorize()
                        events, start = await self._read(request, start, wanted)
                except ExpectedError as error:
                    if error.code not in _PASSING:
                        raise
                    await asyncio.sleep(_RETRY_SECONDS)
                    continue
                for event in events:
                    yield event
        finally:
            self.subscribers -= 1

    async def _begin(self, request: Request, last_seen: int | None) -> tuple[int, ChangeFilter]:
        plan, context, _ = self._engine.prepare(request)
        if await position_of(request.as_of, plan, context) is not None:
            raise ExpectedError("POSITION_INVALID", "A subscription starts at `after`. Leave out `asOf` and cursors.")
        given, view = context.arguments(plan.root.steps[0]), await self._store.view()
        after = given.get("after") if last_seen is None else last_seen
        if after is not None and not -1 <= after < view.size:
            message = f"Expected `after` to be a log index from -1 to {view.size - 1}, found {after}."
            raise ExpectedError("POSITION_INVALID", f"{message} From an answer, pass its `logSize` minus 1.", ["after"])
        group = await _key_of(view, graph.GROUP, given.get("group"), "group")
        workload = await _key_of(view, graph.WORKLOAD, given.get("workload"), "workload")
        return view.size if after is None else after + 1, ChangeFilter(group, workload, given["newRecordsOnly"])

    async def _read(self, request: Request, start: int, wanted: ChangeFilter) -> tuple[list[Event], int]:
        """As many events as together cost a tenth of what one query may, and where to go on."""
        view = await self._store.view()
        assert view.head is not None
        end = max(min(view.size, (start // TILE + 1) * TILE), start)
        key = view.head.epoch, start, end
        changes = self._recent.get(key)
        if changes is None:
            changes = self._recent[key] = await changes_between(self._store.database, start, end)
        chosen = await wanted_changes(view, changes, wanted)
        prepared = self._engine.prepare(request)
        affordable = self._store.settings.max_cost // 10 // prepared.cost + 1
        while True:
            if len(chosen) > affordable:
                chosen, end = chosen[:affordable], chosen[affordable].log_index
            prepared.context.read_from(view)
            try:
                return await _events(prepared, chosen), end
            except AnswerTooLargeError:
                if len(chosen) <= 1:
                    raise
                prepared, affordable = self._engine.prepare(request), len(chosen) // 2


async def _key_of(view: View, kind: graph.Kind, ref: str | None, name: str) -> str | None:
    if ref is None:
        return None
    match = only_match(await view.listed(_KEYED[kind], by_ref(kind, ref, [name])), ref, [name])
    if match is None:
        raise ExpectedError("NOT_FOUND", f"No {name} matches {ref[:100]!r}.", [name])
    return str(match[kind.key])


_KEYED = {kind: Shape(kind, {kind.key}) for kind in (graph.GROUP, graph.WORKLOAD)}


async def _events(prepared: Prepared, changes: Sequence[Change]) -> list[Event]:
    """Resolves the changes as one list, so that round trips do not grow with their number, and then parts them."""
    plan, context, _ = prepared
    data, failures = await execute(_as_list(plan), changes, context)
    assert data is not None
    [(key, results)] = data.items()
    failed: dict[str | int, list[Failure]] = defaultdict(list)
    for error, step, path in failures:
        if isinstance(error, ExpectedError) and error.code in _PASSING:
            raise error  # to be read again, not sent with holes
        failed[path[1]].append(Failure(error, step, (key, *path[2:])))
    return [
        Event(change.log_index, answer_of(prepared, None if result is None else {key: result}, failed[number]))
        for number, (change, result) in enumerate(zip(changes, results, strict=True))
    ]


def _as_list(plan: Plan) -> Plan:
    [step] = plan.root.steps
    definition = GraphQLField(GraphQLList(get_nullable_type(step.definition.type)))
    listed = copy(plan)
    listed.root = Selection([replace(step, definition=definition, resolver=Resolver(lambda roots, *_: list(roots)))])
    return listed
