"""Routes that read the store, under the same rules as `/graphql`."""

import asyncio
from collections.abc import Awaitable, Callable

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from graph_api.server.service import Client, Service


def service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


async def client_of(request: Request) -> Client:
    return await service_of(request).client(dict(request.headers.raw).get(b"authorization"))


def route(path: str, read: Callable[[Service, Request], Awaitable[Response]]) -> Route:
    async def endpoint(request: Request) -> Response:
        service = service_of(request)
        if service.settings.private_reads:
            await client_of(request)
        with service.working():
            async with asyncio.timeout(service.settings.deadline_seconds):
                return await read(service, request)

    return Route(path, endpoint)
