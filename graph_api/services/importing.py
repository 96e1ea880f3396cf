"""Writes what importers read, in batches, reading the next batch while Neo4j takes the last."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from graph_api.errors import ExpectedError
from graph_api.importers.files import UpstreamFile
from graph_api.importers.outcomes import Outcome, Refused, Skipped
from graph_api.ledger.facts import CorrectionFact, ManifestFact
from graph_api.store.db.files import keep_file
from graph_api.store.model import graph
from graph_api.store.store import Store
from graph_api.store.write.change import Entry, entry_of
from graph_api.store.write.writer import Result, write

BATCH_FACTS = 2000
BATCH_BYTES = 16 * 2**20
MOST_REFUSALS_KEPT = 10_000


@dataclass
class Report:
    """Records by label. A run that is held already is known, even if this gave it another origin."""

    new: Counter[str] = field(default_factory=Counter)
    known: Counter[str] = field(default_factory=Counter)
    skipped: Counter[str] = field(default_factory=Counter)  # by reason
    refused: int = 0
    refusals: list[Refused] = field(default_factory=list)  # the first `MOST_REFUSALS_KEPT`
    file: UpstreamFile | None = None  # the one being read
    log_size: int | None = None

    def refuse(self, refusal: Refused) -> None:
        self.refused += 1
        if len(self.refusals) < MOST_REFUSALS_KEPT:
            self.refusals.append(refusal)


@dataclass
class _Batch:
    files: list[UpstreamFile] = field(default_factory=list)
    entries: list[Entry[Any]] = field(default_factory=list)


async def import_outcomes(
    store: Store,
    outcomes: Iterator[Outcome | UpstreamFile],
    *,
    dry_run: bool = False,
    progress: Callable[[Report], None] = lambda report: None,
) -> Report:
    """Each batch is one write, so an import that is cut short is finished by running it again."""
    report = Report()
    names: dict[str, str] = {}
    rehearsed: set[int] | None = set() if dry_run else None
    batch = await asyncio.to_thread(_next_batch, outcomes, report)
    while batch.entries:
        # Reading any sooner would only take the interpreter from the write, which Neo4j is waiting for.
        idle = asyncio.Event()
        reading = asyncio.create_task(_read_when(idle, outcomes, report))
        try:
            for file in batch.files:
                names[file.digest] = file.name
                if not dry_run:
                    await keep_file(store.database, file)
            if dry_run:
                receipt = await write(store.database, batch.entries, dry_run=True, sending=idle.set)
            else:
                receipt = await store.writes.write(batch.entries, idle.set)
        finally:
            idle.set()
            written, batch = batch, await reading
        for entry, result in zip(written.entries, receipt.results, strict=True):
            _count(report, entry.fact, result, names, rehearsed)
        report.log_size = None if dry_run else receipt.size
        progress(report)
    return report


async def _read_when(idle: asyncio.Event, outcomes: Iterator[Outcome | UpstreamFile], report: Report) -> _Batch:
    await idle.wait()
    return await asyncio.to_thread(_next_batch, outcomes, report)


def _next_batch(outcomes: Iterator[Outcome | UpstreamFile], report: Report) -> _Batch:
    batch, size = _Batch(), 0
    for outcome in outcomes:
        if isinstance(outcome, UpstreamFile):
            batch.files.append(outcome)
            report.file = outcome
        elif isinstance(outcome, Skipped):
            report.skipped[outcome.reason] += outcome.count
        elif isinstance(outcome, Refused):
            report.refuse(outcome)
        else:
            batch.entries.append(entry := entry_of(outcome))
            size += len(entry.body)
            if len(batch.entries) >= BATCH_FACTS or size >= BATCH_BYTES:
                break
    return batch


def _count(report: Report, fact: object, result: Result, names: dict[str, str], rehearsed: set[int] | None) -> None:
    """A dry run keeps no batch, so `rehearsed` stands in for what the earlier ones would have written."""
    if isinstance(fact, ManifestFact):
        label = graph.KIND_OF_MANIFEST[fact.manifest.kind].label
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
