"""`/import`: GET gives the limits, and POST takes an upload and answers with a line of JSON for each step."""

import asyncio
import pickle
import shutil
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path

import orjson
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import Receive, Scope, Send

from graph_api.errors import ExpectedError
from graph_api.importers.upload import MEDIA_TYPE, MOST_FILES
from graph_api.policy.roles import Role, require
from graph_api.schema.execution.errors import errors_of_request
from graph_api.server import import_process
from graph_api.server.logs import REQUEST_ID
from graph_api.server.responses import NO_SNIFF, NO_STORE
from graph_api.server.routing import client_of, service_of
from graph_api.store.db.address import BoltAddress
from graph_api.store.read.log import refuse_on_mirror

_MOST_HELD = 8  # uploads in one worker, arriving, waiting or being read
_MOST_READ = 2
_SILENCE_SECONDS = 60  # of a sender
_PULSE_SECONDS = 2  # between empty lines, which keep proxies and the client waiting
_MOST_LINE_BYTES = 2**28
_HEADERS = ((b"content-type", b"application/jsonl"), (b"x-accel-buffering", b"no"), NO_STORE, NO_SNIFF)
_KEPT = "What was written stays."


class Imports:
    def __init__(self, address: BoltAddress) -> None:
        self._address = address
        self._held = 0
        self._reading = asyncio.Semaphore(_MOST_READ)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        service, client = service_of(request), await client_of(request)
        await refuse_on_mirror(service.store.database)
        settings, caller = service.settings, require(client.caller, Role.PUBLISHER, "An import")
        most_bytes = settings.max_import_mb * 2**20
        if request.method != "POST":
            limits = {"mostBytes": most_bytes, "mostFiles": MOST_FILES, "mostSeconds": settings.max_import_seconds}
            return await JSONResponse(limits, headers={"cache-control": "no-store"})(scope, receive, send)
        _check_headers(request, most_bytes)
        switches = _switches(request)
        if self._held >= _MOST_HELD:
            raise ExpectedError("OVERLOADED", f"The server is busy with {_MOST_HELD} imports. Send this again later.")
        service.write_limit.admit(client.token or "", 1)
        deadline = time.monotonic() + settings.max_import_seconds
        folder = Path(tempfile.mkdtemp(prefix="graph-api-"))
        self._held += 1
        try:
            with suppress(ClientDisconnect):
                await _receive(request, folder / "body", most_bytes, deadline)
                job = import_process.Job(self._address, settings, caller, folder / "body", REQUEST_ID.get(), *switches)
                await send({"type": "http.response.start", "status": 200, "headers": list(_HEADERS)})
                await self._answer(request, job, deadline, send)
        finally:
            self._held -= 1
            await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)

    async def _answer(self, request: Request, job: import_process.Job, deadline: float, send: Send) -> None:
        async def write(line: bytes) -> None:
            await send({"type": "http.response.body", "body": line, "more_body": True})

        async def gone() -> None:
            await request.receive()

        reading, leaving = asyncio.create_task(self._read(job, write)), asyncio.create_task(gone())
        last = b""
        try:
            while True:
                ended, _ = await asyncio.wait([reading, leaving], timeout=_PULSE_SECONDS, return_when="FIRST_COMPLETED")
                if ended:
                    break
                if time.monotonic() > deadline:
                    raise _too_slow()
                if service_of(request).stopping.is_set():
                    raise ExpectedError("OVERLOADED", f"The server is stopping. {_KEPT} Send this again to finish.")
                await client_of(request)  # a revocation holds at once
                await write(b"\n")
            if reading.done():
                reading.result()
        except Exception as error:
            last = orjson.dumps({"errors": errors_of_request(error)}, option=orjson.OPT_APPEND_NEWLINE)
        finally:
            reading.cancel()
            leaving.cancel()
            await asyncio.wait([reading, leaving])
        await send({"type": "http.response.body", "body": last})

    async def _read(self, job: import_process.Job, write: Callable[[bytes], Awaitable[None]]) -> None:
        async with self._reading:
            command, pipe = (sys.executable, "-P", "-m", import_process.__name__), asyncio.subprocess.PIPE
            process = await asyncio.create_subprocess_exec(*command, stdin=pipe, stdout=pipe, limit=_MOST_LINE_BYTES)
            assert process.stdin and process.stdout
            try:
                process.stdin.write(pickle.dumps(job))
                async for line in process.stdout:
                    await write(line)
                    if not line.startswith(b'{"progress"'):
                        return
                raise RuntimeError(f"The import's process ended with status {await process.wait()}.")
            finally:
                with suppress(ProcessLookupError):
                    process.kill()
                await process.wait()


def _check_headers(request: Request, most_bytes: int) -> None:
    if request.headers.get("content-type") != MEDIA_TYPE or "content-encoding" in request.headers:
        raise ExpectedError("UNSUPPORTED_MEDIA_TYPE", f"Expected {MEDIA_TYPE}, as `graph-api import --url` sends it.")
    if int(request.headers.get("content-length", 0)) > most_bytes:
        raise _too_large(most_bytes)


def _switches(request: Request) -> tuple[bool, bool]:
    given = request.query_params
    if not (set(given) <= {"dryRun", "public"} and set(given.values()) <= {"true", "false"}):
        raise ExpectedError("BAD_REQUEST", "Expected no parameters but dryRun and public, each true or false.")
    return given.get("dryRun") == "true", given.get("public") == "true"


async def _receive(request: Request, path: Path, most_bytes: int, deadline: float) -> None:
    pieces = request.stream()
    with path.open("wb") as body:
        try:
            while piece := await asyncio.wait_for(anext(pieces), min(_SILENCE_SECONDS, deadline - time.monotonic())):
                if body.tell() + len(piece) > most_bytes:
                    raise _too_large(most_bytes)
                await asyncio.to_thread(body.write, piece)
        except TimeoutError:
            raise ExpectedError("DEADLINE_EXCEEDED", "The upload came too slowly. Nothing was written.") from None


def _too_large(most_bytes: int) -> ExpectedError:
    return ExpectedError("BODY_TOO_LARGE", f"Expected an upload of at most {most_bytes // 2**20:,} MiB.")


def _too_slow() -> ExpectedError:
    message = f"The import ran past GRAPH_API_MAX_IMPORT_SECONDS. {_KEPT} Send it again, or in parts."
    return ExpectedError("DEADLINE_EXCEEDED", message)
