"""Applies facts to a graph, and brings its views up to date. A write, a rebuild and an audit all do it here."""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from graph_api.ledger import facts
from graph_api.store.model import graph
from graph_api.store.model.records import ProjectedManifest
from graph_api.store.views.registry import VIEWS
from graph_api.store.write import actors, attestations, corrections, records, redactions, reports, snapshots
from graph_api.store.write import change as changes
from graph_api.store.write.change import Backlog, Change, Entry, TransactionFullError, Written
from graph_api.store.write.nodes import Nodes


class Applier(NamedTuple):
    # Logs a new fact and puts it in the graph, or refuses it by raising before it has changed anything.
    apply: Callable[[Change, Entry[Any]], Awaitable[Written]]
    # Looks up at once what consecutive facts will need.
    look_up: Callable[[Change, Sequence[Entry[Any]]], Awaitable[None]] | None = None


APPLIERS: dict[type, Applier] = {
    facts.SourceFact: Applier(records.apply_source, records.look_up),
    facts.SnapshotFact: Applier(snapshots.apply_snapshot, records.look_up),
    ProjectedManifest: Applier(records.apply_manifest, records.look_up),
    facts.CorrectionFact: Applier(corrections.apply_correction),
    facts.ActorFact: Applier(actors.apply_actor),
    facts.KeyFact: Applier(actors.apply_key),
    facts.KeyRetirementFact: Applier(actors.apply_retirement),
    facts.KeyCompromiseFact: Applier(actors.apply_compromise),
    facts.AttestationFact: Applier(attestations.apply_attestation, attestations.look_up),
    facts.ReportFact: Applier(reports.apply_report),
    facts.ResolutionFact: Applier(reports.apply_resolution),
    facts.RedactionFact: Applier(redactions.apply_redaction),
}


async def applied[Refusal: Exception](
    change: Change, entries: Sequence[Entry[Any]], refusal: type[Refusal]
) -> AsyncIterator[Written | Refusal]:
    """The result of each entry in turn, for as many as fit in one transaction."""
    for look_up, alike in groupby(entries, lambda entry: APPLIERS[type(entry.fact)].look_up):
        batch = list(alike)
        if look_up:
            await look_up(change, batch)
        for entry in batch:
            try:
                yield await APPLIERS[type(entry.fact)].apply(change, entry)
            except TransactionFullError:
                return
            except refusal as error:
                yield error
            if change.backlog:
                return


async def save(change: Change) -> None:
    for view in VIEWS:
        await view.update(change)
    await change.nodes.storage.save(change.nodes)


async def work_off(nodes: Nodes, size: int, backlog: Backlog) -> Backlog | None:
    """Derives one stretch of a backlog, in a log of `size` entries, and returns what is left."""
    kind, stretch = graph.KINDS[backlog.label], range(backlog.start, backlog.start + changes.MOST_RUNS_AT_ONCE)
    digests = await nodes.storage.runs_resting(kind, [await nodes.required(kind, backlog.digest, "backlog")], stretch)
    await nodes.find(graph.RUN, digests)
    for digest in digests:
        nodes.set(nodes.held(graph.RUN, digest), {})
    await save(Change(nodes, size - 1))
    return backlog._replace(start=stretch.stop) if stretch.stop < size else None
