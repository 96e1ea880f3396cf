"""A snapshot's bytes, in compressed pieces: an excerpt is one seek, and a large file never sits in memory.

A compressed file is kept both as given, which its digest is of, and unpacked, which spans refer to.
"""

import asyncio
import gc
from collections.abc import AsyncIterator, Collection, Iterator, Sequence
from compression import zstd
from functools import partial
from itertools import count, islice

from graph_api.errors import ExpectedError
from graph_api.importers.files import UpstreamFile
from graph_api.store.db.database import Database
from graph_api.store.db.statements import statement

PIECE_BYTES = 256 * 1024
_PIECES_AT_ONCE = 32

Piece = tuple[str, str, bytes]  # its file's digest, its id, and its compressed bytes


def piece_id(digest: str, number: int, *, unpacked: bool) -> str:
    return f"{digest}/{'unpacked' if unpacked else 'file'}/{number}"


def pieces_of(file: UpstreamFile) -> Iterator[Piece]:
    for unpacked in (False, True) if file.compression else (False,):
        with file.unpacked() if unpacked else file.raw() as stream:
            for number, data in enumerate(iter(partial(stream.read, PIECE_BYTES), b"")):
                yield file.digest, piece_id(file.digest, number, unpacked=unpacked), zstd.compress(data, 1)


async def keep_pieces(database: Database, pieces: Iterator[Piece], *, late: bool = False) -> None:
    """Call before writing their file's snapshot. Until then nothing refers to them. Only a mirror is `late`."""
    text = statement("writes/file_pieces")
    while batch := await asyncio.to_thread(lambda: list(islice(pieces, _PIECES_AT_ONCE))):
        await database.transact(lambda transaction: transaction.rows(text, pieces=batch, late=late))
        if len(batch) == _PIECES_AT_ONCE:
            gc.collect(1)  # the driver leaves its buffers in cycles, of too few objects to set off a collection


async def keep_file(database: Database, file: UpstreamFile, *, late: bool = False) -> None:
    await keep_pieces(database, pieces_of(file), late=late)


async def erased_at(database: Database, digest: str) -> int | None:
    """The position of the erasure of these bytes' last snapshot; None while anyone's still holds them."""
    [[position]] = await database.rows(statement("reads/file_erased"), {"digest": digest})
    return None if position is None else int(position)


async def destroy_if_erased(database: Database, digest: str) -> None:
    await destroy_files(database, [digest], if_erased=True)


async def destroy_files(database: Database, digests: Collection[str], *, if_erased: bool = False) -> None:
    text = statement("writes/destroy_pieces")
    given = {"digests": list(digests), "ifErased": if_erased, "limit": _PIECES_AT_ONCE}
    while digests and await database.transact(lambda transaction: transaction.rows(text, **given)) != [[0]]:
        pass


async def file_bytes(database: Database, digest: str, *, unpacked: bool = False) -> AsyncIterator[bytes]:
    """The whole file, a piece at a time. `unpacked` is for a snapshot that has a compression."""
    for start in count(0, _PIECES_AT_ONCE):
        ids = [piece_id(digest, number, unpacked=unpacked) for number in range(start, start + _PIECES_AT_ONCE)]
        pieces = await _pieces(database, ids)
        for key in ids:
            if key not in pieces:
                return
            yield zstd.decompress(pieces[key])


async def excerpts(database: Database, places: Sequence[tuple[str, bool, Sequence[int]]]) -> list[bytes]:
    """The bytes at each (snapshot digest, whether it is compressed, span), in one round trip."""
    ids = [
        [piece_id(digest, number, unpacked=unpacked) for number in range(start // PIECE_BYTES, -(-end // PIECE_BYTES))]
        for digest, unpacked, (start, end) in places
    ]
    pieces = await _pieces(database, list({key for keys in ids for key in keys}))
    found = []
    for keys, (digest, _, (start, end)) in zip(ids, places, strict=True):
        offset = start % PIECE_BYTES
        try:
            found.append(b"".join([zstd.decompress(pieces[key]) for key in keys])[offset : offset + end - start])
        except KeyError, zstd.ZstdError:
            raise damaged_file(digest) from None
    return found


def damaged_file(digest: str) -> ExpectedError:
    return ExpectedError("SNAPSHOT_ALTERED", f"The stored bytes of the snapshot {digest} are missing or damaged.")


async def _pieces(database: Database, ids: list[str]) -> dict[str, bytes]:
    rows = await database.rows(statement("reads/file_pieces"), {"ids": ids}) if ids else []
    return dict(rows)
