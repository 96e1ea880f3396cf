"""Rebuilds an empty store from a backup."""

from base64 import b64decode
from collections.abc import AsyncIterator
from functools import partial
from typing import BinaryIO, Literal, cast

import orjson

from graph_api.errors import ExpectedError
from graph_api.importers.files import UpstreamFile
from graph_api.ledger.checkpoint import SignerKey
from graph_api.progress import Progress, silent
from graph_api.services.backups import archive
from graph_api.services.backups.archive import Header
from graph_api.services.key_history import NOTHING_KNOWN, History, checkpoints_to_honour, second_history
from graph_api.services.log_key import KeyFolder, adopt_key
from graph_api.services.rebuilding.rebuild import rebuild, sole_rebuilder
from graph_api.services.rebuilding.sources import Leaves, Part, PrivateRows, Source
from graph_api.store.db.format import FORMAT
from graph_api.store.read.log import identity_of_log
from graph_api.store.store import Store

KeySource = Literal["given", "held", "new"]


async def restore(
    store: Store,
    file: BinaryIO,
    header: Header,
    signer: SignerKey | None = None,
    progress: Progress = silent,
    history: History = NOTHING_KNOWN,
) -> KeySource:
    """For `open_store`. `header` is what `archive.checked` gave for this file."""
    database, folder = store.database, KeyFolder(store.settings.data_dir, header.origin)
    async with sole_rebuilder(store, progress) as state:
        log = await identity_of_log(database)
        if (size := state.kept or state.size) and (log.restoring, log.origin) != (header.root_hash, header.origin):
            holds = "a part of another backup" if log.restoring else f"{size:,} entries"
            raise ExpectedError(
                "STORE_NOT_EMPTY",
                f"This store holds {holds}, and a restore needs an empty one. Nothing was changed. Set "
                "GRAPH_API_DATA_DIR to a new folder, or GRAPH_API_NEO4J_URI to an empty database.",
            )
        if known := signer or folder.signer():
            checkpoints = checkpoints_to_honour(folder, known, log, history)
            # A key that stays in its folder has its last checkpoint there, and will itself refuse to sign.
            for checkpoint in checkpoints if signer or history.since else []:
                if archive.root_at(file, checkpoint.size) != checkpoint.root:
                    raise second_history(checkpoint, "this backup")
        if log.format < FORMAT or state.kept is not None:
            await rebuild(store, state, None, progress)
            state = state._replace(size=size)
        adopt = partial(adopt_key, store, known or SignerKey.generate(header.origin))
        source = Source(header.origin, header.size, b64decode(header.root_hash), partial(_parts, file), adopt)
        await rebuild(store, state, source, progress)
    return "given" if signer else "held" if known else "new"


async def _parts(file: BinaryIO, start: int) -> AsyncIterator[Part]:
    position = 0
    for folder, _, content in archive.members(file):
        if folder == archive.SNAPSHOTS:
            yield UpstreamFile.from_stream(cast(BinaryIO, content))
        elif folder == archive.LOG:
            leaves = content.read().split(b"\n")
            yield Leaves(leaves[max(start - position, 0) :])
            position += len(leaves)
        elif folder == archive.PRIVATE:
            yield PrivateRows(list(map(orjson.loads, content)))
