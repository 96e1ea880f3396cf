"""A snapshot's bytes, for those who may read them."""

from collections.abc import AsyncIterator
from compression.zstd import ZstdError

from graph_api.errors import ExpectedError
from graph_api.policy.access import ACCESS_PROPERTIES, may_read
from graph_api.policy.roles import Caller
from graph_api.store.db.files import damaged_file, file_bytes
from graph_api.store.model import graph
from graph_api.store.read.log import identity_of_log
from graph_api.store.read.refs import copies_of
from graph_api.store.read.shapes import Record, Shape
from graph_api.store.store import Store

_SNAPSHOT = Shape(graph.SNAPSHOT, {"digest", "name", "size", *ACCESS_PROPERTIES})


async def readable_snapshot(store: Store, caller: Caller | None, digest: str) -> Record:
    copies = await copies_of(await store.view(), _SNAPSHOT, digest)
    if not copies:
        raise ExpectedError("NOT_FOUND", "No snapshot that is held here has this digest.")
    snapshot = next((each for each in copies if may_read(caller, each)), None)
    if all(each["erased"] for each in copies):
        raise ExpectedError("NOT_FOUND", f"The bytes of the snapshot {digest} are gone: they were erased.")
    if snapshot is None:
        message = f"The bytes of the snapshot {digest} are private. Its sender and the maintainers may read them."
        if origin := (await identity_of_log(store.database)).mirror_of:
            raise ExpectedError("FORBIDDEN", f"{message} This mirror does not hold them; its origin is {origin}")
        raise ExpectedError("FORBIDDEN" if caller else "UNAUTHENTICATED", message)
    return snapshot


async def snapshot_bytes(store: Store, snapshot: Record) -> AsyncIterator[bytes]:
    size = 0
    try:
        async for piece in file_bytes(store.database, snapshot["digest"]):
            size += len(piece)
            yield piece
    except ZstdError, TypeError:
        raise damaged_file(snapshot["digest"]) from None
    if size != snapshot["size"]:
        raise damaged_file(snapshot["digest"])
