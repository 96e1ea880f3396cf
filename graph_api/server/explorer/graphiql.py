"""GraphiQL, for the console. It is downloaded once and served from here, so that no browser asks another host.

The `graphiql` package has no build that a browser can load, so this is GraphQL Yoga's build of it.
"""

import asyncio
import gzip
import logging
import tarfile
from functools import cache
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from threading import Thread

import httpx
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from graph_api.atomic import replacing
from graph_api.errors import ExpectedError
from graph_api.server.negotiation import takes_gzip
from graph_api.settings import Settings

VERSION = "5.0.1"
SHA256 = "e963b7441dabac6a7259315e4ae412769b05294b858499b865f1bf17979599e3"
SIZE = 4_094_372
NPM_PATH = f"@graphql-yoga/graphiql/-/graphiql-{VERSION}.tgz"
ADDRESS = f"/graphiql/{VERSION}"

_FILES = {
    "graphiql.js": "yoga-graphiql.umd.js",
    "graphiql.css": "graphiql.css",
    "editor.worker.js": "monacoeditorwork/editor.worker.bundle.js",
    "json.worker.js": "monacoeditorwork/json.worker.bundle.js",
    "graphql.worker.js": "monacoeditorwork/graphql.worker..bundle.js",
}
_HEADERS = {
    "cache-control": "max-age=31536000, immutable",
    "content-security-policy": "default-src 'none'",  # a worker runs under its own file's policy
    "vary": "Accept-Encoding",
    "x-content-type-options": "nosniff",
}
_TIMEOUT_SECONDS = 30  # of silence

logger = logging.getLogger(__name__)


def archive_of(settings: Settings) -> Path:
    """Named as `npm pack` names it, so that it can be put there by hand."""
    return settings.download_dir / f"graphql-yoga-graphiql-{VERSION}.tgz"


def _intact(archive: Path) -> bytes | None:
    data = archive.read_bytes() if archive.is_file() else b""
    return data if sha256(data).hexdigest() == SHA256 else None


def ensure_graphiql(settings: Settings) -> None:
    """Raises `ExpectedError` if it is not in the download folder and cannot be brought there."""
    archive = archive_of(settings)
    try:
        if _intact(archive):
            return
        archive.parent.mkdir(parents=True, exist_ok=True)
        data = _download(f"{settings.npm_url.rstrip('/')}/{NPM_PATH}")
    except (httpx.HTTPError, httpx.InvalidURL, OSError) as error:
        # An error's own text can have the URL, and so any password of the mirror.
        failed = isinstance(error, httpx.HTTPStatusError) and f"HTTP {error.response.status_code}"
        raise ExpectedError(
            "DOWNLOAD_FAILED", f"Could not download {NPM_PATH}: {failed or type(error).__name__}."
        ) from None
    if (found := sha256(data).hexdigest()) != SHA256:
        raise ExpectedError("DOWNLOAD_CORRUPT", f"The registry sent a {NPM_PATH} with SHA-256 {found}, not {SHA256}.")
    with replacing(archive) as file:
        file.write(data)


def install_in_background(settings: Settings) -> None:
    """Without a network, a name lookup and each of a host's addresses time out in turn. No start or stop waits."""

    def install() -> None:
        try:
            ensure_graphiql(settings)
        except ExpectedError as error:
            logger.warning("%s All but the explorer's console works. GRAPH_API_NPM_URL names a mirror.", error)

    Thread(target=install, daemon=True).start()


def _download(url: str) -> bytes:
    data = bytearray()
    with httpx.stream("GET", url, follow_redirects=True, timeout=_TIMEOUT_SECONDS) as response:
        for chunk in response.raise_for_status().iter_bytes():
            data += chunk
            if len(data) > SIZE:
                break  # it cannot be the pinned file, and might never end
    return bytes(data)


@cache
def _compressed_files(archive: Path) -> dict[str, bytes]:
    """A failure is not cached, so an archive that arrives later is served."""
    if (data := _intact(archive)) is None:
        raise HTTPException(404)
    with tarfile.open(fileobj=BytesIO(data)) as files:
        opened = {name: files.extractfile(f"package/dist/{path}") for name, path in _FILES.items()}
        return {name: gzip.compress(file.read(), 5) for name, file in opened.items() if file}


async def _file(request: Request) -> Response:
    name = request.path_params["name"]
    if name not in _FILES:
        raise HTTPException(404)
    body = (await asyncio.to_thread(_compressed_files, archive_of(request.app.state.service.settings)))[name]
    media_type = "text/css" if name.endswith(".css") else "text/javascript"
    if takes_gzip(request.headers.get("accept-encoding", "").encode("latin-1")):
        return Response(body, media_type=media_type, headers=_HEADERS | {"content-encoding": "gzip"})
    return Response(await asyncio.to_thread(gzip.decompress, body), media_type=media_type, headers=_HEADERS)


ROUTE = Route(f"{ADDRESS}/{{name}}", _file)
