"""Checks the bytes kept for a snapshot."""

import tempfile
from collections.abc import AsyncIterator
from compression.zstd import ZstdError
from hashlib import sha256
from pathlib import Path

from graph_api.importers.files import UpstreamFile
from graph_api.store.db.database import Database
from graph_api.store.db.files import PIECE_BYTES, erased_at, file_bytes
from graph_api.store.model.projection import Properties


async def snapshot_problem(database: Database, snapshot: Properties) -> str | None:
    digest = snapshot["digest"]
    if "erasedAt" not in snapshot:
        problem = await _bytes_problem(database, snapshot)
        return problem if problem and await erased_at(database, digest) is None else None  # or since the audit began
    if await erased_at(database, digest) is not None:
        for unpacked in (False, True):
            if await anext(file_bytes(database, digest, unpacked=unpacked), None) is not None:
                return "it is erased, and its bytes are still kept. Send `erase` again"
    return None


async def _bytes_problem(database: Database, snapshot: Properties) -> str | None:
    digest, compressed = snapshot["digest"], bool(snapshot.get("compression"))
    hashed, size = sha256(), 0
    try:
        with tempfile.TemporaryDirectory(prefix="graph-api-") as folder:
            path = Path(folder) / "snapshot"
            with path.open("wb") as copy:
                async for piece in file_bytes(database, digest):
                    if size % PIECE_BYTES or len(piece) > PIECE_BYTES:
                        return "its bytes are cut into pieces at the wrong places"
                    hashed.update(piece)
                    size += len(piece)
                    if compressed:
                        copy.write(piece)
            if size != snapshot["size"]:
                return f"{size:,} of its bytes are kept, and the log gives {snapshot['size']:,}"
            if size and f"sha256:{hashed.hexdigest()}" != digest:
                return f"its bytes hash to sha256:{hashed.hexdigest()}"
            if compressed and not await _unpacks_to(path, file_bytes(database, digest, unpacked=True)):
                return "the unpacked copy, which excerpts are read from, is not what its bytes unpack to"
    except ZstdError, TypeError:
        return "a piece of its bytes is unreadable"
    return None


async def _unpacks_to(path: Path, pieces: AsyncIterator[bytes]) -> bool:
    with UpstreamFile.from_path(path).unpacked() as stream:
        async for piece in pieces:
            if stream.read(PIECE_BYTES) != piece:
                return False
        return not stream.read(1)
