"""A snapshot's bytes. Anyone may have written them, so no browser must take them for a page."""

from collections.abc import AsyncIterator
from urllib.parse import quote

from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from graph_api.server.routing import client_of, route
from graph_api.server.service import Service
from graph_api.services.downloads import readable_snapshot, snapshot_bytes

_GUARDS = {
    "cache-control": "no-store",  # hiding and erasing hold at once
    "content-security-policy": "default-src 'none'; sandbox",
    "x-content-type-options": "nosniff",
}


async def _download(service: Service, request: Request) -> Response:
    digest = f"sha256:{request.path_params['hex'][:100]}"
    snapshot = await readable_snapshot(service.store, (await client_of(request)).caller, digest)
    pieces = snapshot_bytes(service.store, snapshot)
    first = await anext(pieces, b"")  # while a failure can still have a status

    async def body() -> AsyncIterator[bytes]:
        yield first
        if request.method == "GET":
            async for piece in pieces:
                yield piece

    name = quote(snapshot["name"].rpartition("/")[2][-200:], safe="")
    headers = {"content-length": str(snapshot["size"]), "content-disposition": f"attachment; filename*=UTF-8''{name}"}
    return StreamingResponse(body(), media_type="application/octet-stream", headers=_GUARDS | headers)


ROUTE = route("/files/{hex}", _download)
