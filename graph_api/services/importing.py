"""Writes what importers read, in batches. Another process reads the next batch while this one writes the last."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from graph_api.errors import ExpectedError
from graph_api.importers.files import UpstreamFile
from graph_api.importers.outcomes import Outcome, Refused, Skipped
from graph_api.importers.report import FileProgress, Report
from graph_api.ledger.facts import CorrectionFact, SnapshotFact
from graph_api.services.worker import Worker
from graph_api.store.db.files import Piece, destroy_if_erased, keep_pieces, pieces_of
from graph_api.store.model import graph
from graph_api.store.model.records import ProjectedManifest
from graph_api.store.model.snapshots import is_public
from graph_api.store.read.log import refuse_on_mirror
from graph_api.store.read.shapes import Shape
from graph_api.store.store import Store
from graph_api.store.write.change import Entry, Result, Written, entry_of
from graph_api.store.write.writer import write

BATCH_FACTS = 2000
BATCH_BYTES = 16 * 2**20

_ACCESS = Shape(graph.SNAPSHOT, {"digest", "public", "erased"})


@dataclass
class _Batch:
    pieces: list[Piece] = field(default_factory=list)
    entries: list[Entry[Any]] = field(default_factory=list)
    left_out: list[Skipped | Refused] = field(default_factory=list)
    size: int = 0
    file: FileProgress | None = None
    last: bool = False


async def import_outcomes(
    store: Store,
    outcomes: Iterator[Outcome | UpstreamFile],
    *,
    dry_run: bool = False,
    progress: Callable[[Report], None] = lambda report: None,
) -> Report:
    """Each batch is one write, so an import that is cut short is finished by running it again."""
    await refuse_on_mirror(store.database)
    report = Report()
    names: dict[str, str] = {}
    rehearsed: set[int] | None = set() if dry_run else None
    batches = _batches(outcomes, with_pieces=not dry_run)
    with Worker[None, _Batch](lambda _: next(batches)) as worker:
        reading = worker.submit(None)
        while True:
            batch = await reading
            if not batch.last:
                reading = worker.submit(None)
            report.leave_out(batch.left_out)
            await keep_pieces(store.database, iter(batch.pieces))
            if entries := batch.entries:
                receipt = await (
                    write(store.database, entries, dry_run=True) if dry_run else store.writes.write(entries)
                )
                for entry, result in zip(entries, receipt.results, strict=True):
                    _count(report, entry.fact, result, names, rehearsed)
                await _count_files(store, report, entries, receipt.results, dry_run=dry_run)
                report.file, report.log_size = batch.file, None if dry_run else receipt.size
                progress(report)
            if batch.last:
                return report


def _batches(outcomes: Iterator[Outcome | UpstreamFile], *, with_pieces: bool) -> Iterator[_Batch]:
    batch, file = _Batch(), None
    for outcome in outcomes:
        if isinstance(outcome, UpstreamFile):
            file = outcome
            for piece in pieces_of(file) if with_pieces else ():
                if batch.size >= BATCH_BYTES:
                    yield _ended(batch, file)
                    batch = _Batch()
                batch.pieces.append(piece)
                batch.size += len(piece[2])
        elif isinstance(outcome, Skipped | Refused):
            batch.left_out.append(outcome)
        else:
            batch.entries.append(entry := entry_of(outcome))
            batch.size += len(entry.body)
        if max(len(batch.entries), len(batch.left_out)) >= BATCH_FACTS or batch.size >= BATCH_BYTES:
            yield _ended(batch, file)
            batch = _Batch()
    batch.last = True
    yield _ended(batch, file)


def _ended(batch: _Batch, file: UpstreamFile | None) -> _Batch:
    batch.file = FileProgress(file.name, file.bytes_read, file.size) if file else None
    return batch


async def _count_files(
    store: Store, report: Report, entries: list[Entry[Any]], results: list[Result], *, dry_run: bool
) -> None:
    """A file that was held already may have been opened, hidden or erased since."""
    known = []
    for (fact, *_), result in zip(entries, results, strict=True):
        if isinstance(fact, SnapshotFact) and isinstance(result, Written):
            if result.new:
                report.files["public" if is_public(fact) else "private"] += 1
            else:
                known.append(result.key)
    for held in (await (await store.view()).load(_ACCESS, known)).values() if known else ():
        report.files["erased" if held["erased"] else "public" if held["public"] else "private"] += 1
        if held["erased"] and not dry_run:
            await destroy_if_erased(store.database, held["digest"])


def _count(report: Report, fact: object, result: Result, names: dict[str, str], rehearsed: set[int] | None) -> None:
    """A dry run keeps no batch, so `rehearsed` stands in for what the earlier ones would have written."""
    if isinstance(fact, SnapshotFact):
        names[fact.digest] = fact.name
    if isinstance(fact, ProjectedManifest):
        label = fact.projection.kind.label
    elif isinstance(fact, CorrectionFact) and fact.origin:
        label = graph.CORRECTION.label
        if isinstance(result, ExpectedError) and not (
            rehearsed and hash((fact.target_label, fact.target)) in rehearsed
        ):
            file = names.get(fact.origin.snapshot, fact.origin.snapshot)
            report.refuse(Refused(file, fact.origin.locator, result.code, result.message))
            return
    else:
        return
    new = isinstance(result, ExpectedError) or result.new
    if rehearsed is not None and not isinstance(result, ExpectedError):
        new = new and hash((label, result.key)) not in rehearsed
        rehearsed.add(hash((label, result.key)))
    (report.new if new else report.known)[label] += 1
