"""Snapshots' bytes, believed only once they hash to their digest."""

from contextlib import aclosing
from hashlib import sha256
from typing import BinaryIO

from graph_api.client.api import Api
from graph_api.errors import ExpectedError
from graph_api.progress import Progress


async def download(api: Api, digest: str, size: int, file: BinaryIO, progress: Progress | None = None) -> None:
    """If this raises, `file` holds bytes that must not be used."""
    hashed, done = sha256(), 0
    async with aclosing(api.file_bytes(digest)) as pieces:
        async for piece in pieces:
            if (done := done + len(piece)) > size:
                raise ExpectedError("SNAPSHOT_ALTERED", f"Expected {size:,} bytes of snapshot {digest}, found more.")
            hashed.update(piece)
            file.write(piece)
            if progress:
                progress("Bytes", done, size)
    if (found := f"sha256:{hashed.hexdigest()}") != digest:
        raise ExpectedError("SNAPSHOT_ALTERED", f"Expected stored bytes that hash to {digest}, found {found}.")
