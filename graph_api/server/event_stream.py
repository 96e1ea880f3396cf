"""Operations as server-sent events: the "distinct connections" mode of the GraphQL over SSE protocol."""

import asyncio
import re
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress

from starlette.types import Receive, Send

from graph_api.errors import ExpectedError
from graph_api.schema.engine import Request
from graph_api.schema.feed import Event
from graph_api.server.negotiation import EVENT_STREAM
from graph_api.server.responses import NO_SNIFF, NO_STORE, STATUSES, Headers, send_refusal
from graph_api.server.service import Client, Service

_HEARTBEAT_SECONDS = 15  # proxies close a silent stream
_HEADERS = ((b"content-type", EVENT_STREAM), NO_STORE, NO_SNIFF, (b"x-accel-buffering", b"no"))


async def stream_events(
    service: Service, request: Request, client: Client, headers: Headers, receive: Receive, send: Send
) -> None:
    async with aclosing(service.events(request, client, _last_event_id(headers))) as events:
        first = await anext(events)
        if first.answer and STATUSES.get(first.answer.refusal or "", 200) != 200:
            await send_refusal(send, service, first.answer, allow=b"POST")
            return
        await send({"type": "http.response.start", "status": 200, "headers": _HEADERS})
        ends = (_forward(first, events, send), _heartbeat(send), _disconnection(receive), service.stopping.wait())
        tasks = [asyncio.ensure_future(end) for end in ends]
        try:
            await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
    with suppress(TimeoutError):  # a client that has stopped reading
        await asyncio.wait_for(send({"type": "http.response.body"}), 1)


def _last_event_id(headers: Headers) -> int | None:
    given = headers.get(b"last-event-id")
    if given and not re.fullmatch(rb"-1|\d{1,15}", given):
        raise ExpectedError("BAD_REQUEST", "Expected `Last-Event-ID` to be a log index.")
    return int(given) if given else None


async def _forward(first: Event, events: AsyncGenerator[Event], send: Send) -> None:
    await _write(send, _frame(first))
    async for event in events:
        await _write(send, _frame(event))
    await _write(send, b"event: complete\ndata:\n\n")


def _frame(event: Event) -> bytes:
    position = b"" if event.log_index is None else b"id: %d\n" % event.log_index
    return position + (b"event: next\ndata: %b\n\n" % event.answer.body if event.answer else b"\n")


async def _heartbeat(send: Send) -> None:
    while True:
        await asyncio.sleep(_HEARTBEAT_SECONDS)
        await _write(send, b":\n\n")


async def _disconnection(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass


async def _write(send: Send, data: bytes) -> None:
    await send({"type": "http.response.body", "body": data, "more_body": True})
