"""The ASGI application of one worker."""

import asyncio
import gc
import logging
import re
import secrets
from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager
from itertools import count
from time import perf_counter
from typing import NamedTuple

import psutil
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocket

from graph_api.errors import ExpectedError
from graph_api.server import download_route, log_routes
from graph_api.server.explorer import graphiql
from graph_api.server.explorer.routes import ROUTES, shell_of
from graph_api.server.graphql_http import serve_http
from graph_api.server.graphql_socket import GraphQLSocket
from graph_api.server.import_route import Imports
from graph_api.server.logs import REQUEST_ID
from graph_api.server.metrics import Metrics
from graph_api.server.responses import SMALLEST_COMPRESSED, Headers, send_refusal
from graph_api.server.routing import client_of
from graph_api.server.service import Service
from graph_api.server.sites import Sites
from graph_api.server.warming import plan_pages
from graph_api.server.witnesses import Witness, keep_witnessed
from graph_api.server.write_limit import WriteLimit
from graph_api.settings import Settings
from graph_api.store.db.address import BoltAddress
from graph_api.store.store import open_store

_READY_SECONDS = 2
_GIVEN_ID = re.compile(rb"[\w.:-]{1,64}")
_EXPOSED = (b"access-control-expose-headers", b"ETag, Retry-After, X-Request-Id")
_NO_STORE = {"cache-control": "no-store"}
_HOST_NOT_ALLOWED = ExpectedError("HOST_NOT_ALLOWED", "To serve this name, list it in GRAPH_API_ALLOWED_HOSTS.")
_ORIGIN_NOT_ALLOWED = ExpectedError(
    "ORIGIN_NOT_ALLOWED", "To let this site read, list it in GRAPH_API_ALLOWED_ORIGINS."
)

logger = logging.getLogger(__name__)


class Shared(NamedTuple):
    """Made once, before the workers fork."""

    settings: Settings
    address: BoltAddress
    sites: Sites
    metrics: Metrics
    write_limit: WriteLimit
    witnesses: list[Witness]


