"""Entries of the log as changes: what each is about, and which of them a subscriber wants."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from graph_api.ledger.attestations import attestation_digest
from graph_api.ledger.facts import AttestationFact, CorrectionFact, KeyFact, ManifestFact, RedactionFact, SnapshotFact
from graph_api.ledger.leaves import Leaf, read_leaf
from graph_api.policy.states import state_before
from graph_api.store.db.database import Database
from graph_api.store.db.statements import statement
from graph_api.store.model import graph
from graph_api.store.model.actors import project_key
from graph_api.store.model.corrections import project_correction
from graph_api.store.model.records import project_manifest
from graph_api.store.model.summary import MEMBER_PROPERTIES, member_of
from graph_api.store.read.lineage import NodeRef
from graph_api.store.read.log import leaves_between
from graph_api.store.read.run_filter import NO_FILTER
from graph_api.store.read.shapes import Record, Shape
from graph_api.store.read.view import View
from graph_api.store.views.rankings import rankings_of, runs_of_groups

# Any other fact is about the node that it names in one of these fields.
_NAMING = {
    "slug": graph.SOURCE,
    "digest": graph.SNAPSHOT,
    "id": graph.ACTOR,
    "key": graph.SIGNING_KEY,
    "run": graph.RUN,
    "report": graph.REPORT,
}
_PATHS = {kind.label: path for kind, path in graph.PATH_TO_RUNS.items()} | {
    graph.RUN.label: "(node)-[*0]->(run)",
    graph.ATTESTATION.label: "(node)-[:ABOUT]->(run)",
}
_MEMBER = Shape(graph.RUN, {"group", *MEMBER_PROPERTIES})


class Change(NamedTuple):
    log_index: int
    kind: str
    time: str
    subject: NodeRef | None
    target: NodeRef | None  # the node through which it bears on runs


class ChangeFilter(NamedTuple):
    group: str | None  # its id
    workload: str | None
    new_records_only: bool


async def changes_between(database: Database, start: int, end: int) -> list[Change]:
    leaves = await leaves_between(database, start, end)
    changes = [_change(index, read_leaf(leaf)) for index, leaf in enumerate(leaves, start)]
    # A leaf has a snapshot's digest, and others may have brought the same bytes before.
    files = [[each.log_index, each.subject[1]] for each in changes if each.subject and each.kind == SnapshotFact.KIND]
    for index, key in await database.rows(statement("reads/snapshots_at"), {"files": files}) if files else ():
        changes[index - start] = changes[index - start]._replace(subject=(graph.SNAPSHOT.label, key))
    return changes


def _change(index: int, leaf: Leaf) -> Change:
    fact, subject = leaf.fact, _subject(index, leaf)
    target = subject if subject and subject[0] in (graph.RUN.label, graph.ATTESTATION.label) else None
    if isinstance(fact, CorrectionFact):
        target = fact.target_label, fact.target
    return Change(index, fact.KIND, leaf.time, subject, target)


def _subject(index: int, leaf: Leaf) -> NodeRef | None:
    match fact := leaf.fact:
        case ManifestFact():
            kind, key, *_ = project_manifest(fact)
        case CorrectionFact():
            kind, key, *_ = project_correction(fact, index, leaf.time)
        case KeyFact():
            kind, key, *_ = project_key(fact, leaf.time)
        case AttestationFact():
            kind, key = graph.ATTESTATION, attestation_digest(fact)
        case RedactionFact():
            return fact.target_label, fact.target
        case _:
            named = ((kind.label, getattr(fact, name)) for name, kind in _NAMING.items() if hasattr(fact, name))
            return next(named, None)
    return kind.label, key


async def wanted_changes(view: View, changes: Sequence[Change], wanted: ChangeFilter) -> Sequence[Change]:
    """The choice depends only on the log up to each change, so a replay picks the same ones."""
    if wanted.group or wanted.workload:
        changes = await _within(view, changes, wanted)
    return await _new_records(view, changes) if wanted.new_records_only else changes


async def _within(view: View, changes: Sequence[Change], wanted: ChangeFilter) -> list[Change]:
    by_label: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for change in changes:
        if change.target:
            by_label[change.target[0]].append({"index": change.log_index, "target": change.target[1]})
    found: set[int] = set()
    for label, alike in by_label.items():
        text = statement("reads/changes_reaching_runs", label=label, key=graph.KINDS[label].key, path=_PATHS[label])
        rows = await view.rows(text, changes=alike, group=wanted.group, workload=wanted.workload)
        found.update(index for [index] in rows)
    return [change for change in changes if change.log_index in found]


async def _new_records(view: View, changes: Sequence[Change]) -> list[Change]:
    arrived = await view.load(_MEMBER, [change.log_index for change in changes], by="at")
    runs = [run for run in arrived.values() if _score(run, run["at"]) is not None]
    # Today's leaders rule out most runs, which spares reading the whole of their groups.
    leaders = await rankings_of(view, {run["group"] for run in runs}, slice(0, 1), NO_FILTER)
    leading = await view.load(_MEMBER, [at for ranked in leaders.values() for at in ranked.runs], by="at")
    runs = [run for run in runs if _beats(run, [leading[at] for at in leaders[run["group"]].runs])]
    members = await runs_of_groups(view, {run["group"] for run in runs})
    records = {run["at"] for run in runs if _beats(run, members[run["group"]])}
    return [change for change in changes if change.log_index in records]


def _beats(run: Record, rivals: Iterable[Record]) -> bool:
    at, score = run["at"], _score(run, run["at"])
    scores = (_score(rival, at) for rival in rivals if rival["at"] < at)
    return score is not None and all(other is None or score < other for other in scores)


def _score(run: Record, index: int) -> float | None:
    """Just after the entry at `index`; None if the run was not ranked then."""
    member = member_of(run, state_before(run["states"], index + 1))
    return member.score if member else None
