"""The rebuilds in place: the one that a store of an older format needs, and the one that an operator asks for."""

from graph_api.errors import ExpectedError
from graph_api.progress import Progress, silent
from graph_api.services.log_key import KeyFolder
from graph_api.services.rebuilding.rebuild import rebuild, sole_rebuilder
from graph_api.store.read.log import LogIdentity, identity_of_log
from graph_api.store.store import Store


async def upgrade(store: Store, progress: Progress = silent) -> None:
    """For `open_store`. It also finishes a rebuild that was interrupted, or waits for one that is running."""
    log = await identity_of_log(store.database)
    if not (log if log.mirror_of else await _unless_restoring(store)).whole:  # a mirror's first copy is waited for
        async with sole_rebuilder(store, progress) as state:
            if not (await _unless_restoring(store)).whole:
                await rebuild(store, state, None, progress)


async def repair(store: Store, progress: Progress = silent) -> None:
    """For `open_store`. A log that was rewritten must not replace the graph that shows it, so the checkpoint counts."""
    async with sole_rebuilder(store, progress) as state:
        folder = KeyFolder(store.settings.data_dir, (await _unless_restoring(store)).origin)
        last = (signer := folder.signer()) and folder.last_checkpoint(signer)
        await rebuild(store, state, None, progress, checkpoints=[last] if last else [], strays=True)


async def _unless_restoring(store: Store) -> LogIdentity:
    if (log := await identity_of_log(store.database)).restoring:
        job = "mirror" if log.mirror_of else "restore"
        message = f"A {job} into this store has not finished. Run the same `graph-api {job}` again."
        raise ExpectedError("RESTORE_UNFINISHED", message)
    return log
