"""Where a rebuild takes its entries from."""

from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from typing import Any, NamedTuple

from graph_api.importers.files import UpstreamFile
from graph_api.ledger.leaves import leaf_of, read_leaf
from graph_api.store.private import Row
from graph_api.store.write.change import Entry, entry_of


class Leaves(NamedTuple):
    """The next entries, no more than suit one write."""

    leaves: list[bytes]


class PrivateRows(NamedTuple):
    rows: list[Row]


Part = UpstreamFile | Leaves | PrivateRows


class Source(NamedTuple):
    """A log that whoever made this has checked.

    `parts(start)` gives its entries from `start` on. A snapshot's bytes come before its entry, and a private row after
    that of its node. `finish` runs once the root hash is confirmed, just before the store opens.
    """

    origin: str
    size: int
    root: bytes
    parts: Callable[[int], AsyncIterator[Part]]
    finish: Callable[[], Awaitable[None]] | None = None
    head: Mapping[str, str] = {}  # properties that the `Head` node gets as the store closes


def entry_in(leaf: bytes) -> Entry[Any]:
    """Raises `ValueError` unless writing the entry gives this very leaf."""
    try:
        entry = entry_of(*read_leaf(leaf))
    except Exception as error:  # a leaf may hold anything that someone has put there
        raise ValueError(f"it is not a fact that this release can read: {error!r}") from None
    if leaf_of(entry.fact.KIND, entry.body, str(entry.time)) != leaf:
        raise ValueError("this release would write it differently")
    return entry
