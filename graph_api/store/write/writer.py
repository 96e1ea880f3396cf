"""The function that every change goes through."""

import asyncio
from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import orjson

from graph_api.errors import ExpectedError
from graph_api.ledger import facts
from graph_api.ledger.merkle import Frontier
from graph_api.store.db.database import Database, Transaction
from graph_api.store.db.segments import segments_of
from graph_api.store.db.statements import statement
from graph_api.store.write.actors import apply_actor, apply_compromise, apply_key, apply_retirement
from graph_api.store.write.attestations import apply_attestations
from graph_api.store.write.change import Applier, Change, Entry, Result, one_by_one
from graph_api.store.write.corrections import apply_correction
from graph_api.store.write.draft import Draft
from graph_api.store.write.lock import LogEnd, packed_backlog, under_lock
from graph_api.store.write.records import apply_records
from graph_api.store.write.redactions import apply_redaction
from graph_api.store.write.reports import apply_report, apply_resolution
from graph_api.store.write.summaries import update_groups, update_tallies
from graph_api.times import time_of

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

    async def work(transaction: Transaction, end: LogEnd) -> tuple[Receipt, bool]:
        change = Change(
            Draft(transaction, orjson.loads(end.counts)),
            end.size,
            end.epoch,
            time_of(end.now),
            alone=len(entries) == 1,
        )
        receipt = Receipt(await _apply(change, end, entries, sending), change.size, change.epoch)
        if dry_run:
            raise _RehearsedError(receipt)
        return receipt, change.backlog is not None

    try:
        receipt, left_backlog = await under_lock(database, work)
    except _RehearsedError as rehearsal:
        return rehearsal.receipt
    if left_backlog:
        await under_lock(database, lambda transaction, end: asyncio.sleep(0))
    # Readers do not see a commit all at once, so the head that they follow rises in a commit of its own.
    await database.rows(statement("writes/raise_head"), {"size": receipt.size, "epoch": receipt.epoch})
    return receipt


async def finish_interrupted(database: Database) -> None:
    """Raises the head if a crash came between a write's two commits."""
    ends = await database.rows(statement("reads/head_is_behind"), {})
    if len(ends) != 1:
        raise ExpectedError("STORE_DAMAGED", "The log's `LogEnd` node is missing. Run `graph-api rebuild`.")
    if ends[0][0]:
        await write(database, [])


async def _apply(
    change: Change, end: LogEnd, entries: Sequence[Entry[Any]], sending: Callable[[], None]
) -> list[Result]:
    draft = change.draft
    results: list[Result] = []
    for apply, alike in groupby(entries, lambda entry: APPLIERS[type(entry.fact)]):
        results += await apply(change, list(alike))
    if change.leaves:
        await update_groups(change)
        await update_tallies(change)
        frontier = Frontier(end.size, end.frontier or b"")
        segments = list(segments_of(change.leaves, frontier))
        sending()
        await draft.flush()
        extended = {
            "size": change.size,
            "frontier": frontier.packed,
            "counts": orjson.dumps(draft.counts).decode(),
            "epoch": change.epoch,
            "backlog": packed_backlog(change.backlog),
        }
        await draft.transaction.rows(statement("writes/extend_log"), end=extended, segments=segments)
    return results
