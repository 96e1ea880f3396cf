"""Deletes the graph, in transactions of bounded size. Each leaves a state from which it can be begun again."""

import asyncio
import time
from functools import partial

from graph_api.progress import Progress
from graph_api.store import private
from graph_api.store.db.database import Database, Transaction
from graph_api.store.db.indexes import FORMER_LABELS
from graph_api.store.db.statements import statement
from graph_api.store.indexes import BOOKKEEPING, INDEXES
from graph_api.store.private import PRIVATE_PROPERTIES
from graph_api.store.write.lock import lock

_NODES_AT_ONCE = 2000
_EDGES_AT_ONCE = 20_000
_KEPT = sorted({kind.label for kind in BOOKKEEPING} | {*private.SET_ASIDE})
_NOT_KEPT = f"!({'|'.join(_KEPT)})"


async def wait_for_readers(database: Database, seconds: float) -> None:
    """An operation that found the head just before it was closed may have more statements to send."""
    deadline, quiet = time.monotonic() + seconds, 0
    while quiet < 5 and time.monotonic() < deadline:
        await asyncio.sleep(0.05)
        quiet = quiet + 1 if await database.rows(statement("rebuild/other_transactions"), {}) == [[0]] else 0


async def clear(database: Database, progress: Progress, *, strays: bool) -> None:
    """`strays` are the nodes of labels that no format has had. They may be another program's."""
    ours = {index.label for index in INDEXES if index.entity == "NODE"} | FORMER_LABELS
    labels = [*PRIVATE_PROPERTIES, *sorted(ours - {*_KEPT, *PRIVATE_PROPERTIES}), *([None] if strays else [])]
    counts = [await database.rows(statement("rebuild/count", label=label), {}) for label in labels if label]
    done, total = 0, sum(count for [[count]] in counts)
    for label in labels:
        while (deleted := await database.transact(partial(_delete_some, label))) is not None:
            progress("Deleting the old graph", done := done + deleted, max(done, total))
    while strays and await database.transact(_unlink_some):
        pass


async def _delete_some(label: str | None, transaction: Transaction) -> int | None:
    """How many nodes went; None once there are none."""
    await lock(transaction)
    text = statement("rebuild/detach", labels=f"{label}&{_NOT_KEPT}" if label else _NOT_KEPT)
    [[ids, edges]] = await transaction.rows(text, nodes=_NODES_AT_ONCE, edges=_EDGES_AT_ONCE)
    if edges == _EDGES_AT_ONCE:
        return 0
    if not ids:
        return None
    if label in PRIVATE_PROPERTIES:
        await private.set_aside(transaction, label, ids)
    await transaction.rows(statement("rebuild/delete"), ids=ids)
    return len(ids)


async def _unlink_some(transaction: Transaction) -> bool:
    await lock(transaction)
    return await transaction.rows(statement("rebuild/unlink"), edges=_EDGES_AT_ONCE) != [[0]]
