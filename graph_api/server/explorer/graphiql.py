"""GraphiQL, for the console. It is downloaded once and served from here, so that no browser asks another host.

SmallRye publishes a build for browsers to Maven, so it comes the way that Neo4j does.
"""

import asyncio
import gzip
import logging
from functools import cache
from pathlib import Path
from threading import Thread
from zipfile import ZipFile

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from graph_api.errors import ExpectedError
from graph_api.local_neo4j.jars import Jar
from graph_api.local_neo4j.locks import locked
from graph_api.server.negotiation import takes_gzip
from graph_api.settings import Settings
lazy from graph_api.local_neo4j.download import download_quietly

JAR = Jar(
    "c3bb731eb31191df2fe1b1bcb47ce1fdd44a3022b387fb655ee9f1023e30f4c0",
    2_622_634,
    "io/smallrye/smallrye-graphql-ui-graphiql/2.17.0/smallrye-graphql-ui-graphiql-2.17.0.jar",
)
ADDRESS = f"/graphiql/{JAR.sha256[:12]}"

_FILES = ("react.production.min.js", "react-dom.production.min.js", "graphiql.min.js", "graphiql.min.css")
_HEADERS = {
    "cache-control": "max-age=31536000, immutable",
    "vary": "Accept-Encoding",
    "x-content-type-options": "nosniff",
}

logger = logging.getLogger(__name__)


def jar_of(settings: Settings) -> Path:
    return settings.download_dir / "graphiql" / JAR.name


def ensure_graphiql(settings: Settings) -> None:
    if not JAR.is_at(path := jar_of(settings)):
        path.parent.mkdir(parents=True, exist_ok=True)
        with locked(path.with_name("download.lock")):
            download_quietly(JAR, path.parent, settings.maven_url)


def install_in_background(settings: Settings) -> None:
    """Without a network, a name lookup and each of a host's addresses time out in turn. No start or stop waits."""

    def install() -> None:
        try:
            ensure_graphiql(settings)
        except (ExpectedError, OSError) as error:
            logger.warning("All but the explorer's console works. %s", error)

    Thread(target=install, daemon=True).start()


@cache
def _compressed_files(jar: Path) -> dict[str, bytes]:
    """A failure is not cached, so a jar that arrives later is served."""
    if not JAR.is_at(jar):
        raise HTTPException(404)
    with ZipFile(jar) as files:
        return {name: gzip.compress(files.read(f"META-INF/resources/graphql-ui/{name}"), 5) for name in _FILES}


async def _file(request: Request) -> Response:
    name = request.path_params["name"]
    if name not in _FILES:
        raise HTTPException(404)
    body = (await asyncio.to_thread(_compressed_files, jar_of(request.app.state.service.settings)))[name]
    media_type = "text/css" if name.endswith(".css") else "text/javascript"
    if takes_gzip(request.headers.get("accept-encoding", "").encode("latin-1")):
        return Response(body, media_type=media_type, headers=_HEADERS | {"content-encoding": "gzip"})
    return Response(await asyncio.to_thread(gzip.decompress, body), media_type=media_type, headers=_HEADERS)


ROUTE = Route(f"{ADDRESS}/{{name}}", _file)
