"""A backup file: a tar archive in Zstandard, written and read in one pass.

Its members are `backup.json`; then `log/N` with a leaf a line, each after the `snapshots/HEX` that it names; then
`private/N` with a JSON row a line; and last `sha256`, over the name and content of every member before it.
"""

import hashlib
import io
import tarfile
from base64 import b64encode
from collections.abc import Iterator
from compression import zstd
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import IO, BinaryIO, NamedTuple

import orjson

from graph_api.errors import ExpectedError
from graph_api.ledger.facts import RedactionFact, SnapshotFact, digest_in
from graph_api.ledger.leaves import read_leaf
from graph_api.ledger.merkle import Frontier, leaf_hash
from graph_api.store.db.format import check_format

HEADER, LOG, SNAPSHOTS, PRIVATE, SUM = "backup.json", "log", "snapshots", "private", "sha256"

_MOST_HEADER_BYTES = 4096


class Header(NamedTuple):
    format: int
    origin: str
    size: int
    root_hash: str


class Writer:
    def __init__(self, archive: tarfile.TarFile) -> None:
        self._archive = archive
        self.sum = hashlib.sha256()

    def add(self, name: str, content: IO[bytes]) -> None:
        content.seek(0)
        self.sum.update(_line(name, _sha256(content)))
        member = tarfile.TarInfo(name)
        member.size, member.mode = content.tell(), 0o600
        content.seek(0)
        self._archive.addfile(member, content)
        _forget_members(self._archive)

    def add_bytes(self, name: str, content: bytes) -> None:
        self.add(name, io.BytesIO(content))


@contextmanager
def writing(file: BinaryIO, header: Header) -> Iterator[Writer]:
    with (
        zstd.ZstdFile(file, "w", options={zstd.CompressionParameter.checksum_flag: 1}) as packed,
        tarfile.open(fileobj=packed, mode="w|") as archive,
    ):
        writer = Writer(archive)
        said = {"format": header.format, "origin": header.origin, "size": header.size, "rootHash": header.root_hash}
        writer.add_bytes(HEADER, orjson.dumps(said))
        yield writer
        writer.add_bytes(SUM, writer.sum.hexdigest().encode())


def members(file: BinaryIO) -> Iterator[tuple[str, str, IO[bytes]]]:
    """The folder, name and content of each. Nothing is ever unpacked to a path that the archive names."""
    file.seek(0)
    with (
        zstd.ZstdFile(file) as unpacked,
        tarfile.open(fileobj=unpacked, mode="r|") as archive,
    ):
        while member := archive.next():
            if content := archive.extractfile(member):
                yield member.name.partition("/")[0], member.name, content
            _forget_members(archive)


def snapshots_in(leaves: list[bytes]) -> list[SnapshotFact]:
    """Those that have bytes."""
    found = (read_leaf(leaf).fact for leaf in leaves if b'"kind":"snapshot"' in leaf)
    return [fact for fact in found if isinstance(fact, SnapshotFact) and fact.size]


def _erased_in(leaves: list[bytes]) -> set[str]:
    found = (read_leaf(leaf).fact for leaf in leaves if b'"kind":"redaction"' in leaf)
    return {digest_in(fact.target) for fact in found if isinstance(fact, RedactionFact) and fact.action == "erase"}


def root_at(file: BinaryIO, size: int) -> bytes | None:
    """The root hash of the first `size` entries of a checked backup; None if it has fewer."""
    frontier = Frontier()
    leaves = (leaf for folder, _, content in members(file) if folder == LOG for leaf in content.read().split(b"\n"))
    for leaf in islice(leaves, size):
        frontier.append(leaf_hash(leaf))
    return frontier.root() if frontier.size == size else None


def checked(file: BinaryIO, name: Path) -> Header:
    """Reads the whole file. Raises `ExpectedError` unless it is a backup with nothing changed or missing."""
    try:
        return _checked(file)
    except (tarfile.TarError, zstd.ZstdError, EOFError, ValueError, LookupError, TypeError, StopIteration) as error:
        message = f"{name} is damaged, cut short or not a backup: {str(error) or 'it is empty'}. Nothing was changed."
        raise ExpectedError("BACKUP_DAMAGED", message) from None


def _checked(file: BinaryIO) -> Header:
    rest = members(file)
    _, name, content = next(rest)
    if name != HEADER:
        raise ValueError(f"it does not start with {HEADER}")
    said = orjson.loads(data := content.read(_MOST_HEADER_BYTES))
    check_format("backup", said["format"])
    header = Header(said["format"], said["origin"], said["size"], said["rootHash"])
    total, frontier = hashlib.sha256(_line(name, _sha256(io.BytesIO(data)))), Frontier()
    snapshots: set[str] = set()
    lacking: set[str] = set()
    for folder, name, content in rest:
        if folder == SUM:
            if lacking:
                raise ValueError(f"the bytes of snapshot {min(lacking)} are missing or changed")
            if content.read(_MOST_HEADER_BYTES) != total.hexdigest().encode():
                raise ValueError("its checksum does not hold")
            if (frontier.size, b64encode(frontier.root()).decode()) != (header.size, header.root_hash):
                raise ValueError("its entries do not give its root hash")
            if next(rest, None):
                raise ValueError("it goes on after its checksum")
            return header
        if folder == LOG:
            leaves = (data := content.read()).split(b"\n")
            for leaf in leaves:
                frontier.append(leaf_hash(leaf))
            lacking |= {fact.digest for fact in snapshots_in(leaves)} - snapshots
            lacking -= _erased_in(leaves) if lacking else set()
            snapshots.clear()
            content = io.BytesIO(data)
        total.update(_line(name, hashed := _sha256(content)))
        if folder == SNAPSHOTS:
            snapshots.add(f"sha256:{hashed}")
    raise ValueError("it ends before its checksum")


def _sha256(content: IO[bytes]) -> str:
    hashed = hashlib.sha256()
    while piece := content.read(2**20):
        hashed.update(piece)
    return hashed.hexdigest()


def _line(name: str, hashed: str) -> bytes:
    return f"{hashed}  {name}\n".encode()


def _forget_members(archive: tarfile.TarFile) -> None:
    """Even a stream keeps a list of them."""
    archive.members.clear()  # type: ignore[attr-defined]
