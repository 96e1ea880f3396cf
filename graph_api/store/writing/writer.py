"""The function that every change goes through."""

import time
from collections.abc import Awaitable, Callable, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import orjson

from graph_api.errors import ExpectedError
from graph_api.ledger.facts import CorrectionFact, ManifestFact, SnapshotFact, SourceFact
from graph_api.ledger.merkle import Frontier
from graph_api.store.database import Database, Transaction
from graph_api.store.segments import segments_of
from graph_api.store.statements import statement
from graph_api.store.writing.change import Change, Entry, Written
from graph_api.store.writing.corrections import apply_corrections
from graph_api.store.writing.draft import Draft
from graph_api.store.writing.records import apply_records
from graph_api.store.writing.summaries import update_groups, update_tallies
from graph_api.times import micros_of, time_of

Result = Written | ExpectedError

# Takes consecutive facts, logs the new ones, puts them in the draft, and answers for each in order. A fact that it
# refuses must leave no trace.
Applier = Callable[[Change, Sequence[Entry[Any]]], Awaitable[list[Result]]]

APPLIERS: dict[type, Applier] = {
    SourceFact: apply_records,
    SnapshotFact: apply_records,
    ManifestFact: apply_records,
    CorrectionFact: apply_corrections,
}


class Receipt(NamedTuple):
    results: list[Result]
    size: int
    epoch: int


class _RehearsedError(Exception):
    """Rolls a dry run back."""

    def __init__(self, receipt: Receipt) -> None:
        self.receipt = receipt


async def write(database: Database, entries: Sequence[Entry[Any]], *, dry_run: bool = False) -> Receipt:
    """Returns once every reader sees the facts."""

    async def work(transaction: Transaction) -> Receipt:
        receipt = await _apply(transaction, entries)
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
    [[behind]] = await database.rows(statement("reads/head_is_behind"), {})
    if behind:
        await write(database, [])


async def _apply(transaction: Transaction, entries: Sequence[Entry[Any]]) -> Receipt:
    [[size, packed_frontier, micros, counts, epoch]] = await transaction.rows(statement("writes/lock_tip"))
    draft = Draft(transaction, orjson.loads(counts))
    change = Change(draft, size, epoch, time_of(max(time.time_ns() // 1000, micros + 1)))
    results: list[Result] = []
    for apply, alike in groupby(entries, lambda entry: APPLIERS[type(entry.fact)]):
        results += await apply(change, list(alike))
    if change.leaves:
        await update_groups(change)
        await update_tallies(change)
        await draft.flush()
        frontier = Frontier(size, packed_frontier or b"")
        segments = list(segments_of(change.leaves, frontier))
        tip = {
            "size": change.size,
            "frontier": frontier.packed,
            "micros": micros_of(change.time),
            "counts": orjson.dumps(draft.counts).decode(),
            "epoch": change.epoch,
        }
        await transaction.rows(statement("writes/extend_log"), tip=tip, segments=segments)
    return Receipt(results, change.size, change.epoch)
