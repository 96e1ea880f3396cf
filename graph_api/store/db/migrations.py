"""Brings a store to the current format. `cypher/migrations/N/` holds the statements that make format N."""

import secrets
import time

from graph_api.errors import ExpectedError
from graph_api.settings import APPLICATION
from graph_api.store.db.database import Database, Transaction
from graph_api.store.db.statements import FOLDER, statement, statements_in

FORMAT = max(int(folder.name) for folder in (FOLDER / "migrations").iterdir())


async def migrate(database: Database) -> None:
    """Every statement of a migration can run twice, so one that was interrupted is simply run again."""
    [[stored]] = await database.rows(statement("reads/format"), {})
    if stored > FORMAT:
        raise ExpectedError(
            "FORMAT_TOO_NEW",
            f"This store has format {stored}, and this release reads up to {FORMAT}. Nothing was changed. "
            "Upgrade kernel-provenance-graph.",
        )
    for version in range(stored + 1, FORMAT + 1):
        await _apply(database, version)


async def _apply(database: Database, version: int) -> None:
    async def change_schema(transaction: Transaction) -> None:
        for text in statements_in(f"migrations/{version}/schema"):
            await transaction.rows(text)

    async def finish(transaction: Transaction) -> None:
        for text in statements_in(f"migrations/{version}/data"):
            # The epoch counts on from the clock, so that caches never take a new store for the one it replaces.
            await transaction.rows(text, epoch=time.time_ns() // 1000, origin=f"{APPLICATION}/{secrets.token_hex(16)}")
        await transaction.rows(statement("writes/set_format"), format=version)

    try:
        await database.transact(change_schema)
    except RuntimeError:
        # `IF NOT EXISTS` does not cover a rule that another process commits at the same moment.
        await database.transact(change_schema)
    await database.rows(statement("writes/await_indexes"), {})
    await database.transact(finish)
