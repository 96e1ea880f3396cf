"""An open store."""

from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager

from graph_api.errors import ExpectedError
from graph_api.ledger.facts import Fact
from graph_api.settings import Settings
from graph_api.store.address import BoltAddress
from graph_api.store.database import Database
from graph_api.store.migrations import migrate
from graph_api.store.reading.log import identity_of_log
from graph_api.store.reading.reader import Reader
from graph_api.store.reading.view import View
from graph_api.store.writing.change import entry_of
from graph_api.store.writing.writer import Receipt, finish_interrupted, write


class Store:
    def __init__(self, database: Database, settings: Settings) -> None:
        self.database = database
        self.settings = settings
        self.reader = Reader(database, settings.deadline_seconds)

    async def view(self, position: int | None = None) -> View:
        return await View.open(self.reader, position)

    async def write(self, facts: Iterable[Fact]) -> Receipt:
        return await write(self.database, [entry_of(fact) for fact in facts])


@asynccontextmanager
async def open_store(address: BoltAddress, settings: Settings, *, restoring: bool = False) -> AsyncIterator[Store]:
    database = Database(address)
    try:
        await migrate(database)
        if not restoring and (await identity_of_log(database)).restoring:
            message = "A restore into this store has not finished. Run the same `graph-api restore` again."
            raise ExpectedError("RESTORE_UNFINISHED", message)
        await finish_interrupted(database)
        yield Store(database, settings)
    finally:
        await database.close()
