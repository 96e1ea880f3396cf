"""Reads the log: whose it is, its leaves, and the hashes that proofs are made of."""

from collections.abc import AsyncIterator, Collection, Iterable
from compression.zstd import ZstdError
from typing import NamedTuple

from graph_api.errors import ExpectedError
from graph_api.ledger import merkle
from graph_api.ledger.leaves import in_batches
from graph_api.ledger.merkle import Subtree
from graph_api.ledger.tiles import TILE, TILE_HEIGHT
from graph_api.store.db.database import Database, Rows
from graph_api.store.db.format import FORMAT
from graph_api.store.db.head import being_rebuilt, read_only_mirror
from graph_api.store.db.segments import hashes_in, leaves_in
from graph_api.store.db.statements import statement


class LogIdentity(NamedTuple):
    origin: str
    verifier_key: str | None  # None until the first checkpoint
    stored_size: int | None  # None until a rebuild has finished
    restoring: str | None  # the root hash that an unfinished restore is heading for
    format: int
    mirror_of: str | None  # the address of the server that this store is a copy of
    mirrored: int | None  # the size of the last checkpoint that it holds in full

    @property
    def size(self) -> int:
        if self.stored_size is None:
            raise being_rebuilt()
        return self.stored_size

    @property
    def whole(self) -> bool:
        return self.stored_size is not None and not self.restoring and self.format == FORMAT


async def identity_of_log(database: Database) -> LogIdentity:
    [row] = await database.rows(statement("log/identity"), {})
    return LogIdentity(*row)


async def refuse_on_mirror(database: Database) -> None:
    if origin := (await identity_of_log(database)).mirror_of:
        raise read_only_mirror(origin)


async def leaves_at(database: Database, indexes: Collection[int]) -> dict[int, bytes]:
    rows = await database.rows(statement("log/leaves_at"), {"indexes": list(indexes)}) if indexes else []
    return _picked(rows, indexes)


async def leaves_between(database: Database, start: int, end: int) -> list[bytes]:
    rows = await database.rows(statement("reads/log_segments"), {"start": start, "end": end})
    return list(_picked(rows, range(start, end)).values())


def all_leaves(database: Database, size: int, start: int = 0) -> AsyncIterator[list[bytes]]:
    """In lists that each suit one write."""

    async def tiles() -> AsyncIterator[list[bytes]]:
        for first in range(start, size, TILE):
            yield await leaves_between(database, first, min(first + TILE, size))

    return in_batches(tiles())


async def subtree_hashes(database: Database, subtrees: Iterable[Subtree]) -> dict[Subtree, bytes]:
    """In one round trip: a hash for each subtree of a tile or more, and the tiles that hold the smaller ones."""
    wanted = set(subtrees)
    tiles = {(end - 1) // TILE * TILE for height, end in wanted if height < TILE_HEIGHT}
    ends = {end for height, end in wanted if height >= TILE_HEIGHT}
    [[segments, large]] = await database.rows(statement("log/hashes"), {"tiles": list(tiles), "ends": list(ends)})
    leaves = {index: each for start, packed in segments for index, each in enumerate(hashes_in(packed), start)}
    found = {(height, end): each for end, packed in large for height, each in enumerate(hashes_in(packed), TILE_HEIGHT)}

    def hash_of(height: int, end: int) -> bytes:
        if (height, end) not in found and height < TILE_HEIGHT:
            found[height, end] = (
                merkle.node_hash(hash_of(height - 1, end - (1 << height - 1)), hash_of(height - 1, end))
                if height
                else leaves[end - 1]
            )
        return found[height, end]

    try:
        return {subtree: hash_of(*subtree) for subtree in wanted}
    except KeyError:
        raise _damaged() from None


async def root_hash(database: Database, size: int) -> bytes:
    return merkle.root(size, await subtree_hashes(database, merkle.root_subtrees(size)))


async def inclusion_proofs(database: Database, indexes: Collection[int], size: int) -> dict[int, list[bytes]]:
    needed = [subtree for index in indexes for subtree in merkle.inclusion_subtrees(index, size)]
    hashes = await subtree_hashes(database, needed)
    return {index: merkle.inclusion_proof(index, size, hashes) for index in indexes}


async def consistency_proof(database: Database, old_size: int, size: int) -> list[bytes]:
    hashes = await subtree_hashes(database, merkle.consistency_subtrees(old_size, size))
    return merkle.consistency_proof(old_size, size, hashes)


def _picked(segments: Rows, indexes: Collection[int]) -> dict[int, bytes]:
    try:
        held = (each for start, packed in segments for each in enumerate(leaves_in(packed), start))
        wanted = set(indexes)
        leaves = {index: leaf for index, leaf in held if index in wanted}
        return {index: leaves[index] for index in indexes}
    except KeyError, ZstdError:
        raise _damaged() from None


def _damaged() -> ExpectedError:
    return ExpectedError("LOG_DAMAGED", "A part of the stored log is missing. `graph-api audit` says which.")
