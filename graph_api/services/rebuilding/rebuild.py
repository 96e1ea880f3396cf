"""The one rebuild. It names nothing that is derived: it empties the graph and replays the log through the writer.

The store is closed to readers and other writers from its first change to its last. The `LogEnd` node says how far it
has come, in the same transactions that get it there, so calling it again after any failure finishes it.
"""

import asyncio
import secrets
import socket
from base64 import b64encode
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from functools import partial
from typing import Any, NamedTuple

from filelock import AsyncFileLock

from graph_api.errors import ExpectedError
from graph_api.ledger.checkpoint import Checkpoint
from graph_api.ledger.merkle import Frontier
from graph_api.progress import Progress, silent
from graph_api.services.rebuilding.checking import LogCheck
from graph_api.services.rebuilding.clearing import clear, wait_for_readers
from graph_api.services.rebuilding.sources import Leaves, Part, PrivateRows, Source, entry_in
from graph_api.store.db.database import Database, Transaction
from graph_api.store.db.files import keep_file
from graph_api.store.db.format import FORMAT
from graph_api.store.db.indexes import ensure_indexes
from graph_api.store.db.statements import statement
from graph_api.store.indexes import INDEXES
from graph_api.store.private import put_back, restore_private
from graph_api.store.read.log import all_leaves, identity_of_log, root_hash
from graph_api.store.store import Store
from graph_api.store.write.change import Entry
from graph_api.store.write.lock import lock, rebuilder, under_lock
from graph_api.store.write.writer import write

_ABANDONED_MILLIS = 60_000  # without a step, after which another machine may take a rebuild over


class State(NamedTuple):
    size: int  # of the log; during a rebuild, how much of it the graph has
    frontier: bytes | None
    kept: int | None  # the size of the log, while a rebuild in place is unfinished
    cleared: bool  # that rebuild has emptied the graph, so what it holds now is replayed
    place: str | None  # where an unfinished rebuild ran last
    idle_millis: int | None


@asynccontextmanager
async def sole_rebuilder(store: Store, progress: Progress = silent) -> AsyncIterator[State]:
    """Waits for any other process that is rebuilding this store. Decide what is left to do inside this block."""
    store.settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    async with AsyncFileLock(store.settings.data_dir / "rebuild.lock", mode=0o600):
        while True:
            state = await store.database.transact(_state)
            if state.place in (None, _place(store)) or (state.idle_millis or 0) > _ABANDONED_MILLIS:
                break
            progress("Waiting for another machine's rebuild", state.size, max(state.size, state.kept or 0))
            await asyncio.sleep(1)
        token = rebuilder.set(secrets.token_hex(16))
        try:
            yield state
        finally:
            rebuilder.reset(token)


async def rebuild(
    store: Store,
    state: State,
    source: Source | None = None,
    progress: Progress = silent,
    *,
    checkpoints: Sequence[Checkpoint] = (),
    strays: bool = False,
) -> None:
    """Call inside `sole_rebuilder`, which gives `state`.

    With a `source`, whose start the store's log must be, it adds the entries that are missing. Without one it works in
    place, once the store's own log has proved whole and true to `checkpoints`. For `strays`, see `clear`.
    """
    database = store.database
    in_place = source is None
    state = await _close(store, state, source or LogCheck(database, checkpoints), progress)
    if source is None:
        size, origin = state.kept or 0, (await identity_of_log(database)).origin
        source = Source(origin, size, await root_hash(database, size), partial(_own_log, database, size))
    if in_place and not state.cleared:
        await wait_for_readers(database, store.settings.deadline_seconds)
        await clear(database, progress, strays=strays)
        progress("Making the indexes", 0, len(INDEXES))
        await ensure_indexes(database, INDEXES)
        await database.transact(_rewind)
    await replay(database, source, progress)
    while await under_lock(database, lambda transaction, end: put_back(transaction)):
        pass
    if source.finish:
        await source.finish()
    await _open(database, {} if in_place else {"restoring": None})


