"""What an importer is. To add a format, write a module that defines one and list it in `formats.py`."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from graph_api.errors import ExpectedError
from graph_api.importers.files import UpstreamFile
from graph_api.importers.options import ImportOptions
from graph_api.importers.outcomes import Outcome, Refused
from graph_api.ledger.facts import Origin

# An importer yields a file to have it kept as a snapshot, before the first fact that rests on it.
Outcomes = Iterable[Outcome | UpstreamFile]
# Reads the record at an origin again, from its file and its companions, in the order of `reading["companions"]`.
Rereader = Callable[[UpstreamFile, Origin, Sequence[UpstreamFile], ImportOptions], Outcomes]
EVERY_RECORD = "*"  # as the locator of that origin


@dataclass(frozen=True, slots=True)
class FileImporter:
    """A format whose files stand alone.

    `recognises` gets the file and its head. `read` yields no snapshot: `read_all` puts one before the first fact.
    It yields `Refused` for a bad record, and may raise `ExpectedError` to refuse the rest of the file.
    """

    name: str
    version: str
    recognises: Callable[[UpstreamFile, bytes], bool]
    read: Callable[[UpstreamFile, ImportOptions], Outcomes]
    publisher: str | None = None  # a source's slug
    again: Rereader | None = None  # without one, the whole file is read again


@dataclass(frozen=True, slots=True)
class Reading:
    """Files that are read together. All become snapshots before the first fact. Readings may share files."""

    files: Sequence[UpstreamFile]  # the first is blamed if `outcomes` raises `ExpectedError`
    outcomes: Outcomes  # lazy
    publisher: str | None = None
    also_claims: Sequence[UpstreamFile] = ()  # left to this reading, which yields those that it uses


@dataclass(frozen=True, slots=True)
class SetImporter:
    """A format of several files, such as a checkout or a trace set.

    `claim` sees every file of the import that is still unclaimed, before any `FileImporter` does, and does not raise.
    A file found in a folder is named by its path inside that folder. A reading may add files that were not offered.
    """

    name: str
    version: str
    claim: Callable[[Sequence[UpstreamFile], ImportOptions], Iterable[Reading]]
    again: Rereader


def one_record(read: Callable[[UpstreamFile, ImportOptions, str], Outcomes]) -> Rereader:
    """For a `read` whose third argument is the locator of the only record to take."""
    return lambda file, origin, companions, options: read(file, options, origin.locator)


def one_named_record(read: Callable[[UpstreamFile, ImportOptions, str, str | None], Outcomes]) -> Rereader:
    """For a reader that rests on the file's name too, which the origin has kept."""
    return lambda file, origin, _, options: read(file, options, origin.locator, (origin.reading or {}).get("name"))


class LineError(ExpectedError):
    """A fault at a known line of a file."""

    def __init__(self, code: str, message: str, line: int) -> None:
        super().__init__(code, message)
        self.line = line


def refusal(file: UpstreamFile, place: str | None, error: ExpectedError) -> Refused:
    place = f"line {error.line}" if isinstance(error, LineError) else place
    return Refused(file.name, place, error.code, error.message, error.field)
