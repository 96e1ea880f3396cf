"""Operations over a WebSocket, by the `graphql-transport-ws` protocol."""

import asyncio
from contextlib import aclosing, suppress
from typing import Any

import orjson
from starlette.websockets import WebSocket, WebSocketDisconnect

from graph_api.errors import ExpectedError
from graph_api.schema.engine import Answer
from graph_api.server.parameters import json_object, url_parameters
from graph_api.server.service import ANONYMOUS, Service

PROTOCOL = "graphql-transport-ws"
MOST_OPERATIONS = 100

_INIT_SECONDS = 10
_GONE = (WebSocketDisconnect, RuntimeError)  # Starlette and uvicorn raise the latter for a send after a close


class _CloseError(Exception):
    def __init__(self, code: int, reason: str) -> None:
        self.code = code
        self.reason = reason


class GraphQLSocket:
    def __init__(self, service: Service, socket: WebSocket) -> None:
        self._service = service
        self._socket = socket
        self._authorization = dict(socket.headers.raw).get(b"authorization")
        self._most_bytes = service.most_bytes(ANONYMOUS)
        self._acknowledged = False
        self._operations: dict[str, asyncio.Task[None]] = {}

    async def serve(self) -> None:
        with suppress(*_GONE):
            try:
                await self._converse()
            except _CloseError as close:
                await self._socket.close(close.code, close.reason)
            finally:
                for operation in self._operations.values():
                    operation.cancel()

    async def _converse(self) -> None:
        offered = PROTOCOL in self._socket.scope["subprotocols"]
        await self._socket.accept(PROTOCOL if offered else None)
        if not offered:
            raise _CloseError(4406, f"Expected the subprotocol {PROTOCOL}")
        try:
            async with asyncio.timeout(_INIT_SECONDS):
                while not self._acknowledged:
                    await self._handle(await self._receive())
        except TimeoutError:
            raise _CloseError(4408, "Connection initialisation timeout") from None
        while True:
            await self._handle(await self._receive())

    async def _receive(self) -> dict[str, Any]:
        frame = await self._socket.receive()
        if frame["type"] == "websocket.disconnect":
            raise WebSocketDisconnect
        data = frame.get("bytes") or (frame.get("text") or "").encode()
        if len(data) > self._most_bytes:
            raise _CloseError(1009, f"Expected a message of at most {self._most_bytes:,} bytes")
        try:
            return json_object(data, "a message")
        except ExpectedError:
            raise _CloseError(4400, "Expected a JSON object") from None

    async def _handle(self, message: dict[str, Any]) -> None:
        match message:
            case {"type": "connection_init"}:
                await self._initialise(message.get("payload"))
            case {"type": "ping"}:
                await self._socket.send_text('{"type":"pong"}')
            case {"type": "pong"}:
                pass
            case {"type": "subscribe", "id": str(name), "payload": dict(parameters)} if 0 < len(name) <= 200:
                await self._subscribe(name, parameters)
            case {"type": "complete", "id": str(name)}:
                if operation := self._operations.pop(name, None):
                    operation.cancel()
            case _:
                raise _CloseError(4400, f"Expected a message of {PROTOCOL}")

    async def _initialise(self, payload: Any) -> None:
        if self._acknowledged:
            raise _CloseError(4429, "Too many initialisation requests")
        match payload:  # a browser cannot set a socket's headers
            case {"authorization": str(given)} | {"Authorization": str(given)}:
                self._authorization = given.encode()
        try:
            self._most_bytes = self._service.most_bytes(await self._service.client(self._authorization))
        except ExpectedError as error:
            raise _CloseError(4403 if error.code == "UNAUTHENTICATED" else 1013, error.code) from None
        self._acknowledged = True
        await self._socket.send_text('{"type":"connection_ack"}')

    async def _subscribe(self, name: str, parameters: dict[str, Any]) -> None:
        if not self._acknowledged:
            raise _CloseError(4401, "Unauthorized")
        if name in self._operations:
            raise _CloseError(4409, "Subscriber for this id already exists")
        if len(self._operations) < MOST_OPERATIONS:
            self._operations[name] = asyncio.create_task(self._run(name, parameters))
        else:
            error = ExpectedError("LIMIT_EXCEEDED", f"A socket runs at most {MOST_OPERATIONS} operations at once.")
            await self._finish(name, await self._service.refusal(error))

    async def _run(self, name: str, parameters: dict[str, Any]) -> None:
        with suppress(*_GONE):
            refusal = await self._stream(name, parameters)
            await self._finish(name, refusal)
        self._operations.pop(name, None)

    async def _stream(self, name: str, parameters: dict[str, Any]) -> Answer | None:
        """Returns the refusal that ended it, if one did."""
        try:
            client = await self._service.client(self._authorization)  # again, since tokens can be revoked
            as_of = url_parameters(self._socket.scope["query_string"]).get("asOf")
            request = self._service.request(parameters, as_of, client, read_only=False)
        except Exception as error:
            return await self._service.refusal(error)
        async with aclosing(self._service.events(request, client)) as events:
            async for _, answer in events:
                if answer and answer.refusal:
                    return answer
                if answer:
                    await self._send({"id": name, "type": "next", "payload": orjson.Fragment(answer.body)})
        return None

    async def _finish(self, name: str, refusal: Answer | None) -> None:
        if refusal:
            await self._send({"id": name, "type": "error", "payload": orjson.loads(refusal.body)["errors"]})
        else:
            await self._send({"id": name, "type": "complete"})

    async def _send(self, message: dict[str, Any]) -> None:
        await self._socket.send_text(orjson.dumps(message).decode())