def _place(store: Store) -> str:
    """Processes of one place take turns by a file's lock, which a killed one gives up at once."""
    return f"{socket.gethostname()}:{store.settings.data_dir.resolve()}"


async def _state(transaction: Transaction) -> State:
    [row] = await transaction.rows(statement("rebuild/state"), format=FORMAT)
    return State(*row)


async def _close(store: Store, seen: State, given: Source | LogCheck, progress: Progress) -> State:
    """Writers go on while most of the log is checked."""
    check = given if isinstance(given, LogCheck) else None
    head = {}
    if isinstance(given, Source):
        head = {**given.head, "origin": given.origin, "restoring": b64encode(given.root).decode()}
    if check and seen.kept is None:
        await check.read_to(seen.size, progress)

    async def close(transaction: Transaction) -> State:
        state = await _state(transaction)
        if check is None and state.size != seen.size:
            raise ExpectedError("REBUILD_FAILED", "Something else is writing to this store. Nothing was changed.")
        if check and state.kept is None:
            await check.read_to(state.size, silent)
            check.check_end(state.frontier, (await identity_of_log(store.database)).stored_size or 0)
            state = state._replace(kept=state.size)
        claim = {"rebuilder": rebuilder.get(), "place": _place(store), "format": FORMAT, "head": head}
        await transaction.rows(statement("rebuild/close"), size=state.size, kept=state.kept, **claim)
        return state

    return await store.database.transact(close)


async def _own_log(database: Database, size: int, start: int) -> AsyncIterator[Part]:
    async for leaves in all_leaves(database, size, start):
        yield Leaves(leaves)


async def _rewind(transaction: Transaction) -> None:
    await lock(transaction)
    await transaction.rows(statement("rebuild/rewind"), format=FORMAT)


async def replay(database: Database, source: Source, progress: Progress) -> None:
    """Adds the entries that are missing. A mirror does this while it serves."""
    size = (await _end(database)).size
    async for part in source.parts(size):
        if isinstance(part, Leaves):
            size = await _write_at(database, size, part.leaves)
            progress("Replaying the log", size, source.size)
        elif isinstance(part, PrivateRows):
            await restore_private(database, part.rows)
        else:
            await keep_file(database, part)
    if (end := await _end(database)).size != source.size or end.root() != source.root:
        raise _diverged("The replay does not give the log's root hash")


async def _end(database: Database) -> Frontier:
    """Taking the lock also finishes a write that was cut short."""
    return await under_lock(database, lambda _, end: asyncio.sleep(0, Frontier(end.size, end.frontier or b"")))


async def _write_at(database: Database, size: int, leaves: Sequence[bytes]) -> int:
    entries: list[Entry[Any]] = []
    for index, leaf in enumerate(leaves, size):
        try:
            entries.append(entry_in(leaf))
        except ValueError as error:
            raise _diverged(f"Entry {index}: {error}") from None
    receipt = await write(database, entries)
    for index, result in enumerate(receipt.results, size):
        if isinstance(result, ExpectedError):
            raise _diverged(f"Entry {index} was refused: {result.message.rstrip('.')}")
    if receipt.size != (size := size + len(entries)):
        raise _diverged(f"An entry below {size:,} repeats an earlier one")
    return size


async def _open(database: Database, head: dict[str, None]) -> None:
    """A server of release 0.1 never looks at the format again, and would misread the new graph.

    So if one may be running, the head's `epoch`, which only it reads, gets a date that its driver fails on.
    """
    fence = await database.rows(statement("rebuild/other_clients"), {}) == [[True]]
    await under_lock(
        database, lambda transaction, end: transaction.rows(statement("rebuild/open"), fence=fence, head=head)
    )


def _diverged(cause: str) -> ExpectedError:
    return ExpectedError("REBUILD_FAILED", f"{cause}. The log is as it was, and nothing of this replay is served.")
