"""Opens the store for the length of a command."""

from collections.abc import Awaitable, Callable
lazy import asyncio

from graph_api.cli.progress import progress_line
from graph_api.progress import Progress
lazy from graph_api.services.rebuilding.upgrade import upgrade
lazy from graph_api.services.worker import tune_for_batches
lazy from graph_api.settings import read_settings
lazy from graph_api.store.db.address import bolt_address
lazy from graph_api.store.store import Store, open_store


def preparing(
    job: Callable[[Store, Progress], Awaitable[None]] | None = None,
) -> Callable[[Store], Awaitable[None]]:
    """For `open_store`: runs `job`, or else any upgrade that is due, and shows its progress."""

    async def prepare(store: Store) -> None:
        with progress_line() as progress:
            await (job or upgrade)(store, progress)

    return prepare


def with_store[Result](
    work: Callable[[Store], Awaitable[Result]], prepare: Callable[[Store, Progress], Awaitable[None]] | None = None
) -> Result:
    """`prepare` takes the place of the upgrade."""
    tune_for_batches()
    settings = read_settings()
    if "deadline_seconds" not in settings.model_fields_set:
        # A command keeps nobody else waiting, and a write would end with it.
        settings = settings.model_copy(update={"deadline_seconds": 3600})
    with bolt_address(settings) as address:

        async def run() -> Result:
            async with open_store(address, settings, preparing(prepare)) as store:
                return await work(store)

        return asyncio.run(run())
