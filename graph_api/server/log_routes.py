"""The log as files that a cache can keep: C2SP tlog-tiles under `/log/`, and the entries as JSON lines."""

import asyncio
import zlib

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from graph_api.errors import ExpectedError
from graph_api.ledger.tiles import Tile
from graph_api.server.negotiation import takes_gzip
from graph_api.server.routing import route
from graph_api.server.service import Service
from graph_api.services.cosigned import cosigned_checkpoint, watched_checkpoint
from graph_api.store.read.log import leaves_between, subtree_hashes

_BYTES = "application/octet-stream"
_LEVELS = {str(level): level for level in range(64)}
_NO_STORE = {"cache-control": "no-store"}


async def _head_checkpoint(service: Service, request: Request) -> Response:
    return PlainTextResponse(await cosigned_checkpoint(service.store), headers=_NO_STORE)


async def _checkpoint(service: Service, request: Request) -> Response:
    return PlainTextResponse(await watched_checkpoint(service.store), headers=_NO_STORE)


async def _hashes(service: Service, request: Request) -> Response:
    tile = await _tile(service, _LEVELS.get(request.path_params["level"]), request)
    hashes = await subtree_hashes(service.store.database, tile.subtrees)
    return Response(b"".join(hashes[each] for each in tile.subtrees), media_type=_BYTES, headers=_immutable(service))


async def _entries(service: Service, request: Request) -> Response:
    tile = await _tile(service, 0, request)
    async with service.large_reads:
        leaves = await leaves_between(service.store.database, tile.start, tile.end)
        return await _packed(service, request, b"\n".join([*leaves, b""]), "application/jsonl")


async def _entry_bundle(service: Service, request: Request) -> Response:
    tile = await _tile(service, 0, request)
    async with service.large_reads:
        leaves = await leaves_between(service.store.database, tile.start, tile.end)
        if max(map(len, leaves)) >= 2**16:
            message = f"An entry is too long for an entry bundle. Read /log/entries/{tile.path}."
            raise ExpectedError("PATH_NOT_FOUND", message)
        return await _packed(service, request, b"".join(len(leaf).to_bytes(2) + leaf for leaf in leaves), _BYTES)


async def _tile(service: Service, level: int | None, request: Request) -> Tile:
    tile = None if level is None else Tile.parse(level, request.path_params["tile"])
    if tile is None:
        raise ExpectedError("PATH_NOT_FOUND", "Expected a tile's path, such as /log/tile/0/x001/234.p/56.")
    if tile.end > (size := (await service.store.reader.head()).size):
        raise ExpectedError("PATH_NOT_FOUND", f"The log of size {size} has no such tile.")
    return tile


async def _packed(service: Service, request: Request, body: bytes, media_type: str) -> Response:
    headers = _immutable(service) | {"vary": "Accept-Encoding"}
    if takes_gzip(request.headers.get("accept-encoding", "").encode("latin-1")):
        body = await asyncio.to_thread(zlib.compress, body, 1, wbits=31)
        headers["content-encoding"] = "gzip"
    return Response(body, media_type=media_type, headers=headers)


def _immutable(service: Service) -> dict[str, str]:
    readers = "private" if service.settings.private_reads else "public"
    return {"cache-control": f"{readers}, max-age=31536000, immutable", "x-content-type-options": "nosniff"}


ROUTES: list[Route] = [
    route("/checkpoint", _head_checkpoint),
    route("/log/checkpoint", _checkpoint),
    route("/log/entries/{tile:path}", _entries),
    route("/log/tile/entries/{tile:path}", _entry_bundle),
    route("/log/tile/{level}/{tile:path}", _hashes),
]