class App:
    """Checks the host, adds CORS headers and a request id, and counts. `/graphql` then bypasses Starlette's router."""

    service: Service

    def __init__(self, shared: Shared, worker: int) -> None:
        self._shared = shared
        self._worker = worker
        self._sites = shared.sites
        self._meter = shared.metrics.meter(worker)
        self._access_log = shared.settings.access_log
        self._ids = map((secrets.token_hex(6).encode() + b"-%x").__mod__, count())
        self._starlette = Starlette(
            routes=[
                Route("/healthz", self._health),
                Route("/readyz", self._readiness),
                Route("/metrics", self._metrics),
                Route("/import", Imports(shared.address), methods=["GET", "POST"]),
                download_route.ROUTE,
                *log_routes.ROUTES,
                *ROUTES,
            ],
            middleware=[
                Middleware(self._refusing),
                Middleware(GZipMiddleware, minimum_size=SMALLEST_COMPRESSED, compresslevel=5),
            ],
            exception_handlers={404: _not_routed, 405: _not_routed},
            lifespan=self._lifespan,
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            await self._http(scope, receive, send)
        elif scope["type"] == "websocket":
            await self._socket(scope, receive, send)
        else:
            await self._starlette(scope, receive, send)

    async def _http(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = perf_counter()
        headers: Headers = dict(scope["headers"])
        host, origin = headers.get(b"host", b""), headers.get(b"origin")
        added = [(b"x-request-id", self._identify(headers))]
        shared = origin is not None and self._sites.shares_with(origin, host)
        if origin and shared:
            added += (b"access-control-allow-origin", origin), _EXPOSED
        graphql = scope["path"] == "/graphql"
        if not graphql:
            added.append((b"vary", b"Origin"))
        status = 0

        def send_on(message: Message) -> Awaitable[None]:
            nonlocal status
            if not status:
                status = message["status"]
                message["headers"] = [*message["headers"], *added]
                self._record(scope, status, perf_counter() - started, graphql)
            return send(message)

        if not self._sites.serves(host):
            await self._refuse(send_on, _HOST_NOT_ALLOWED)
        elif origin and scope["method"] == "OPTIONS":
            await (
                _preflight(headers)(scope, receive, send_on) if shared else self._refuse(send_on, _ORIGIN_NOT_ALLOWED)
            )
        elif graphql:
            await serve_http(self.service, scope, headers, receive, send_on)
        else:
            await self._starlette(scope, receive, send_on)

    async def _socket(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Browsers apply no CORS to sockets, so the origin is checked here."""
        headers: Headers = dict(scope["headers"])
        host, origin = headers.get(b"host", b""), headers.get(b"origin")
        self._identify(headers)
        welcome = self._sites.serves(host) and (origin is None or self._sites.shares_with(origin, host))
        if welcome and scope["path"] == "/graphql":
            await GraphQLSocket(self.service, WebSocket(scope, receive, send)).serve()
        else:
            await send({"type": "websocket.close"})

    def _refusing(self, app: ASGIApp) -> ASGIApp:
        """Gives whatever a route raises a code and a status, as `/graphql` does."""

        async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
            started = False

            def send_on(message: Message) -> Awaitable[None]:
                nonlocal started
                started = True
                return send(message)

            try:
                await app(scope, receive, send_on)
            except Exception as error:
                if (
                    started or scope["type"] != "http"
                ):  # the connection is dropped, so that half a body does not pass for a whole one
                    raise
                await self._refuse(send, error)

        return guarded

    async def _refuse(self, send: Send, error: Exception) -> None:
        await send_refusal(send, self.service, await self.service.refusal(error), of_path=True)

    def _identify(self, headers: Headers) -> bytes:
        given = headers.get(b"x-request-id")
        request_id = given if given and _GIVEN_ID.fullmatch(given) else next(self._ids)
        REQUEST_ID.set(request_id)
        return request_id

    def _record(self, scope: Scope, status: int, seconds: float, graphql: bool) -> None:
        self._meter.count(status)
        if graphql:
            self._meter.time(seconds)
        # A line for each request that is turned away would add to the overload.
        if self._access_log or (status >= 400 and status not in (429, 503)):
            fields = {"method": scope["method"], "path": scope["path"][:200], "status": status}
            logger.info("Request", extra={"fields": fields | {"ms": round(seconds * 1000, 1)}})

    @asynccontextmanager
    async def _lifespan(self, _: Starlette) -> AsyncIterator[None]:
        async with open_store(self._shared.address, self._shared.settings) as store:
            self.service = self._starlette.state.service = Service(store, self._shared.write_limit)
            gc.collect()
            gc.freeze()  # the schema and modules live for ever; no collection need walk them again
            tasks = [asyncio.create_task(self.service.feed.poll())]
            if self._worker == 0:  # the workers share one download folder
                graphiql.install_in_background(store.settings)
            if self._worker == 0 and store.settings.plan_pages:  # the workers share one Neo4j
                planning = plan_pages(self._shared.address, self._shared.settings, lambda: self.service.in_flight > 0)
                tasks.append(asyncio.create_task(planning))
            if self._worker == 0 and self._shared.witnesses:  # the workers share one data folder
                tasks.append(asyncio.create_task(keep_witnessed(store, self._shared.witnesses)))
            try:
                yield
            finally:
                for task in tasks:
                    task.cancel()
                await asyncio.wait(tasks)

    def sample(self) -> None:
        service = self.service
        self._meter.sample(
            {
                "cache_hits": service.engine.cache_hits,
                "neo4j_reads": service.store.database.round_trips,
                "shed": service.shed,
                "in_flight": service.in_flight,
                "subscriptions": service.feed.subscribers,
                "cache_bytes": service.engine.answers.currsize + service.store.reader.past_rankings.currsize,
                "resident_bytes": psutil.Process().memory_info().rss,
                "workers": 1,
            }
        )

    async def _health(self, _: Request) -> Response:
        return JSONResponse({"status": "ok"}, headers=_NO_STORE)

    async def _readiness(self, _: Request) -> Response:
        try:
            await asyncio.wait_for(self.service.store.reader.head(), _READY_SECONDS)
        except TimeoutError:
            raise ExpectedError("DATABASE_UNAVAILABLE", f"Neo4j did not answer in {_READY_SECONDS} s.") from None
        return JSONResponse({"status": "ready"}, headers=_NO_STORE)

    async def _metrics(self, request: Request) -> Response:
        if self.service.settings.private_reads:
            await client_of(request)
        self.sample()
        return Response(generate_latest(self._shared.metrics), media_type=CONTENT_TYPE_PLAIN_0_0_4, headers=_NO_STORE)


async def _not_routed(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException) and error.status_code == 405:
        raise ExpectedError("METHOD_NOT_ALLOWED", "This path is read by GET. Send operations to /graphql.")
    if "text/html" in request.headers.get("accept", ""):
        return shell_of("missing", 404)
    raise ExpectedError("PATH_NOT_FOUND", "Nothing is served at this path. The API is at /graphql.")


def _preflight(headers: Headers) -> Response:
    allowed = {
        "access-control-allow-methods": "GET, HEAD, POST",
        "access-control-allow-headers": headers.get(b"access-control-request-headers", b"").decode("latin-1"),
        "access-control-max-age": "7200",
    }
    return Response(status_code=204, headers=allowed)
