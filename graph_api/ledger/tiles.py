"""The tree in tiles of 256 hashes, and their paths (C2SP tlog-tiles)."""

import re
from collections.abc import Sequence
from typing import NamedTuple, Self

from graph_api.ledger.merkle import Frontier, Subtree

TILE_HEIGHT = 8
TILE = 1 << TILE_HEIGHT

_NUMBER = re.compile(r"(?P<index>(?:x[0-9]{3}/){0,6}[0-9]{3})(?:\.p/(?P<width>[1-9][0-9]{0,2}))?")


class Tile(NamedTuple):
    """At level 0 a tile holds the hashes of leaves. Above, each hash is the root of a full tile of the level below."""

    level: int
    number: int
    width: int = TILE

    @classmethod
    def of_log(cls, size: int, level: int, number: int) -> Self:
        return cls(level, number, min(TILE, (size >> TILE_HEIGHT * level) - number * TILE))

    @classmethod
    def parse(cls, level: int, path: str) -> Self | None:
        """Only the one spelling that `path` gives, so that a cache holds each tile once."""
        found = _NUMBER.fullmatch(path)
        tile = found and cls(level, int(re.sub("[x/]", "", found["index"])), int(found["width"] or TILE))
        return tile if tile and tile.path == path else None

    @property
    def path(self) -> str:
        """What follows the level, such as `x001/x234/067.p/8`."""
        *thousands, last = (group.zfill(3) for group in f"{self.number:,}".split(","))
        return "".join(f"x{group}/" for group in thousands) + last + (f".p/{self.width}" if self.width < TILE else "")

    @property
    def start(self) -> int:
        return self.number * TILE << TILE_HEIGHT * self.level

    @property
    def end(self) -> int:
        """The size of the shortest log that has this tile."""
        return self.start + (self.width << TILE_HEIGHT * self.level)

    @property
    def subtrees(self) -> list[Subtree]:
        height = TILE_HEIGHT * self.level
        return [(height, self.start + (count << height)) for count in range(1, self.width + 1)]


def root_of(hashes: Sequence[bytes]) -> bytes:
    tree = Frontier()
    for each in hashes:
        tree.append(each)
    return tree.root()
