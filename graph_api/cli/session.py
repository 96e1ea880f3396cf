"""Opens the store for the length of a command."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from graph_api.store.store import Store

Result = TypeVar("Result")


def with_store(work: "Callable[[Store], Awaitable[Result]]") -> Result:
    import asyncio

    from graph_api.settings import read_settings
    from graph_api.store.address import bolt_address
    from graph_api.store.store import open_store

    settings = read_settings()
    with bolt_address(settings) as address:

        async def run() -> Result:
            async with open_store(address, settings) as store:
                return await work(store)

        return asyncio.run(run())
