"""Writes a backup while the store serves."""

import tempfile
from base64 import b64encode
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import BinaryIO

import orjson

from graph_api.atomic import replacing
from graph_api.errors import ExpectedError
from graph_api.services.backups import archive
from graph_api.services.backups.archive import Header
from graph_api.store.db.database import Database
from graph_api.store.db.files import file_bytes
from graph_api.store.db.migrations import FORMAT
from graph_api.store.private import dump_private
from graph_api.store.read.log import all_leaves, identity_of_log, root_hash
from graph_api.store.write.writer import write

Progress = Callable[[str, int, int], None]

_ROWS_AT_ONCE = 1000


async def back_up(database: Database, path: Path, progress: Progress = lambda stage, done, total: None) -> Header:
    with replacing(path) as file:
        while True:
            # An empty write waits for the one in progress. The epoch changes with every erasure, and a copy made
            # across one would lack a text that its log does not erase.
            _, size, epoch = await write(database, [])
            root = b64encode(await root_hash(database, size)).decode()
            header = Header(FORMAT, (await identity_of_log(database)).origin, size, root)
            await _copy(database, file, header, progress)
            if (await write(database, [])).epoch == epoch:
                break
            file.seek(0)
            file.truncate()
        try:
            return archive.checked(file, Path("The copy"))
        except ExpectedError as error:
            raise ExpectedError("LOG_DAMAGED", f"{error.message} Run `graph-api audit` on this store.") from None


async def _copy(database: Database, file: BinaryIO, header: Header, progress: Progress) -> None:
    with archive.writing(file, header) as writer:
        done = 0
        async for leaves in all_leaves(database, header.size):
            for snapshot in archive.snapshots_in(leaves):
                with tempfile.SpooledTemporaryFile(2**24) as content:
                    async for piece in file_bytes(database, snapshot.digest):
                        content.write(piece)
                    writer.add(f"{archive.SNAPSHOTS}/{snapshot.digest.removeprefix('sha256:')}", content)
            writer.add_bytes(f"{archive.LOG}/{done}", b"\n".join(leaves))
            done += len(leaves)
            progress("Copying the log", done, header.size)
        rows, numbers = [], count()
        async for row in dump_private(database):
            rows.append(orjson.dumps(row))
            if len(rows) == _ROWS_AT_ONCE:
                writer.add_bytes(f"{archive.PRIVATE}/{next(numbers)}", b"\n".join(rows))
                rows.clear()
        if rows:
            writer.add_bytes(f"{archive.PRIVATE}/{next(numbers)}", b"\n".join(rows))
