"""The function that every change goes through."""

import asyncio
from collections.abc import Sequence
from typing import Any, NamedTuple

import orjson

from graph_api.errors import ExpectedError
from graph_api.ledger.leaves import leaf_of
from graph_api.ledger.merkle import Frontier
from graph_api.store.db.database import Database, Transaction
from graph_api.store.db.head import read_only_mirror
from graph_api.store.db.segments import segments_of
from graph_api.store.db.statements import statement
from graph_api.store.write.applying import applied, save
from graph_api.store.write.change import Change, Entry, Result
from graph_api.store.write.lock import LogEnd, packed_backlog, under_lock
from graph_api.store.write.nodes import Nodes
from graph_api.store.write.storage import Neo4jStorage
from graph_api.times import time_of


class Receipt(NamedTuple):
    results: list[Result]
    size: int
    epoch: int


async def write(database: Database, entries: Sequence[Entry[Any]], *, dry_run: bool = False) -> Receipt:
    """Returns once every reader sees the facts. They share one transaction, unless they reach very many runs."""
    results: list[Result] = []

    async def work(transaction: Transaction, end: LogEnd) -> tuple[Change, list[Result]]:
        if end.mirror_of and any(entry.time is None for entry in entries):  # a mirror only replays
            raise read_only_mirror(end.mirror_of)
        nodes = Nodes(Neo4jStorage(transaction), orjson.loads(end.counts))
        change = Change(nodes, end.size, end.epoch, time_of(end.now), bounded=not dry_run)
        found = [result async for result in applied(change, entries[len(results) :], ExpectedError)]
        if change.logged and not dry_run:
            await _commit(transaction, end, change)
        return change, found

    while True:
        change, found = await under_lock(database, work)
        results += found
        if len(results) == len(entries):
            break
    if change.backlog:
        await under_lock(database, lambda transaction, end: asyncio.sleep(0))
    if not dry_run:
        # Readers do not see a commit all at once, so the head that they follow rises in a commit of its own.
        await database.rows(statement("writes/raise_head"), {"size": change.size, "epoch": change.epoch})
    return Receipt(results, change.size, change.epoch)


async def finish_interrupted(database: Database) -> None:
    """Raises the head if a crash came between a write's two commits."""
    ends = await database.rows(statement("reads/head_is_behind"), {})
    if len(ends) != 1:
        raise ExpectedError("STORE_DAMAGED", "The log's `LogEnd` node is missing. Run `graph-api rebuild`.")
    if ends[0][0]:
        await write(database, [])


async def _commit(transaction: Transaction, end: LogEnd, change: Change) -> None:
    def hashed() -> list[Any]:
        leaves = [(leaf_of(entry.fact.KIND, entry.body, time), time) for _, entry, time in change.logged]
        return list(segments_of(leaves, frontier))

    frontier = Frontier(end.size, end.frontier or b"")
    hashing = asyncio.get_running_loop().run_in_executor(None, hashed)  # while this waits for Neo4j
    await save(change)
    segments = await hashing
    extended = {
        "size": change.size,
        "frontier": frontier.packed,
        "counts": orjson.dumps(change.nodes.counts).decode(),
        "epoch": change.epoch,
        "backlog": packed_backlog(change.backlog),
    }
    await transaction.rows(statement("writes/extend_log"), end=extended, segments=segments)
