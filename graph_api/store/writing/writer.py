"""The function that every change goes through."""

import time
from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import orjson

from graph_api.errors import ExpectedError
from graph_api.ledger import facts
from graph_api.ledger.merkle import Frontier
from graph_api.store.database import Database, Transaction
from graph_api.store.segments import segments_of
from graph_api.store.statements import statement
from graph_api.store.writing.actors import apply_actor, apply_compromise, apply_key, apply_retirement
from graph_api.store.writing.attestations import apply_attestations
from graph_api.store.writing.change import Applier, Change, Entry, Result, one_by_one
from graph_api.store.writing.corrections import apply_correction
from graph_api.store.writing.draft import Draft
from graph_api.store.writing.records import apply_records
from graph_api.store.writing.redactions import apply_redaction
from graph_api.store.writing.reports import apply_report, apply_resolution
from graph_api.store.writing.summaries import update_groups, update_tallies
from graph_api.times import micros_of, time_of

__all__ = ["APPLIERS", "Receipt", "Result", "finish_interrupted", "write"]

APPLIERS: dict[type, Applier] = {
    facts.SourceFact: apply_records,
    facts.SnapshotFact: apply_records,
    facts.ManifestFact: apply_records,
    facts.CorrectionFact: one_by_one(apply_correction),
    facts.ActorFact: one_by_one(apply_actor),
    facts.KeyFact: one_by_one(apply_key),
    facts.KeyRetirementFact: one_by_one(apply_retirement),
    facts.KeyCompromiseFact: one_by_one(apply_compromise),
    facts.AttestationFact: apply_attestations,
    facts.ReportFact: one_by_one(apply_report),
    facts.ResolutionFact: one_by_one(apply_resolution),
    facts.RedactionFact: one_by_one(apply_redaction),
}


class Receipt(NamedTuple):
    results: list[Result]
    size: int
    epoch: int


class _RehearsedError(Exception):
    """Rolls a dry run back."""

    def __init__(self, receipt: Receipt) -> None:
        self.receipt = receipt


async def write(
    database: Database,
    entries: Sequence[Entry[Any]],
    *,
    dry_run: bool = False,
    sending: Callable[[], None] = lambda: None,
) -> Receipt:
    """Returns once every reader sees the facts. `sending` is called when what is left is mostly Neo4j's work."""

    async def work(transaction: Transaction) -> Receipt:
        receipt = await _apply(transaction, entries, sending)
        if dry_run:
            raise _RehearsedError(receipt)
        return receipt

    try:
        receipt = await database.transact(work)
    except _RehearsedError as rehearsal:
        return rehearsal.receipt
    # Readers do not see a commit all at once, so the head that they follow rises in a commit of its own.
    await database.rows(statement("writes/raise_head"), {"size": receipt.size, "epoch": receipt.epoch})
    return receipt


async def finish_interrupted(database: Database) -> None:
    """Raises the head if a crash came between a write's two commits."""
    ends = await database.rows(statement("reads/head_is_behind"), {})
    if len(ends) != 1:
        raise ExpectedError("STORE_DAMAGED", "The log's `Head` or `Tip` node is missing. Restore a backup.")
    if ends[0][0]:
        await write(database, [])


async def _apply(transaction: Transaction, entries: Sequence[Entry[Any]], sending: Callable[[], None]) -> Receipt:
    [[size, packed_frontier, micros, counts, epoch]] = await transaction.rows(statement("writes/lock_tip"))
    draft = Draft(transaction, orjson.loads(counts))
    change = Change(draft, size, epoch, time_of(max(time.time_ns() // 1000, micros + 1)))
    results: list[Result] = []
    for apply, alike in groupby(entries, lambda entry: APPLIERS[type(entry.fact)]):
        results += await apply(change, list(alike))
    if change.leaves:
        await update_groups(change)
        await update_tallies(change)
        frontier = Frontier(size, packed_frontier or b"")
        segments = list(segments_of(change.leaves, frontier))
        sending()
        await draft.flush()
        tip = {
            "size": change.size,
            "frontier": frontier.packed,
            "micros": micros_of(change.time),
            "counts": orjson.dumps(draft.counts).decode(),
            "epoch": change.epoch,
        }
        await transaction.rows(statement("writes/extend_log"), tip=tip, segments=segments)
    return Receipt(results, change.size, change.epoch)
