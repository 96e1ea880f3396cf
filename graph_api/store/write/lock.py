"""The writers' lock, and the work that a fact which reaches very many runs leaves for whoever holds it next."""

from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from typing import NamedTuple

import orjson

from graph_api.errors import ExpectedError
from graph_api.store.db.database import Database, Transaction
from graph_api.store.db.head import being_rebuilt
from graph_api.store.db.statements import statement
from graph_api.store.write.applying import work_off
from graph_api.store.write.change import Backlog
from graph_api.store.write.nodes import Nodes
from graph_api.store.write.storage import Neo4jStorage

# The id of the rebuild that this task belongs to. While the log's end names one, nothing else may write.
rebuilder: ContextVar[str | None] = ContextVar("rebuilder", default=None)


class LogEnd(NamedTuple):
    """Where the next write goes. Readers follow the head, which rises to here once that write is whole."""

    size: int
    frontier: bytes | None
    counts: str  # JSON
    epoch: int
    now: int  # microseconds, by Neo4j's clock
    mirror_of: str | None


async def lock(transaction: Transaction) -> tuple[LogEnd, str | None]:
    """Held until the transaction ends. Also gives the backlog, if there is one."""
    [[*end, backlog, owner]] = await transaction.rows(statement("writes/lock_log_end"))
    if owner != rebuilder.get():
        if rebuilder.get():
            raise ExpectedError("REBUILD_FAILED", "A process on another machine has taken this rebuild over.")
        raise being_rebuilt()
    return LogEnd(*end), backlog


async def under_lock[Result](database: Database, work: Callable[[Transaction, LogEnd], Awaitable[Result]]) -> Result:
    """Runs `work` in a transaction that holds the lock, at a time when the graph has caught up with the log."""

    async def take_turn(transaction: Transaction) -> list[Result]:
        end, backlog = await lock(transaction)
        if backlog is None:
            return [await work(transaction, end)]
        left = await work_off(Nodes(Neo4jStorage(transaction), {}), end.size, Backlog(*orjson.loads(backlog)))
        await transaction.rows(statement("writes/extend_log"), end={"backlog": packed_backlog(left)}, segments=[])
        return []

    while not (done := await database.transact(take_turn)):
        pass
    return done[0]


def packed_backlog(backlog: Backlog | None) -> str | None:
    return backlog and orjson.dumps(tuple(backlog)).decode()
