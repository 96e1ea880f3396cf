"""Makes the database's indexes and uniqueness constraints those that are declared."""

import asyncio
from collections.abc import Collection
from typing import Literal, NamedTuple

from graph_api.store.db.database import Database, RefusedStatementError, Transaction
from graph_api.store.db.statements import statement

_ATTEMPTS = 5
FORMER_LABELS = {"LeaderPiece", "RankingPiece", "Tally", "Tip", "DESCENDS_FROM"}  # indexed by earlier formats


class Index(NamedTuple):
    name: str
    label: str  # or a relationship's type
    properties: tuple[str, ...]
    type: Literal["RANGE", "TEXT", "UNIQUE"] = "RANGE"  # a uniqueness constraint brings its own range index
    entity: Literal["NODE", "RELATIONSHIP"] = "NODE"


async def ensure_indexes(database: Database, wanted: Collection[Index]) -> None:
    """Creates what is missing, drops any other on our labels, and waits until all are online.

    It finishes whatever an interrupted call left, and several processes may call it at once. Other labels keep their
    indexes, since the database may hold another program's data.
    """
    for attempt in range(1, _ATTEMPTS + 1):
        try:
            await _reconcile(database, wanted)
            await database.rows(statement("writes/await_indexes"), {})
            return
        except RefusedStatementError:  # another process changed the schema meanwhile
            if attempt == _ATTEMPTS:
                raise
            await asyncio.sleep(0.1 * attempt)


async def _reconcile(database: Database, wanted: Collection[Index]) -> None:
    ours = {index.label for index in wanted} | FORMER_LABELS
    sound, drops = set(), []
    # Neo4j commits a constraint's index before the constraint. One that a kill left alone shows as a plain index
    # under the constraint's name, so it is dropped like any other that differs from its declaration.
    for name, label, properties, type_, entity, constraint, failed in await database.rows(
        statement("reads/indexes"), {}
    ):
        found = Index(name, label, tuple(properties), "UNIQUE" if constraint else type_, entity)
        if found in wanted and not failed:
            sound.add(found)
        elif label in ours:
            drops.append(f"DROP {'CONSTRAINT' if constraint else 'INDEX'} {_quoted(constraint or name)} IF EXISTS")
    await _run_together(database, drops)
    await _run_together(database, [_creation(index) for index in sorted(set(wanted) - sound)])


async def _run_together(database: Database, statements: list[str]) -> None:
    async def run(transaction: Transaction) -> None:
        for text in statements:
            await transaction.rows(text)

    if statements:
        await database.transact(run)


def _creation(index: Index) -> str:
    name, label = _quoted(index.name), _quoted(index.label)
    pattern = f"(each:{label})" if index.entity == "NODE" else f"()-[each:{label}]-()"
    properties = ", ".join(f"each.{_quoted(key)}" for key in index.properties)
    if index.type == "UNIQUE":
        return f"CREATE CONSTRAINT {name} FOR {pattern} REQUIRE ({properties}) IS UNIQUE"
    return f"CREATE {index.type} INDEX {name} FOR {pattern} ON ({properties})"


def _quoted(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"
