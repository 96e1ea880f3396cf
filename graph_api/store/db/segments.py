"""The log as stored: `LogSegment` nodes, each with leaves of one write and one tile of 256."""

from collections.abc import Iterator, Sequence
from compression import zstd
from typing import Any

from graph_api.ledger.merkle import HASH_SIZE, Frontier, leaf_hash
from graph_api.ledger.tiles import TILE, TILE_HEIGHT
from graph_api.times import micros_of


def segments_of(leaves: Sequence[tuple[bytes, str]], frontier: Frontier) -> Iterator[dict[str, Any]]:
    """Appends leaves, given with their times, to `frontier`.

    `hashes` holds the leaves' hashes. `subtrees` holds those of the subtrees of a tile or more that end here.
    """
    held: list[bytes] = []
    hashes: list[bytes] = []
    for index, (leaf, time) in enumerate(leaves, 1):
        completed = frontier.append(leaf_hash(leaf))
        held.append(leaf)
        hashes.append(completed[0])
        if frontier.size % TILE == 0 or index == len(leaves) or leaves[index][1] != time:
            yield {
                "start": frontier.size - len(held),
                "end": frontier.size,
                "micros": micros_of(time),
                "leaves": zstd.compress(b"\n".join(held), 1),
                "hashes": b"".join(hashes),
                "subtrees": b"".join(completed[TILE_HEIGHT:]) or None,
            }
            held, hashes = [], []


def leaves_in(segment: bytes) -> list[bytes]:
    return zstd.decompress(segment).split(b"\n")


def hashes_in(packed: bytes | None) -> list[bytes]:
    return [packed[start : start + HASH_SIZE] for start in range(0, len(packed), HASH_SIZE)] if packed else []
