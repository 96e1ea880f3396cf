"""A server over HTTP. A token goes only to the address that was named: no redirect is followed."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from ipaddress import ip_address
from typing import Any

import httpx
import orjson

from graph_api.client.api import Api, data_of, file_path
from graph_api.client.bodies import read_body
from graph_api.errors import ExpectedError

MOST_ANSWER_BYTES = 2**29
_MOST_REFUSAL_BYTES = 2**22
_SILENCE = httpx.Timeout(120, connect=10)
_OF_THE_OPERATION = (400, 500, 504)  # a store in this process would answer the same
PATIENT_RETRIES = 5
_BUSY = (429, 503)
_MOST_WAIT_SECONDS = 60


class Server(Api):
    def __init__(self, url: str, http: httpx.AsyncClient) -> None:
        self.url = url
        self.retries = 0  # of a request that the server is too busy for; a job of many requests sets it
        self._http = http

    async def answer(
        self, query: str, variables: Mapping[str, Any], operation_name: str | None = None, as_of: str | None = None
    ) -> Any:
        asked = {"query": query, "variables": variables, "operationName": operation_name}
        position = {} if as_of is None else {"asOf": as_of}
        try:
            content = orjson.dumps(asked)
        except orjson.JSONEncodeError as error:
            raise ExpectedError("BAD_REQUEST", f"This cannot be sent as JSON: {error}.") from None
        headers = {"content-type": "application/json", "accept": "application/json"}
        async with self._response("POST", "/graphql", content=content, params=position, headers=headers) as response:
            answer = _answer_in(await read_body(response, MOST_ANSWER_BYTES))
            if answer is None or response.status_code not in (200, *_OF_THE_OPERATION):
                raise self._refusal(response, answer, "a GraphQL answer")
        return answer

    async def file_bytes(self, digest: str) -> AsyncGenerator[bytes]:
        async with self.stream("GET", file_path(digest)) as response:
            async for piece in response.aiter_bytes():
                yield piece

    async def get(self, path: str, most_bytes: int) -> bytes:
        async with self.stream("GET", path) as response:
            return await read_body(response, most_bytes)

    @asynccontextmanager
    async def stream(self, method: str, path: str, **request: Any) -> AsyncIterator[httpx.Response]:
        """A response of status 200. `path` is relative to the server, and `request` is as in httpx."""
        async with self._response(method, path, **request) as response:
            if response.status_code != 200 or response.headers.get("content-type", "").startswith("text/html"):
                answer = _answer_in(await read_body(response, _MOST_REFUSAL_BYTES))
                raise self._refusal(response, answer, path)
            yield response

    @asynccontextmanager
    async def _response(self, method: str, path: str, **request: Any) -> AsyncIterator[httpx.Response]:
        try:
            for left in range(self.retries, -1, -1):
                async with self._http.stream(method, f"{self.url}/{path.lstrip('/')}", **request) as response:
                    if not (left and response.status_code in _BUSY):
                        yield response
                        return
                wait = response.headers.get("retry-after", "")[:4]
                await asyncio.sleep(min(int(wait), _MOST_WAIT_SECONDS) if wait.isdecimal() else 1)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            cause = str(error) or type(error).__name__
            what = "Cannot reach" if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout) else "Lost"
            raise ExpectedError("SERVER_UNREACHABLE", f"{what} the server at {self.url}: {cause}") from None

    def _refusal(self, response: httpx.Response, answer: Any, expected: str) -> ExpectedError:
        if answer:
            data_of(answer)
        if response.status_code == 429:
            wait = response.headers.get("retry-after", "")
            when = f"in {wait} s" if wait.isdecimal() else "later"
            return ExpectedError("RATE_LIMITED", f"{self.url} has had too many requests. Try again {when}.")
        if response.has_redirect_location:
            message = (
                f"{self.url} redirects to {response.headers['location'][:200]}. If you trust that, give it as --url."
            )
            return ExpectedError("SERVER_UNREACHABLE", message)
        message = f"Expected {expected} from {self.url}, found HTTP {response.status_code} without one."
        return ExpectedError("SERVER_UNREACHABLE", message)


@asynccontextmanager
async def connect(url: str, token: str | None = None, *, allow_http: bool = False) -> AsyncIterator[Server]:
    """`url` is the server's root or its `/graphql`. `allow_http` lets a token cross the network in clear."""
    address = _address(url)
    here = _is_this_machine(address.host)
    if token and address.scheme == "http" and not (here or allow_http):
        message = f"The token would go to {address.host} unencrypted. Use https, or give --allow-http."
        raise ExpectedError("URL_INSECURE", message)
    # httpx unpacks what each read brings without a limit, and gzip grows least.
    headers = {"accept-encoding": "gzip"} | ({"authorization": f"Bearer {token}"} if token else {})
    direct = httpx.AsyncHTTPTransport() if here else None  # which rules out a proxy on another machine
    async with httpx.AsyncClient(headers=headers, timeout=_SILENCE, transport=direct) as http:
        yield Server(str(address).rstrip("/").removesuffix("/graphql"), http)


def _address(url: str) -> httpx.URL:
    with suppress(httpx.InvalidURL, UnicodeError):
        address = httpx.URL(url.strip())
        plain = not (address.userinfo or "%" in address.host or "?" in url or "#" in url)
        if address.scheme in ("http", "https") and address.host and plain and 0 < (address.port or 1) < 2**16:
            return address
    message = "Expected a server's address, such as https://graph.example.org, with no password or query in it."
    raise ExpectedError("URL_INVALID", message)


def _is_this_machine(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _answer_in(body: bytes) -> Any:
    """Other JSON APIs have `data` and `errors` too."""
    with suppress(orjson.JSONDecodeError):
        match answer := orjson.loads(body):
            case {"errors": [{"message": str()}, *_]} | {"data": dict(), "extensions": {"logSize": int()}}:
                return answer
    return None
