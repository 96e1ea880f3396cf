"""Sends a command's GraphQL operations to a server, or to the local store if no server is named."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any, TypeVar

import click
import orjson

from graph_api.cli.session import with_store
from graph_api.errors import ExpectedError

if TYPE_CHECKING:
    from graph_api.store.store import Store

Result = TypeVar("Result")
Command = TypeVar("Command", bound=Callable[..., Any])
Send = Callable[[str, dict[str, Any]], Awaitable[Any]]

_TIMEOUT_SECONDS = 60


def client_options(command: Command) -> Command:
    url = click.option(
        "--url", envvar="GRAPH_API_URL", show_envvar=True, help="The server's address. Without it, the local store."
    )
    token = click.option("--token", envvar="GRAPH_API_TOKEN", show_envvar=True, required=True, help="Your API token.")
    return url(token(command))


class Client:
    def __init__(self, send: Send) -> None:
        self._send = send

    async def ask(self, query: str, **variables: Any) -> Any:
        answer = await self._send(query, variables)
        for error in answer.get("errors", ()):
            raise ExpectedError(error.get("extensions", {}).get("code", "SERVER_ERROR"), error["message"])
        return answer["data"]

    async def mutate(self, name: str, takes: str, selection: str, **given: Any) -> Any:
        """What `selection`, one field of the payload, gives."""
        field = f"{name}(input: $input) {{ written: {selection} userErrors {{ code message }} }}"
        payload = (await self.ask(f"mutation($input: {takes}!) {{ {field} }}", input=given))[name]
        for error in payload["userErrors"]:
            raise ExpectedError(error["code"], error["message"])
        return payload["written"]

    async def identity(self) -> tuple[str, str]:
        """The signer and the audience, which every signature names."""
        data = await self.ask("{ viewer { actor { signer } } log { origin } }")
        if data["viewer"] is None:
            raise ExpectedError("UNAUTHENTICATED", "The server saw no token. A proxy may be dropping the header.")
        return data["viewer"]["actor"]["signer"], data["log"]["origin"]


def with_client(url: str | None, token: str, work: Callable[[Client], Awaitable[Result]]) -> Result:
    import asyncio

    token = token.strip()
    if not (token and token.isascii() and token.isprintable()):
        raise ExpectedError("UNAUTHENTICATED", "Expected a token as `graph-api token create` prints it.")
    return asyncio.run(_remotely(url, token, work)) if url else with_store(lambda store: _locally(store, token, work))


async def _locally(store: "Store", token: str, work: Callable[[Client], Awaitable[Result]]) -> Result:
    from graph_api.schema.engine import Engine, Request
    from graph_api.services.tokens import caller_of

    engine, caller = Engine(store), await caller_of(store, token)

    async def send(query: str, variables: dict[str, Any]) -> Any:
        return orjson.loads((await engine.answer(Request(query, variables, caller=caller))).body)

    return await work(Client(send))


async def _remotely(url: str, token: str, work: Callable[[Client], Awaitable[Result]]) -> Result:
    import httpx

    endpoint = url.rstrip("/").removesuffix("/graphql") + "/graphql"
    async with httpx.AsyncClient(headers={"Authorization": f"Bearer {token}"}, timeout=_TIMEOUT_SECONDS) as http:

        async def send(query: str, variables: dict[str, Any]) -> Any:
            try:
                response = await http.post(endpoint, json={"query": query, "variables": variables})
            except (httpx.HTTPError, httpx.InvalidURL) as error:
                cause = str(error) or type(error).__name__
                raise ExpectedError("SERVER_UNREACHABLE", f"Cannot reach the server at --url: {cause}") from None
            try:
                answer = orjson.loads(response.content)
            except orjson.JSONDecodeError:
                answer = None
            if not _is_answer(answer):
                message = f"Expected a GraphQL answer from --url, found HTTP {response.status_code} without one."
                raise ExpectedError("SERVER_UNREACHABLE", message)
            return answer

        return await work(Client(send))


def _is_answer(answer: object) -> bool:
    """Other JSON APIs have `data` and `errors` too."""
    match answer:
        case {"errors": [{"message": str()}, *_]} | {"data": dict(), "extensions": {"logSize": int()}}:
            return True
    return False
