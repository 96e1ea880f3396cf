"""From the paths and files that a user names to a stream of outcomes."""

import codecs
import os
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from graph_api.errors import ExpectedError
from graph_api.importers.files import UpstreamFile
from graph_api.importers.formats import FILE_IMPORTERS, SET_IMPORTERS, TABLE_IMPORTER, TOOL_TABLE_IMPORTERS
from graph_api.importers.importer import FileImporter, Reading, SetImporter, refusal
from graph_api.importers.options import ImportOptions
from graph_api.importers.outcomes import Outcome, Refused, Skipped
from graph_api.importers.syntax.json_nodes import is_named_json, json_documents
from graph_api.ledger.facts import SnapshotFact

__all__ = ["ImportOptions", "read_all"]


class Found(NamedTuple):
    files: list[UpstreamFile]
    named: set[UpstreamFile]  # the others were in a folder


def read_all(inputs: Sequence[Path | UpstreamFile], options: ImportOptions) -> Iterator[Outcome | UpstreamFile]:
    """Reads files and folders lazily. Bad input gives `Refused`, never an exception.

    Before a file's first fact come the file itself, for the caller to keep its bytes, and then its snapshot. A file
    that gives no fact gives neither.
    """
    found, left_out = find_files(inputs)
    yield from left_out
    yield from read_found(found, options)


def find_files(inputs: Sequence[Path | UpstreamFile]) -> tuple[Found, list[Refused | Skipped]]:
    files: list[UpstreamFile] = []
    named: set[UpstreamFile] = set()
    left_out = []
    for given in inputs:
        in_folder = isinstance(given, Path) and os.path.isdir(given)  # noqa: PTH112 (Path.is_dir can raise)
        for found in _walk(given) if isinstance(given, Path) and in_folder else [_named(given)]:
            if not isinstance(found, UpstreamFile):
                left_out.append(found)
                continue
            files.append(found)
            if not in_folder:
                named.add(found)
    return Found(files, named), left_out


def read_found(found: Found, options: ImportOptions) -> Iterator[Outcome | UpstreamFile]:
    files, named = found
    announced: set[str] = set()
    for importer in SET_IMPORTERS:
        claimed: set[UpstreamFile] = set()
        for reading in importer.claim(files, options):
            claimed.update(reading.files, reading.also_claims)
            yield from _with_snapshots(importer, reading, announced)
        files = [file for file in files if file not in claimed]
    for file in files:
        yield from read_alone(file, options, announced, named=file in named)


def _named(given: Path | UpstreamFile) -> UpstreamFile | Refused:
    if isinstance(given, UpstreamFile):
        return given
    try:
        if given.is_file():
            return UpstreamFile.from_path(given)
        with given.open("rb") as pipe:
            return UpstreamFile.from_stream(pipe, given.name)
    except OSError as error:
        return _unreadable(str(given), error)


def _walk(folder: Path) -> Iterator[UpstreamFile | Refused | Skipped]:
    errors: list[OSError] = []
    for parent, folders, names in os.walk(folder, onerror=errors.append):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from (Skipped("links to folders") for name in folders if Path(parent, name).is_symlink())
        for path in (Path(parent, name) for name in sorted(names)):
            try:
                if path.is_file():
                    yield UpstreamFile.from_path(path, path.relative_to(folder).as_posix())
                else:
                    yield Skipped("broken links and special files")
            except OSError as error:
                errors.append(error)
    yield from (_unreadable(str(error.filename), error) for error in errors)


def read_alone(
    file: UpstreamFile, options: ImportOptions, announced: set[str], *, named: bool
) -> Iterator[Outcome | UpstreamFile]:
    try:
        head = file.head()
        importer = next((importer for importer in FILE_IMPORTERS if importer.recognises(file, head)), None)
        if importer is None and named and options.value_column and head.strip() and _is_utf8_text(head):
            importer = TABLE_IMPORTER  # whatever the file is called
        if importer in TOOL_TABLE_IMPORTERS and _names_columns(options, head):
            importer = TABLE_IMPORTER
        if importer is TABLE_IMPORTER and not named and not options.value_column:
            yield Skipped("tables, which need options. Import one alone to see which")
            return
        if importer is None:
            yield _unrecognised(file, head, named=named)
            return
        reading = Reading([file], importer.read(file, options), importer.publisher)
    except (ExpectedError, OSError) as error:
        yield _failure(file, error)
    else:
        yield from _with_snapshots(importer, reading, announced)


def _names_columns(options: ImportOptions, head: bytes) -> bool:
    columns = (*options.axis_column, *options.value_column)
    return bool(options.value_column) and all(column.encode().lower() in head.lower() for column in columns)


def _with_snapshots(
    importer: FileImporter | SetImporter, reading: Reading, announced: set[str]
) -> Iterator[Outcome | UpstreamFile]:
    waiting = list(reading.files)
    try:
        for file in reading.files:
            file.check_compression()
        for outcome in reading.outcomes:
            if isinstance(outcome, UpstreamFile):
                waiting.append(outcome)
                continue
            if waiting and not isinstance(outcome, Refused | Skipped):
                for file in waiting:
                    if file.digest not in announced:
                        announced.add(file.digest)
                        yield file
                        yield _snapshot(file, importer, reading.publisher)
                        if file.publisher:
                            yield file.publisher
                waiting = []
            yield outcome
        for file in reading.files:
            file.raw().close()  # raises if the file has changed since its digest was taken
            file.bytes_read = file.size
    except (ExpectedError, OSError) as error:
        yield _failure(reading.files[0], error)


def _snapshot(file: UpstreamFile, importer: FileImporter | SetImporter, publisher: str | None) -> SnapshotFact:
    return SnapshotFact(
        digest=file.digest,
        size=file.size,
        name=file.name,
        importer=importer.name,
        importer_version=importer.version,
        compression=file.compression,
        url=file.url,
        commit=file.commit,
        publisher=file.publisher.slug if file.publisher else publisher,
    )


def _unrecognised(file: UpstreamFile, head: bytes, *, named: bool) -> Refused | Skipped:
    is_text = _is_utf8_text(head)
    if not named:
        return Skipped("files in no known format" if is_text else "files that are not UTF-8 text")
    if not head.strip():
        return Refused(file.name, None, "FILE_EMPTY", "Expected records, found an empty file.")
    if not is_text:
        message = "Expected UTF-8 text, plain or in zstd or gzip, found other bytes. Save the file as UTF-8."
        return Refused(file.name, None, "ENCODING_INVALID", message)
    if is_named_json(file):
        for node in islice(json_documents(file), 1):
            node.python_value()  # raises if it is broken syntax that hides the format
    known = ", ".join([importer.name for importer in FILE_IMPORTERS] + [importer.name for importer in SET_IMPORTERS])
    message = f"Expected one of these formats, found none of them: {known}. If it is a table, give --value-column."
    return Refused(file.name, None, "FORMAT_UNKNOWN", message)


def _is_utf8_text(head: bytes) -> bool:
    try:
        return "\0" not in codecs.getincrementaldecoder("utf-8")().decode(head)
    except UnicodeDecodeError:
        return False


def _failure(file: UpstreamFile, error: ExpectedError | OSError) -> Refused:
    return refusal(file, None, error) if isinstance(error, ExpectedError) else _unreadable(file.name, error)


def _unreadable(name: str, error: OSError) -> Refused:
    return Refused(name, None, "FILE_UNREADABLE", f"Cannot read it: {error.strerror}.")
