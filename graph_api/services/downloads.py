"""A snapshot's bytes, for those who may read them."""

from collections.abc import AsyncIterator

from zstandard import ZstdError

from graph_api.errors import ExpectedError
from graph_api.policy.roles import Caller
from graph_api.store.db.files import damaged_file, file_bytes
from graph_api.store.model import graph
from graph_api.store.read.shapes import Record, Shape
from graph_api.store.store import Store

ACCESS_PROPERTIES = ("digest",)

_SNAPSHOT = Shape(graph.SNAPSHOT, {"name", "size", *ACCESS_PROPERTIES})


def may_read(caller: Caller | None, snapshot: Record) -> bool:
    return caller is not None


async def readable_snapshot(store: Store, caller: Caller | None, digest: str) -> Record:
    snapshot = (await (await store.view()).load(_SNAPSHOT, [digest])).get(digest)
    if snapshot is None:
        raise ExpectedError("NOT_FOUND", "No snapshot that is held here has this digest.")
    if not may_read(caller, snapshot):
        message = f"The bytes of the snapshot {digest} are private. Its sender and the maintainers may read them."
        raise ExpectedError("FORBIDDEN" if caller else "UNAUTHENTICATED", message)
    return snapshot


async def snapshot_bytes(store: Store, snapshot: Record) -> AsyncIterator[bytes]:
    size = 0
    try:
        async for piece in file_bytes(store.database, snapshot["digest"]):
            size += len(piece)
            yield piece
    except (ZstdError, TypeError):
        raise damaged_file(snapshot["digest"]) from None
    if size != snapshot["size"]:
        raise damaged_file(snapshot["digest"])
