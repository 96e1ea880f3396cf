"""Reads a run's record again from stored snapshots alone: no checkout, no git, no network."""

from collections.abc import Mapping

from graph_api.errors import ExpectedError
from graph_api.importers.files import UpstreamFile
from graph_api.importers.formats import FILE_IMPORTERS, SET_IMPORTERS
from graph_api.importers.importer import FileImporter, SetImporter
from graph_api.importers.options import ImportOptions
from graph_api.importers.outcomes import Refused
from graph_api.ledger.facts import ManifestFact, Origin, SnapshotFact

Snapshots = Mapping[str, tuple[SnapshotFact, UpstreamFile]]

_ALL: tuple[FileImporter | SetImporter, ...] = (*FILE_IMPORTERS, *SET_IMPORTERS)
_IMPORTERS = {importer.name: importer for importer in _ALL}


def companions_of(origin: Origin) -> list[str]:
    """The snapshots that `read_again` needs besides `origin.snapshot`."""
    return list((origin.reading or {}).get("companions", ()))


def check_again(run: str, origin: Origin, snapshots: Snapshots) -> None:
    """Raises `ExpectedError` unless the record at the origin gives the run with this digest."""
    for digest in (origin.snapshot, *companions_of(origin)):
        _intact(digest, snapshots)
    try:
        if run not in (digests := read_again(origin, snapshots)):
            found = ", ".join(digests) or "no run there"
            raise ExpectedError("DIGEST_MISMATCH", f"Expected the record to give {run}, found {found}.")
    except ExpectedError as error:
        snapshot, reading = snapshots[origin.snapshot][0], origin.reading or {}
        importer = _IMPORTERS.get(reading.get("format", ""))
        # The first version recorded none. The snapshot's own is that of whichever import brought the bytes first.
        version = reading.get("version", "1")
        if importer is None or importer.version == version or snapshot.publisher:
            raise
        message = (
            f"The stored bytes are intact, but version {version} of the {importer.name} importer read them, and "
            f"version {importer.version} reads this record differently. Import the file again, and retract this run."
        )
        raise ExpectedError("IMPORTER_CHANGED", message) from error


def read_again(origin: Origin, snapshots: Snapshots) -> list[str]:
    """The digests of the runs that stand at the origin's locator and span. One record can give several.

    Raises `ExpectedError` if a snapshot is absent or altered, or if the record is now refused.
    """
    reading = origin.reading or {}
    file, *companions = (_intact(digest, snapshots) for digest in (origin.snapshot, *companions_of(origin)))
    name = reading.get("format") or snapshots[origin.snapshot][0].importer
    if name not in _IMPORTERS:
        raise ExpectedError("FORMAT_UNKNOWN", f"The record was read by the importer {name!r}, which is not installed.")
    importer, options = _IMPORTERS[name], ImportOptions(**reading.get("options", {}))
    if isinstance(importer, FileImporter) and importer.again is None:
        outcomes = importer.read(file, options)
    else:
        assert importer.again is not None
        outcomes = importer.again(file, origin, companions, options)
    digests = []
    for outcome in outcomes:
        if isinstance(outcome, ManifestFact) and outcome.manifest.kind == "BenchmarkRun":
            if outcome.origin.locator == origin.locator and outcome.origin.span == tuple(origin.span or ()):
                digests.append(outcome.manifest.digest)
            elif digests:
                break
        elif isinstance(outcome, Refused) and importer.again and not digests:
            raise ExpectedError(outcome.code, outcome.message, outcome.field)
    return digests


def _intact(digest: str, snapshots: Snapshots) -> UpstreamFile:
    if digest not in snapshots:
        raise ExpectedError("SNAPSHOT_MISSING", f"Expected the snapshot {digest}, found it missing.")
    snapshot, file = snapshots[digest]
    if file.digest != digest:
        raise ExpectedError("SNAPSHOT_ALTERED", f"Expected stored bytes that hash to {digest}, found {file.digest}.")
    return UpstreamFile(file.raw, name=snapshot.name, size=file.size)
