"""Sends files to a server, which reads them with its own importers."""

from collections.abc import AsyncIterator, Callable, Sequence
from pathlib import Path
from typing import Any

import orjson
from pydantic import TypeAdapter, ValidationError

from graph_api.client.api import data_of
from graph_api.client.bodies import pieces_of
from graph_api.client.server import MOST_ANSWER_BYTES, Server
from graph_api.errors import ExpectedError
from graph_api.importers.files import UpstreamFile
from graph_api.importers.options import ImportOptions
from graph_api.importers.report import Report
from graph_api.importers.upload import MEDIA_TYPE, Upload, pack
from graph_api.progress import Progress

_REPORT = TypeAdapter(Report)
_RESEND = "What was written stays. Run the same command again to finish."


async def send_files(
    server: Server,
    inputs: Sequence[Path | UpstreamFile],
    options: ImportOptions,
    *,
    dry_run: bool,
    public: bool,
    sending: Progress,
    progress: Callable[[Report], None],
) -> Report:
    most_bytes = await _most_bytes(server)  # no file leaves before the token is known to be good
    upload = pack(inputs, options, left_out := Report())
    if upload.size > most_bytes:
        message = f"The server takes {most_bytes:,} bytes at a time, and this is {upload.size:,}. Compress or split it."
        raise ExpectedError("BODY_TOO_LARGE", message)
    headers = {"content-type": MEDIA_TYPE, "content-length": str(upload.size), "accept-encoding": "identity"}
    request = {"content": _body(upload, sending), "headers": headers, "params": {"dryRun": dry_run, "public": public}}
    try:
        async with server.stream("POST", "/import", **request) as response:
            async for line in _lines(pieces_of(response, MOST_ANSWER_BYTES)):
                match _json(line):
                    case {"progress": report}:
                        progress(_report(report))
                    case {"report": report}:
                        (whole := _report(report)).add_left_out(left_out)
                        return whole
                    case {"errors": _} as refusal:
                        data_of(refusal | {"data": None})
        raise ExpectedError("SERVER_UNREACHABLE", f"{server.url} ended its answer without a report.")
    except ExpectedError as error:
        if error.code == "SERVER_UNREACHABLE" and not dry_run:
            raise ExpectedError(error.code, f"{error.message.rstrip('.')}. {_RESEND}") from None
        raise


async def _most_bytes(server: Server) -> int:
    match _json(await server.get("/import", 2**16)):
        case {"mostBytes": int(most_bytes)}:
            return most_bytes
    raise ExpectedError("SERVER_UNREACHABLE", f"Expected {server.url} to take imports, and it answers something else.")


async def _body(upload: Upload, sending: Progress) -> AsyncIterator[bytes]:
    sent, size = 0, upload.size
    for piece in upload.pieces():
        yield piece
        sending("kB sent", (sent := sent + len(piece)) // 1000, size // 1000)


async def _lines(pieces: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    """httpx would also break a line at U+2028, which JSON may hold."""
    rest = b""
    async for piece in pieces:
        *lines, rest = (rest + piece).split(b"\n")
        for line in lines:
            yield line


def _json(line: bytes) -> Any:
    try:
        return orjson.loads(line)
    except orjson.JSONDecodeError:
        return None


def _report(sent: object) -> Report:
    try:
        return _REPORT.validate_python(sent)
    except ValidationError:
        raise ExpectedError("SERVER_ERROR", "The server's report is not one that this release can read.") from None
