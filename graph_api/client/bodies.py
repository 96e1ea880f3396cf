"""Reads what another machine sends, up to a limit."""

from collections.abc import AsyncIterator

import httpx

from graph_api.errors import ExpectedError


async def pieces_of(response: httpx.Response, most_bytes: int) -> AsyncIterator[bytes]:
    size = 0
    async for piece in response.aiter_bytes():
        if (size := size + len(piece)) > most_bytes:
            message = f"Expected at most {most_bytes:,} bytes from {response.url.path}, and more came."
            raise ExpectedError("TOO_LARGE", message)
        yield piece


async def read_body(response: httpx.Response, most_bytes: int) -> bytes:
    return b"".join([piece async for piece in pieces_of(response, most_bytes)])
