"""Checkpoints with their witnesses' cosignatures. The last one that was cosigned is kept beside the log's key."""

import asyncio
import re
import time
from pathlib import Path

from graph_api.atomic import replacing
from graph_api.ledger.leaves import read_leaf
from graph_api.services.log_key import KeyFolder, checkpoint, log_origin
from graph_api.store.read.log import leaves_at
from graph_api.store.store import Store
from graph_api.times import micros_of

MOST_LAG_SECONDS = 10


async def cosigned_checkpoint(store: Store, size: int | None = None) -> str:
    """Of the head, or of an earlier `size`. It waits for no witness, so it may have no cosignature."""
    note, kept = await checkpoint(store, size), await kept_cosigned(store)
    return kept if kept.startswith(note) else note


async def cosigned_size(store: Store, least: int, most: int) -> int:
    """The size of the last cosigned checkpoint if it lies between these, or else `most`."""
    found = re.match(r".*\n([0-9]{1,19})\n", await kept_cosigned(store))
    return int(found[1]) if found and least <= int(found[1]) <= most else most


async def watched_checkpoint(store: Store) -> str:
    """The last cosigned one, since a busy log's head never is. But witnesses that fall behind hold nobody back."""
    head = (await store.reader.head()).size
    size = await cosigned_size(store, 0, head)
    if size < head:
        waiting = read_leaf((await leaves_at(store.database, [size]))[size])
        if abs(time.time() - micros_of(waiting.time) / 1e6) > MOST_LAG_SECONDS:
            size = head
    return await cosigned_checkpoint(store, size)


async def keep_cosigned(store: Store, note: str) -> None:
    def write(path: Path) -> None:
        with replacing(path) as file:
            file.write(note.encode())

    await asyncio.to_thread(write, await _file(store))


async def kept_cosigned(store: Store) -> str:
    path = await _file(store)
    return path.read_text(encoding="utf-8", errors="replace") if path.exists() else ""


async def _file(store: Store) -> Path:
    return KeyFolder(store.settings.data_dir, await log_origin(store)).key_file.with_name("cosigned")
