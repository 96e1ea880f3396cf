"""Brings a mirror up to its origin's checkpoint.

The first time is a rebuild. Later entries are replayed in the same way while the store serves. Its head rises only to
`Head.mirrored`, which moves once all up to a checkpoint is there: so readers are always at one that the origin signed.
"""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import aclosing, contextmanager
from functools import partial
from pathlib import Path
from typing import NoReturn

from filelock import FileLock, Timeout

from graph_api.client.log import RemoteLog
from graph_api.client.server import Server
from graph_api.errors import ExpectedError
from graph_api.ledger.checkpoint import MAX_NOTE_LENGTH, Checkpoint
from graph_api.ledger.cosignatures import cosigners
from graph_api.ledger.leaves import in_batches
from graph_api.ledger.merkle import Frontier
from graph_api.progress import Progress, silent
from graph_api.services.cosigned import keep_cosigned, kept_cosigned
from graph_api.services.log_key import KeyFolder, amend_head
from graph_api.services.mirroring.beside_log import settle
from graph_api.services.rebuilding.rebuild import State, rebuild, replay, sole_rebuilder
from graph_api.services.rebuilding.sources import Leaves, Part, Source
from graph_api.services.rebuilding.upgrade import upgrade
from graph_api.services.watching import Watch
from graph_api.store.db.statements import statement
from graph_api.store.read.log import LogIdentity, identity_of_log
from graph_api.store.store import Store
from graph_api.store.write.writer import finish_interrupted

_POLL_SECONDS = 1
_TROUBLE_SECONDS = 5
_ATTEMPTS = 3
# Waiting cures none of these.
_FINAL = {"LOG_CONTRADICTED", "BAD_CHECKPOINT", "BAD_SIGNATURE", "BAD_PROOF", "REBUILD_FAILED", "STORE_NOT_EMPTY"}


@contextmanager
def sole_mirror(data_dir: Path) -> Iterator[None]:
    data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        held = FileLock(data_dir / "mirror.lock", mode=0o600).acquire(timeout=0)
    except Timeout:
        raise ExpectedError("OVERLOADED", "Another `graph-api mirror` is running in this data folder.") from None
    with held:
        yield


class Mirror:
    def __init__(self, store: Store, origin: Server, watch: Watch) -> None:
        self._store = store
        self._origin = origin
        self._watch = watch
        self._seen = KeyFolder(store.settings.data_dir, watch.key.origin).seen(watch.key)
        self._head = {"mirrorOf": origin.url, "verifierKey": watch.key.text}

    async def start(self, progress: Progress = silent) -> Checkpoint:
        """For `open_store`."""
        async with sole_rebuilder(self._store, progress) as state:
            held = await self._own_log(state)
        if not held.restoring:
            await upgrade(self._store, progress)
        return await self._catch_up(progress)

    async def follow(self, reached: Callable[[Checkpoint], None], trouble: Callable[[ExpectedError], None]) -> NoReturn:
        """Waits out what may pass, such as an origin that is down, and tells `trouble` of it once."""
        copied, problem = None, None
        while True:
            await asyncio.sleep(_TROUBLE_SECONDS if problem else _POLL_SECONDS)
            try:
                if (notes := [await self._note(path) for path in ("/log/checkpoint", "/checkpoint")]) != copied:
                    reached(await self._catch_up(silent))
                copied, problem = notes, None
            except ExpectedError as error:
                if error.code in _FINAL:
                    raise
                if problem != (problem := error.message):
                    trouble(error)

    async def _catch_up(self, progress: Progress) -> Checkpoint:
        """A thing may be hidden just after the checkpoint, and the next checkpoint then accounts for its absence."""
        for _ in range(_ATTEMPTS - 1):
            try:
                return await self._copy(progress)
            except ExpectedError as error:
                if error.code != "WITHHELD":
                    raise
        return await self._copy(progress)

    async def _copy(self, progress: Progress) -> Checkpoint:
        store, watch = self._store, self._watch
        cosigned = await self._note("/log/checkpoint")  # first, so that it is not the later one
        log = await watch.open(self._origin, filter(None, [self._seen.latest()]))
        if watch.key.open(cosigned).size <= log.checkpoint.size:
            await watch.check_extends(log, cosigned)
        else:
            cosigned = log.note
        origin, size, root = log.checkpoint.origin, log.checkpoint.size, log.checkpoint.root
        async with sole_rebuilder(store, progress) as state:
            held = await self._own_log(state)
            await self._check_start(log, state)
            self._seen.add(log.note)  # before any entry is written, so that a fork of these has its evidence
            finish = partial(self._finish, held, size, cosigned, progress)
            source = Source(origin, size, root, partial(_parts, log), finish, self._head)
            if held.restoring or held.mirrored is None:
                await rebuild(store, state, source, progress)
                return log.checkpoint
        await replay(store.database, source, progress)
        await finish()
        await finish_interrupted(store.database)
        return log.checkpoint

    async def _own_log(self, state: State) -> LogIdentity:
        held = await identity_of_log(self._store.database)
        if held.origin != self._watch.key.origin if held.mirror_of else state.kept or state.size:
            holds = f"a mirror of another log, {held.origin}" if held.mirror_of else "a log of its own"
            message = f"This store holds {holds}. Nothing was changed. Set GRAPH_API_DATA_DIR to a new folder."
            raise ExpectedError("STORE_NOT_EMPTY", message)
        return held

    async def _check_start(self, log: RemoteLog, state: State) -> None:
        """The store's own entries count too: the checkpoints that were seen may be those of an earlier key."""
        if self._watch.witnesses and log.checkpoint.size < state.size:
            message = f"The witnesses have cosigned {log.checkpoint.size:,} entries, and the mirror has {state.size:,}."
            raise ExpectedError("NOT_WITNESSED", message)
        root = Frontier(state.size, state.frontier or b"").root()
        await log.check_extends(Checkpoint(log.checkpoint.origin, state.size, root))

    async def _finish(self, held: LogIdentity, size: int, cosigned: str, progress: Progress) -> None:
        database = self._store.database
        if lacking := await settle(database, self._origin, range(held.mirrored or 0, size), progress):
            message = f"{lacking.label} {lacking.key} at {self._origin.url}: {lacking.problem}."
            raise ExpectedError("WITHHELD", f"{message} The mirror stays where it was.")
        if news := bool(cosigners(cosigned)) and cosigned != await kept_cosigned(self._store):
            self._seen.add(cosigned)
            await keep_cosigned(self._store, cosigned)
        if news or (held.mirror_of, held.verifier_key) != tuple(self._head.values()):
            await amend_head(database, **self._head)  # answers that are cached hold the old ones
        await database.rows(statement("log/mirrored"), {"size": size})

    async def _note(self, path: str) -> str:
        return (await self._origin.get(path, MAX_NOTE_LENGTH)).decode(errors="replace")


async def _parts(log: RemoteLog, start: int) -> AsyncIterator[Part]:
    async with aclosing(log.leaves(start)) as tiles:
        async for leaves in in_batches(tiles):
            yield Leaves(leaves)
