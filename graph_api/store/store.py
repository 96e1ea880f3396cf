"""An open store."""

import secrets
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager
from typing import Any, NamedTuple

from graph_api.errors import ExpectedError
from graph_api.ledger.facts import Fact
from graph_api.settings import APPLICATION, Settings
from graph_api.store.db.address import BoltAddress
from graph_api.store.db.database import Database
from graph_api.store.db.format import FORMAT, check_format
from graph_api.store.db.head import being_rebuilt
from graph_api.store.db.indexes import ensure_indexes
from graph_api.store.db.statements import statement
from graph_api.store.indexes import INDEXES
from graph_api.store.read.log import identity_of_log
from graph_api.store.read.reader import Reader
from graph_api.store.read.view import View
from graph_api.store.write.change import Entry, entry_of
from graph_api.store.write.queue import WriteQueue
from graph_api.store.write.writer import Receipt, finish_interrupted

_RANKINGS_SHARE = 8  # one part in this many of the caches' memory


class Done(NamedTuple):
    key: str  # of the node that the fact is about
    size: int  # of the log afterwards


class Store:
    def __init__(self, database: Database, settings: Settings) -> None:
        self.database = database
        self.settings = settings
        self.reader = Reader(database, settings.deadline_seconds, settings.cache_mb * 2**20 // _RANKINGS_SHARE)
        self.writes = WriteQueue(database, settings.deadline_seconds)

    async def view(self, position: int | None = None) -> View:
        return await View.open(self.reader, position)

    async def write(self, facts: Iterable[Fact]) -> Receipt:
        return await self.writes.write([entry_of(fact) for fact in facts])

    async def write_one(self, entry: Entry[Any]) -> Done:
        """Raises the refusal, if there is one."""
        [result], size, _ = await self.writes.write([entry])
        if isinstance(result, ExpectedError):
            raise result
        return Done(result.key, size)


async def set_up(database: Database) -> None:
    """Makes an empty store if there is none. The head comes last, so a set-up that was interrupted is run again."""
    [[stored]] = await database.rows(statement("log/format"), {})
    check_format("store", stored)
    if not stored:
        await ensure_indexes(database, INDEXES)
        # The epoch counts on from the clock, so that caches never take a new store for the one it replaces.
        epoch, origin = time.time_ns() // 1000, f"{APPLICATION}/{secrets.token_hex(16)}"
        text = statement("log/create")
        await database.transact(lambda transaction: transaction.rows(text, format=FORMAT, epoch=epoch, origin=origin))


@asynccontextmanager
async def open_store(
    address: BoltAddress, settings: Settings, prepare: Callable[[Store], Awaitable[None]] | None = None
) -> AsyncIterator[Store]:
    """`prepare` gets the store as it is found, to upgrade, rebuild or restore it. Only a whole one is handed out."""
    store = Store(database := Database(address), settings)
    try:
        await set_up(database)
        if prepare:
            await prepare(store)
        if not (await identity_of_log(database)).whole:
            raise being_rebuilt()
        await finish_interrupted(database)
        yield store
    finally:
        await store.writes.close()
        await database.close()
