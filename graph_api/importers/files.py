"""An upstream file: its bytes as given, and unpacked."""

import codecs
import gzip
import hashlib
import io
import os
import re
import shutil
import tempfile
import weakref
import zlib
from collections.abc import Callable, Iterator
from compression import zstd
from functools import cached_property, partial
from pathlib import Path, PurePath
from typing import Any, BinaryIO, Literal, Self, cast

from graph_api.errors import ExpectedError
from graph_api.importers.links import without_secrets
from graph_api.importers.surroundings import Surroundings
from graph_api.ledger.facts import SourceFact

Compression = Literal["zstd", "gzip", "utf-16"]  # PowerShell and Excel write UTF-16, which unpacks to UTF-8

HEAD_BYTES = 64 * 2**10
MAX_UNPACKED_BYTES = 64 * 2**30
MAX_EXPANSION = 500  # times the compressed size; real exports unpack to about 16
ALWAYS_UNPACKED_BYTES = 64 * 2**20
_CHUNK_BYTES = 64 * 2**10


class UpstreamFile:
    """Holds no open handle. Every call of `raw` or `unpacked` gives a new stream, which the caller closes."""

    def __init__(
        self,
        opener: Callable[[], BinaryIO],
        *,
        name: str,
        size: int,
        path: Path | None = None,
        url: str | None = None,
        commit: str | None = None,
    ) -> None:
        self._opener = opener
        self.name = (Path(name).name if Path(name).is_absolute() else name).encode(errors="replace").decode()
        self.size = size
        self.path = path  # to answer questions of `surroundings`; it never goes into a fact
        self.location = PurePath(os.path.normpath(path.absolute()) if path else self.name)  # says which files are near
        self.surroundings = Surroundings()
        self.url = without_secrets(url)
        self.commit = commit
        self.publisher: SourceFact | None = None  # set by an importer that knows the file for a published one
        self.bytes_read = 0  # how far, out of `size`, the importer has come

    @classmethod
    def from_path(
        cls, path: Path, name: str | None = None, *, url: str | None = None, commit: str | None = None
    ) -> Self:
        status = path.stat()
        opener = partial(_open_unchanged, path, status.st_size, status.st_mtime_ns)  # a closure could not be pickled
        return cls(opener, name=name or path.name, size=status.st_size, path=path, url=url, commit=commit)

    @classmethod
    def from_stream(
        cls, stream: BinaryIO, name: str = "stdin", *, url: str | None = None, commit: str | None = None
    ) -> Self:
        """Copies the stream to a temporary file, which lives as long as the result."""
        folder = Path(tempfile.mkdtemp(prefix="graph-api-"))
        spool = folder / "spool"
        try:
            with spool.open("wb") as copy:
                shutil.copyfileobj(stream, copy)
                size = copy.tell()
        except BaseException:
            shutil.rmtree(folder)
            raise
        file = cls(
            partial(_open_unchanged, spool, size, spool.stat().st_mtime_ns),
            name=name,
            size=size,
            url=url,
            commit=commit,
        )
        weakref.finalize(file, shutil.rmtree, folder, ignore_errors=True)
        return file

    @classmethod
    def from_bytes(cls, data: bytes, name: str, *, url: str | None = None, commit: str | None = None) -> Self:
        return cls(partial(io.BytesIO, data), name=name, size=len(data), url=url, commit=commit)

    @cached_property
    def digest(self) -> str:
        with self.raw() as stream:
            return "sha256:" + hashlib.file_digest(cast(io.BufferedReader, stream), "sha256").hexdigest()

    @cached_property
    def compression(self) -> Compression | None:
        with self.raw() as stream:
            magic = stream.read(4)
        if magic == b"\x28\xb5\x2f\xfd" or magic[1:] == b"\x2a\x4d\x18":  # pzstd starts with a skippable frame
            return "zstd"
        if magic.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            return "utf-16"
        return "gzip" if magic.startswith(b"\x1f\x8b") else None

    def raw(self) -> BinaryIO:
        return self._opener()

    def unpacked(self, *, progress: bool = False) -> BinaryIO:
        """Reading raises `ExpectedError` if the file is damaged or unpacks too far. `progress` moves `bytes_read`."""
        return io.BufferedReader(_ChunkStream(self._chunks(progress)), _CHUNK_BYTES)

    def head(self) -> bytes:
        """The start of the unpacked file, by which its format is recognised."""
        with self.unpacked() as stream:
            return stream.read(HEAD_BYTES)

    def opens_with(self, mark: re.Pattern[bytes]) -> bool:
        """Whether `mark` is found in the head. A file that cannot be read has no mark, and is reported later."""
        try:
            return bool(mark.search(self.head()))
        except ExpectedError, OSError:
            return False

    def content(self, limit: int) -> bytes:
        """The whole unpacked file, for formats that cannot be read in pieces."""
        with self.unpacked(progress=True) as stream:
            data = stream.read(limit + 1)
        if len(data) > limit:
            raise ExpectedError(
                "FILE_TOO_LARGE", f"Expected at most {limit // 2**20} MiB in this format, found more. Split the file."
            )
        return data

    def check_compression(self) -> None:
        """Unpacks to the end, so that damage is found before any record is taken."""
        if self.compression:
            for _ in self._chunks(progress=False):
                pass

    def _chunks(self, progress: bool) -> Iterator[bytes]:
        limit = MAX_UNPACKED_BYTES
        if self.compression:
            limit = min(limit, max(ALWAYS_UNPACKED_BYTES, self.size * MAX_EXPANSION))
        total = 0
        with self.raw() as raw:
            try:
                for chunk in _UNPACKERS[self.compression](raw):
                    total += len(chunk)
                    if total > limit:
                        message = f"Expected the file to unpack to at most {limit:,} bytes, found more."
                        raise ExpectedError("FILE_TOO_LARGE", message)
                    if progress:
                        self.bytes_read = raw.tell()
                    yield chunk
            except (EOFError, UnicodeError, gzip.BadGzipFile, zlib.error, zstd.ZstdError) as error:
                message = f"The {self.compression} data is damaged or cut short ({error}). Fetch the file again."
                raise ExpectedError("FILE_DAMAGED", message) from None


def _open_unchanged(path: Path, size: int, changed_ns: int) -> BinaryIO:
    now = path.stat()
    if (now.st_size, now.st_mtime_ns) != (size, changed_ns):
        raise ExpectedError("FILE_CHANGED", "The file changed while it was being read. Import it again.")
    return path.open("rb")


def _plain_chunks(stream: BinaryIO | io.BufferedIOBase) -> Iterator[bytes]:
    return iter(partial(stream.read, _CHUNK_BYTES), b"")


_UNPACKERS: dict[Compression | None, Callable[[BinaryIO], Iterator[bytes]]] = {
    None: _plain_chunks,
    "gzip": lambda raw: _plain_chunks(gzip.GzipFile(fileobj=raw)),
    "zstd": lambda raw: _plain_chunks(zstd.ZstdFile(raw)),
    "utf-16": lambda raw: (text.encode() for text in codecs.iterdecode(_plain_chunks(raw), "utf-16")),
}


class _ChunkStream(io.RawIOBase):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = chunks
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._rest = self._rest or memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(self._rest))
        buffer[:size] = self._rest[:size]
        self._rest = self._rest[size:]
        return size

    def close(self) -> None:
        self._chunks = iter(())  # dropping the generator closes the file that it reads
        super().close()
