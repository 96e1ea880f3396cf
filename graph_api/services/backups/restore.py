"""Replays a backup through the write path."""

from base64 import b64encode
from collections.abc import Sequence
from itertools import groupby
from typing import IO, Any, BinaryIO, Literal, cast

import orjson

from graph_api.errors import ExpectedError
from graph_api.importers.files import UpstreamFile
from graph_api.ledger.checkpoint import SignerKey
from graph_api.ledger.leaves import leaf_of, read_leaf
from graph_api.services.backups import archive
from graph_api.services.backups.archive import Header
from graph_api.services.backups.backup import Progress
from graph_api.services.log_key import KeyFolder, adopt_key, amend_head, check_origin
from graph_api.store.db.database import Database
from graph_api.store.db.files import keep_file
from graph_api.store.private import restore_private
from graph_api.store.read.log import identity_of_log, root_hash
from graph_api.store.store import Store
from graph_api.store.write.change import Entry, entry_of
from graph_api.store.write.corrections import goes_alone
from graph_api.store.write.writer import write

KeySource = Literal["given", "held", "new"]


async def restore(
    store: Store,
    file: BinaryIO,
    header: Header,
    signer: SignerKey | None = None,
    progress: Progress = lambda stage, done, total: None,
) -> KeySource:
    """`header` is what `archive.checked` gave for this file. Until this returns, the store opens for nothing else."""
    database, log = store.database, await identity_of_log(store.database)
    if signer:
        check_origin(signer, header.origin)
    if log.size and (log.restoring, log.origin) != (header.root_hash, header.origin):
        holds = "a part of another backup" if log.restoring else f"{log.size:,} entries"
        raise ExpectedError(
            "STORE_NOT_EMPTY",
            f"This store holds {holds}, and a restore needs an empty one. Nothing was changed. Set "
            "GRAPH_API_DATA_DIR to a new folder, or GRAPH_API_NEO4J_URI to an empty database.",
        )
    held = KeyFolder(store.settings.data_dir, header.origin).signer()
    await amend_head(database, origin=header.origin, restoring=header.root_hash)
    start = 0
    for folder, _, content in archive.members(file):
        if folder == archive.SNAPSHOTS:
            await keep_file(database, UpstreamFile.from_stream(cast(BinaryIO, content)))
        elif folder == archive.LOG:
            start = await _replay(database, content, start, log.size)
            progress("Replaying the log", start, header.size)
        elif folder == archive.PRIVATE:
            await restore_private(database, map(orjson.loads, content))
    if b64encode(await root_hash(database, header.size)).decode() != header.root_hash:
        raise _diverged("The restored log does not have the backup's root hash.")
    await adopt_key(store, signer or held or SignerKey.generate(header.origin))
    await amend_head(database, restoring=None)
    return "given" if signer else "held" if held else "new"


async def _replay(database: Database, content: IO[bytes], start: int, restored: int) -> int:
    """Skips the first `restored` entries of the log, which an interrupted restore has written."""
    leaves = content.read().split(b"\n")
    end, first = start + len(leaves), max(start, restored)
    entries = []
    for index, leaf in enumerate(leaves[first - start :], first):
        entries.append(entry := entry_of(*read_leaf(leaf)))
        if leaf_of(entry.fact.KIND, entry.body, str(entry.time)) != leaf:
            raise _diverged(f"This release would write entry {index} differently.")
    for alone, neighbours in groupby(entries, goes_alone):
        for together in [[entry] for entry in neighbours] if alone else [list(neighbours)]:
            first = await _write_at(database, together, first)
    return end


async def _write_at(database: Database, entries: Sequence[Entry[Any]], start: int) -> int:
    results, size, _ = await write(database, entries)
    for index, result in enumerate(results, start):
        if isinstance(result, ExpectedError):
            raise _diverged(f"Entry {index} was refused: {result.message}")
    if size != (end := start + len(entries)):
        raise _diverged(f"The log has {size:,} entries, not {end:,}: something else is writing to this store.")
    return end


def _diverged(cause: str) -> ExpectedError:
    return ExpectedError("RESTORE_FAILED", f"{cause} Restore again, into an empty store that nothing else uses.")
