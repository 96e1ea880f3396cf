"""Writes a file so that it is there whole or not at all."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from graph_api.errors import ExpectedError


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that only its owner can read. It takes the place of `path` if the block ends well."""
    try:
        if path.exists() and not path.is_file():
            raise ExpectedError("FILE_UNWRITABLE", f"Could not write {path}: it is not a regular file.")
        path = path.resolve()
        descriptor, partial = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.", suffix=".partial")
        try:
            with os.fdopen(descriptor, "w+b") as file:
                yield file
                file.flush()
                os.fsync(descriptor)
            Path(partial).replace(path)
            sync_folder(path.parent)
        finally:
            Path(partial).unlink(missing_ok=True)
    except OSError as error:
        raise ExpectedError("FILE_UNWRITABLE", f"Could not write {path}: {error.strerror}.") from None


def sync_folder(folder: Path) -> None:
    """Makes a new name outlast a power cut. Windows cannot open a folder."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
