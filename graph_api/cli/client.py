"""Runs a command against a server, or against the local store if no server is named."""

import functools
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any
lazy import asyncio

import click

from graph_api.cli.session import with_store
from graph_api.errors import ExpectedError
lazy from graph_api.cli.local_api import LocalApi
lazy from graph_api.client.api import Api
lazy from graph_api.client.server import Server, connect
lazy from graph_api.store.store import Store

Command = Callable[..., Any]

_option = functools.partial(click.option, show_envvar=True)


@dataclass(frozen=True)
class Target:
    url: str | None
    token: str | None = None
    allow_http: bool = False

    def run[Result](self, work: Callable[[Api], Awaitable[Result]], *, as_operator: bool = False) -> Result:
        """`as_operator` is for a command that on the local store needs no token and reads everything."""

        async def locally(store: Store) -> Result:
            return await work(await (LocalApi.of_operator(store) if as_operator else LocalApi.of(store, self.token)))

        return self.on_server(work) if self.url else with_store(locally)

    def on_server[Result](self, work: Callable[[Server], Awaitable[Result]]) -> Result:

        async def run() -> Result:
            async with connect(self.url or "", self.token, allow_http=self.allow_http) as server:
                return await work(server)

        return asyncio.run(run())


def target_options(*, token_required: bool = False, url_argument: bool = False) -> Callable[[Command], Command]:
    """Adds `--url`, `--token` and `--allow-http`, which reach the command as its `target`."""
    url_option = _option("--url", envvar="GRAPH_API_URL", help="A server's address. Without it, the local store.")

    def decorate(command: Command) -> Command:
        @(click.argument("url") if url_argument else url_option)
        @_option("--token", envvar="GRAPH_API_TOKEN", help="Your API token.", required=token_required)
        @_option("--allow-http", envvar="GRAPH_API_ALLOW_HTTP", help="Let the token travel unencrypted.", is_flag=True)
        @functools.wraps(command)
        def with_target(url: str | None, token: str | None, allow_http: bool, **others: Any) -> Any:
            if url == "":  # usually a variable that was never set, and the local store is not what was meant
                raise click.UsageError("Expected a server's address, found an empty argument.")
            token = (token or "").strip()
            if not (token.isascii() and token.isprintable()) or (token_required and not token):
                raise ExpectedError("UNAUTHENTICATED", "Expected a token as `graph-api token create` prints it.")
            try:
                return command(target=Target(url, token or None, allow_http), **others)
            except (AttributeError, LookupError, TypeError) as error:
                if not url:
                    raise
                message = f"The server's answer does not have the shape that was asked for: {error!r}."
                raise ExpectedError("SERVER_ERROR", message) from None

        return with_target

    return decorate
