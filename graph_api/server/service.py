"""What every transport shares in one worker: who may ask, how much at once, and the engine that answers."""

import asyncio
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing, contextmanager
from functools import partial
from typing import Any, NamedTuple

from graphql import OperationType

from graph_api.errors import ExpectedError
from graph_api.policy.roles import Caller
from graph_api.schema.engine import Answer, Engine, Request
from graph_api.schema.feed import Event, Feed
from graph_api.server.parameters import Queries
from graph_api.server.write_limit import WriteLimit
from graph_api.services.tokens import caller_of
from graph_api.store.store import Store

MOST_ANONYMOUS_BYTES = 2**20  # only `publish` needs more
_LARGE_READS = 2  # at a time, of those whose memory no answer limit bounds


class Client(NamedTuple):
    token: str | None = None
    caller: Caller | None = None


ANONYMOUS = Client()


class Service:
    def __init__(self, store: Store, write_limit: WriteLimit) -> None:
        self.store = store
        self.settings = store.settings
        self.engine = Engine(store)
        self.feed = Feed(self.engine)
        self.write_limit = write_limit
        self.stopping = asyncio.Event()
        self.large_reads = asyncio.Semaphore(_LARGE_READS)
        self.in_flight = 0
        self.shed = 0
        self._queries = Queries()

    async def client(self, authorization: bytes | None) -> Client:
        if not authorization:
            if self.settings.private_reads:
                raise ExpectedError("UNAUTHENTICATED", "This server is private. Send `Authorization: Bearer TOKEN`.")
            return ANONYMOUS
        scheme, _, token = authorization.decode("latin-1").partition(" ")
        if scheme.lower() != "bearer":
            raise ExpectedError("UNAUTHENTICATED", "Expected `Authorization: Bearer TOKEN`.")
        token = token.strip()
        with self.working():
            async with asyncio.timeout(self.settings.deadline_seconds):
                return await self._client_with(token)

    async def _client_with(self, token: str | None) -> Client:
        return ANONYMOUS if token is None else Client(token, await caller_of(self.store, token))

    def most_bytes(self, client: Client) -> int:
        return self.settings.max_body_mb * 2**20 if client.caller else MOST_ANONYMOUS_BYTES

    def too_large(self) -> ExpectedError:
        message = f"Expected a request of at most 1 MiB, or {self.settings.max_body_mb} MiB with a token."
        return ExpectedError("BODY_TOO_LARGE", f"{message} Load large files with `graph-api import`.")

    def request(self, parameters: dict[str, Any], as_of: str | None, client: Client, read_only: bool) -> Request:
        return Request(
            self._queries.text_of(parameters),
            parameters.get("variables"),
            parameters.get("operationName") or None,
            as_of,
            client.caller,
            read_only,
            partial(self.write_limit.admit, client.token) if client.token else None,
        )

    async def answer(self, request: Request) -> Answer:
        self._enter()
        try:
            return await self.engine.answer(request)
        finally:
            self.in_flight -= 1

    async def events(self, request: Request, client: Client, last_seen: int | None = None) -> AsyncGenerator[Event]:
        """Any operation as a stream. Never raises: a refusal is the last event."""
        try:
            if (await self.engine.prepare_in_turn(request)).plan.kind is not OperationType.SUBSCRIPTION:
                # As over plain HTTP, a client that leaves does not cut a write short.
                yield Event(None, await asyncio.shield(self.answer(request)))
                return
            following = self.feed.follow(request, last_seen, partial(self._client_with, client.token))
            async with aclosing(following):
                async for event in following:
                    yield event
        except Exception as error:
            yield Event(None, await self.engine.refusal(error))

    async def refusal(self, error: Exception) -> Answer:
        """For a request whose token may not have been checked: a private server tells it nothing of the log."""
        return await self.engine.refusal(error, with_position=not self.settings.private_reads)

    @contextmanager
    def working(self) -> Iterator[None]:
        self._enter()
        try:
            yield
        finally:
            self.in_flight -= 1

    def _enter(self) -> None:
        if self.in_flight >= self.settings.max_in_flight:
            self.shed += 1
            raise ExpectedError("OVERLOADED", "The server is at capacity. Send this again in a second.")
        self.in_flight += 1
