"""A server's log, read through its tiles.

Only the pinned key is trusted. It signs the root, the root covers the last tile of each level, each tile covers
those below it, and the lowest cover the entries. Nothing is handed on before that chain holds.
"""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, Iterable, Sequence
from itertools import islice
from typing import Self

from graph_api.client.server import Server
from graph_api.errors import ExpectedError
from graph_api.ledger import merkle
from graph_api.ledger.checkpoint import MAX_NOTE_LENGTH, Checkpoint, VerifierKey
from graph_api.ledger.cosignatures import WitnessKey, require_cosignatures
from graph_api.ledger.merkle import HASH_SIZE, Subtree
from graph_api.ledger.tiles import TILE, TILE_HEIGHT, Tile, root_of

MOST_TILE_BYTES = 2**29  # of 256 entries; a manifest has a million at most
_TILES_AHEAD = 4


class RemoteLog:
    """The log at one checkpoint. It holds two tiles of each level, however long the log is."""

    def __init__(self, server: Server, note: str, checkpoint: Checkpoint, last: dict[Tile, list[bytes]]) -> None:
        self.note = note
        self.checkpoint = checkpoint
        self._server = server
        self._last = last
        self._recent: dict[int, tuple[Tile, list[bytes]]] = {}

    @classmethod
    async def open(cls, server: Server, key: VerifierKey, witnesses: Sequence[WitnessKey] = ()) -> Self:
        """At the head, or if witnesses are required, at the last checkpoint that was cosigned."""
        path = "/log/checkpoint" if witnesses else "/checkpoint"
        return await cls.at(server, (await server.get(path, MAX_NOTE_LENGTH)).decode(errors="replace"), key, witnesses)

    @classmethod
    async def at(cls, server: Server, note: str, key: VerifierKey, witnesses: Sequence[WitnessKey] = ()) -> Self:
        checkpoint = key.open(note)
        require_cosignatures(note, witnesses)
        subtrees = merkle.root_subtrees(checkpoint.size)
        tiles = {_tile_of(subtree, checkpoint.size) for subtree in subtrees}
        log = cls(server, note, checkpoint, {tile: await _fetch_hashes(server, tile) for tile in tiles})
        if merkle.root(checkpoint.size, await log.subtree_hashes(subtrees)) != checkpoint.root:
            message = f"The server's tiles do not give the root that it signed for {checkpoint.size:,} entries."
            raise ExpectedError("BAD_PROOF", message)
        return log

    async def check_extends(self, earlier: Checkpoint) -> None:
        size = self.checkpoint.size
        if earlier.size > size:
            message = f"The log was shortened: it had {earlier.size:,} entries, and now has {size:,}."
            raise ExpectedError("LOG_CONTRADICTED", message)
        if merkle.root(earlier.size, await self.subtree_hashes(merkle.root_subtrees(earlier.size))) != earlier.root:
            message = f"The log has forked: its first {earlier.size:,} entries are not those of the earlier checkpoint."
            raise ExpectedError("LOG_CONTRADICTED", message)

    async def leaves(self, start: int = 0) -> AsyncGenerator[list[bytes]]:
        """From `start` to the checkpoint's size, a tile at a time. The next few are fetched meanwhile."""
        size = self.checkpoint.size
        numbers = range(start // TILE, -(-size // TILE) if start < size else 0)
        fetches = (asyncio.create_task(self._checked_leaves(Tile.of_log(size, 0, number))) for number in numbers)
        ahead = deque(islice(fetches, _TILES_AHEAD))
        try:
            for number in numbers:
                leaves = await ahead.popleft()
                ahead.extend(islice(fetches, 1))
                yield leaves[max(start - number * TILE, 0) :]
        finally:
            for fetch in ahead:
                fetch.cancel()
            await asyncio.gather(*ahead, return_exceptions=True)

    async def subtree_hashes(self, subtrees: Iterable[Subtree]) -> dict[Subtree, bytes]:
        found = {}
        for height, end in subtrees:
            tile = _tile_of((height, end), self.checkpoint.size)
            stop = (end - tile.start) >> TILE_HEIGHT * tile.level
            found[height, end] = root_of((await self._hashes(tile))[stop - (1 << height % TILE_HEIGHT) : stop])
        return found

    async def _hashes(self, tile: Tile) -> list[bytes]:
        if tile in self._last:
            return self._last[tile]
        if (recent := self._recent.get(tile.level)) and recent[0] == tile:
            return recent[1]
        hashes = await _fetch_hashes(self._server, tile)
        [expected] = (await self.subtree_hashes([(TILE_HEIGHT * (tile.level + 1), tile.end)])).values()
        if root_of(hashes) != expected:
            message = f"The hashes of entries {tile.start} to {tile.end - 1} are not those under the signed root."
            raise ExpectedError("BAD_PROOF", message)
        self._recent[tile.level] = tile, hashes
        return hashes

    async def _checked_leaves(self, tile: Tile) -> list[bytes]:
        hashes = await self._hashes(tile)
        *leaves, rest = (await self._server.get(f"/log/entries/{tile.path}", MOST_TILE_BYTES)).split(b"\n", tile.width)
        for index, expected in enumerate(hashes):
            if index >= len(leaves) or merkle.leaf_hash(leaves[index]) != expected:
                raise ExpectedError("BAD_PROOF", f"Entry {tile.start + index} is not the one under the signed root.")
        if rest:
            raise ExpectedError("BAD_PROOF", f"The server sent more than entries {tile.start} to {tile.end - 1}.")
        return leaves


def _tile_of(subtree: Subtree, size: int) -> Tile:
    level = subtree[0] // TILE_HEIGHT
    return Tile.of_log(size, level, (subtree[1] - 1) >> TILE_HEIGHT * (level + 1))


async def _fetch_hashes(server: Server, tile: Tile) -> list[bytes]:
    path = f"/log/tile/{tile.level}/{tile.path}"
    packed = await server.get(path, TILE * HASH_SIZE)
    if len(packed) != tile.width * HASH_SIZE:
        raise ExpectedError("BAD_PROOF", f"Expected {tile.width * HASH_SIZE} bytes at {path}, found {len(packed)}.")
    return [packed[start : start + HASH_SIZE] for start in range(0, len(packed), HASH_SIZE)]
