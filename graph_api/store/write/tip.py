"""The writers' lock, and the work that a very large correction leaves for whoever holds it next."""

from collections.abc import Awaitable, Callable
from typing import NamedTuple, TypeVar

import orjson

from graph_api.store.db.database import Database, Transaction
from graph_api.store.db.statements import statement
from graph_api.store.model import graph
from graph_api.store.write import corrections
from graph_api.store.write.change import Backlog, Change
from graph_api.store.write.draft import Draft
from graph_api.store.write.runs import revise_runs
from graph_api.store.write.summaries import update_groups

Result = TypeVar("Result")


class Tip(NamedTuple):
    size: int
    frontier: bytes | None
    micros: int
    counts: str  # JSON
    epoch: int


async def under_lock(database: Database, work: Callable[[Transaction, Tip], Awaitable[Result]]) -> Result:
    """Runs `work` in a transaction that holds the lock, at a time when the graph has caught up with the log."""

    async def take_turn(transaction: Transaction) -> list[Result]:
        [[*tip, backlog]] = await transaction.rows(statement("writes/lock_tip"))
        if backlog is None:
            return [await work(transaction, Tip(*tip))]
        await _work_off(transaction, Tip(*tip), Backlog(*orjson.loads(backlog)))
        return []

    while not (done := await database.transact(take_turn)):
        pass
    return done[0]


def packed_backlog(backlog: Backlog | None) -> str | None:
    return backlog and orjson.dumps(tuple(backlog)).decode()


async def _work_off(transaction: Transaction, tip: Tip, backlog: Backlog) -> None:
    """One stretch of it. The correction is the log's last entry, and the head stays below it until the end."""
    label, digest, start = backlog
    end, path = start + corrections.MOST_RUNS_AT_ONCE, graph.PATH_TO_RUNS[graph.KINDS[label]]
    text = statement("writes/runs_resting_between", label=label, path=path)
    [[runs]] = await transaction.rows(text, digest=digest, start=start, end=end)
    change = Change(Draft(transaction, orjson.loads(tip.counts)), tip.size, tip.epoch, "")
    await revise_runs(change, runs)
    await update_groups(change)
    await change.draft.flush()
    left = backlog._replace(start=end) if end < tip.size else None
    await transaction.rows(statement("writes/extend_log"), tip={"backlog": packed_backlog(left)}, segments=[])
