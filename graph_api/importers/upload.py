"""Files on their way to a server: one line of JSON that lists them, then the bytes of each in that order."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import fields
from itertools import chain
from pathlib import Path, PurePath
from typing import Annotated, Any, BinaryIO, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt

from graph_api.errors import ExpectedError
from graph_api.importers.files import UpstreamFile
from graph_api.importers.formats import SET_IMPORTERS
from graph_api.importers.options import ImportOptions, flag
from graph_api.importers.outcomes import Outcome, Refused, Skipped
from graph_api.importers.reading import Found, find_files, read_alone, read_found
from graph_api.importers.report import Report
from graph_api.importers.surroundings import Answer, Surroundings
from graph_api.ledger.strict_json import read_model

MEDIA_TYPE = "application/vnd.graph-api.upload"
MOST_FILES = 100_000
_MOST_LIST_BYTES = 64 * 2**20
_PIECE_BYTES = 2**18
_OPTIONS = {field.name: field for field in fields(ImportOptions) if field.name != "checkout"}  # that is a local path

_Text = Annotated[str, Field(max_length=4096)]


class _Model(BaseModel):
    model_config = ConfigDict(extra="forbid")


class _Answer(_Model):
    texts: list[_Text] = []
    files: list[NonNegativeInt] = []
    failure: tuple[_Text, _Text] | None = None


class _File(_Model):
    name: Annotated[_Text, Field(min_length=1)]
    size: NonNegativeInt
    given: Literal["named", "in folder", "beside"] = "named"
    url: _Text | None = None
    commit: Annotated[str, Field(pattern="^[0-9a-f]{40}$")] | None = None
    location: Annotated[list[NonNegativeInt], Field(max_length=256)] = []  # its path, with a number for each name
    answers: dict[_Text, _Answer] = {}


class Listing(_Model):
    files: Annotated[list[_File], Field(max_length=MOST_FILES)]
    options: dict[str, str | list[str]] = {}


class Upload(NamedTuple):
    head: bytes
    files: list[UpstreamFile]

    @property
    def size(self) -> int:
        return len(self.head) + sum(file.size for file in self.files)

    def pieces(self) -> Iterator[bytes]:
        yield self.head
        for file in self.files:
            try:
                with file.raw() as stream:
                    yield from _pieces(stream, file.size, "FILE_CHANGED")
                file.raw().close()  # raises if the file has changed meanwhile
            except ExpectedError, OSError:
                message = f"{file.name} changed while it was being sent. Import it again."
                raise ExpectedError("FILE_CHANGED", message) from None


def pack(inputs: Sequence[Path | UpstreamFile], options: ImportOptions, report: Report) -> Upload:
    """Only what an importer reads is sent. What is skipped or refused whole goes into `report`."""
    found, left_out = find_files(inputs)
    report.leave_out(left_out)
    links = {file: (file.url, file.commit) for file in found.files}  # before an importer credits them
    wanted = _wanted(found, options, report)
    files = [file for file in found.files if file in wanted]
    numbers = {file: number for number, file in enumerate(files)}
    for file in files:  # the list grows
        for beside in chain.from_iterable(answer.files for answer in file.surroundings.answers.values()):
            if numbers.setdefault(beside, len(files)) == len(files):
                files.append(beside)
    if len(files) > MOST_FILES:
        raise ExpectedError("BODY_TOO_LARGE", f"Expected at most {MOST_FILES:,} files, found {len(files):,}.")
    names: dict[str, int] = {}

    def listed(file: UpstreamFile) -> dict[str, object]:
        url, commit = links.get(file, (None, None))
        answers = file.surroundings.answers.items()
        return {
            "name": file.name,
            "size": file.size,
            "given": "named" if file in found.named else "in folder" if file in links else "beside",
            "url": url,
            "commit": commit,
            "location": [names.setdefault(name, len(names)) for name in file.location.parts],
            "answers": {key: each._asdict() | {"files": [numbers[f] for f in each.files]} for key, each in answers},
        }

    head = json.dumps({"files": list(map(listed, files)), "options": options.given(*_OPTIONS)})
    return Upload(f"{head}\n".encode(), files)


def _wanted(found: Found, options: ImportOptions, report: Report) -> set[UpstreamFile]:
    """Reads as far as it takes for the importers to ask all that they will of each file's surroundings."""
    wanted: set[UpstreamFile] = set()
    files = found.files
    for importer in SET_IMPORTERS:
        claimed: set[UpstreamFile] = set()
        for reading in importer.claim(files, options):
            wanted.update(reading.files)
            claimed.update(reading.files, reading.also_claims)
            with suppress(ExpectedError, OSError):  # the server reports it
                wanted.update(each for each in reading.outcomes if isinstance(each, UpstreamFile))
        files = [file for file in files if file not in claimed]
    for file in files:
        alone = Report()
        for outcome in read_alone(file, options, set(), named=file in found.named):
            if not isinstance(outcome, Refused | Skipped):
                wanted.add(file)
                break
            alone.leave_out([outcome])
        else:
            report.add_left_out(alone)
    return wanted


def unpack(stream: BinaryIO, folder: Path) -> Iterator[Outcome | UpstreamFile]:
    """Copies the files to `folder`, under numbers: nothing that was sent names a place on this machine."""
    head = stream.readline(_MOST_LIST_BYTES)
    listed = read_model(Listing, head, "BAD_REQUEST")
    options = _options(listed.options)
    files = [_received(each, stream, folder / str(number)) for number, each in enumerate(listed.files)]
    if stream.read(1):
        raise ExpectedError("BAD_REQUEST", "Expected the body to end with its last file, found more bytes.")
    found = Found([], set())
    for file, each in zip(files, listed.files, strict=True):
        for question, answer in each.answers.items():
            if max(answer.files, default=0) >= len(files):
                raise ExpectedError("BAD_REQUEST", f"{file.name} refers to a file that is not listed.")
            file.surroundings.answers[question] = Answer(answer.texts, [files[n] for n in answer.files], answer.failure)
        if each.given != "beside":
            found.files.append(file)
        if each.given == "named":
            found.named.add(file)
    return read_found(found, options)


def _options(given: dict[str, str | list[str]]) -> ImportOptions:
    for name, value in given.items():
        if name not in _OPTIONS or (isinstance(value, list) and _OPTIONS[name].default != ()):
            raise ExpectedError("OPTION_INVALID", f"This server does not take {flag(name[:100])} as it was given.")
    values: dict[str, Any] = given
    return ImportOptions(**values)


def _received(listed: _File, stream: BinaryIO, path: Path) -> UpstreamFile:
    with path.open("wb") as copy:
        copy.writelines(_pieces(stream, listed.size, "BAD_REQUEST"))
    file = UpstreamFile(
        UpstreamFile.from_path(path).raw, name=listed.name, size=listed.size, url=listed.url, commit=listed.commit
    )
    file.surroundings = Surroundings(sent=True)
    if listed.location:
        file.location = PurePath(*map(str, listed.location))
    return file


def _pieces(stream: BinaryIO, size: int, code: str) -> Iterator[bytes]:
    while size:
        if not (piece := stream.read(min(size, _PIECE_BYTES))):
            raise ExpectedError(code, f"Expected {size:,} more bytes of a file, found the end.")
        size -= len(piece)
        yield piece
