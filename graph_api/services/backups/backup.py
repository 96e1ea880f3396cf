"""Writes a backup while the store serves."""

import tempfile
from base64 import b64encode
from itertools import count, islice
from pathlib import Path
from typing import IO, BinaryIO

import orjson

from graph_api.atomic import replacing
from graph_api.errors import ExpectedError
from graph_api.progress import Progress, silent
from graph_api.services.backups import archive
from graph_api.services.backups.archive import Header
from graph_api.store.db.database import Database, Transaction
from graph_api.store.db.files import erased_at, file_bytes
from graph_api.store.db.format import FORMAT
from graph_api.store.private import dump_private, dump_rest
from graph_api.store.read.log import all_leaves, identity_of_log, refuse_on_mirror, root_hash
from graph_api.store.write.lock import LogEnd, under_lock

_ROWS_AT_ONCE = 1000


async def back_up(database: Database, path: Path, progress: Progress = silent) -> Header:
    await refuse_on_mirror(database)
    with replacing(path) as file, tempfile.TemporaryFile(dir=path.resolve().parent) as private:
        size = await _dump(database, private)
        root = b64encode(await root_hash(database, size)).decode()
        await _copy(
            database, file, Header(FORMAT, (await identity_of_log(database)).origin, size, root), private, progress
        )
        try:
            return archive.checked(file, Path("The copy"))
        except ExpectedError as error:
            raise ExpectedError("LOG_DAMAGED", f"{error.message} Run `graph-api audit` on this store.") from None


async def _dump(database: Database, file: IO[bytes]) -> int:
    """Writes the private rows, and returns a log size at which each text is either among them or erased.

    They are all that can change under a backup, so they go first, and only the last few while writers wait.
    """
    since = (await identity_of_log(database)).size
    async for row in dump_private(database):
        file.write(orjson.dumps(row) + b"\n")

    async def finish(transaction: Transaction, end: LogEnd) -> tuple[int, list[bytes]]:
        return end.size, [orjson.dumps(row) + b"\n" async for row in dump_rest(database, since)]

    size, rest = await under_lock(database, finish)
    file.writelines(rest)
    file.seek(0)
    return size


async def _copy(database: Database, file: BinaryIO, header: Header, private: IO[bytes], progress: Progress) -> None:
    with archive.writing(file, header) as writer:
        done = 0
        async for leaves in all_leaves(database, header.size):
            for snapshot in archive.snapshots_in(leaves):
                if (erased := await erased_at(database, snapshot.digest)) is not None:
                    if erased >= header.size:
                        raise ExpectedError(
                            "SNAPSHOT_MISSING", "A snapshot was erased during the backup. Run it again."
                        )
                    continue
                with tempfile.SpooledTemporaryFile(2**24) as content:
                    async for piece in file_bytes(database, snapshot.digest):
                        content.write(piece)
                    writer.add(f"{archive.SNAPSHOTS}/{snapshot.digest.removeprefix('sha256:')}", content)
            writer.add_bytes(f"{archive.LOG}/{done}", b"\n".join(leaves))
            done += len(leaves)
            progress("Copying the log", done, header.size)
        numbers = count()
        while rows := b"".join(islice(private, _ROWS_AT_ONCE)):
            writer.add_bytes(f"{archive.PRIVATE}/{next(numbers)}", rows.rstrip())
