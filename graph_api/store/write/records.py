"""Applies sources, snapshots and manifests."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from graph_api.errors import ExpectedError
from graph_api.ledger.facts import ManifestFact, SnapshotFact, SourceFact
from graph_api.policy.comparison import comparison_key
from graph_api.store.counts import counted
from graph_api.store.db.statements import statement
from graph_api.store.model import graph
from graph_api.store.model.descriptions import described
from graph_api.store.model.graph import Kind
from graph_api.store.model.marks import AWAITABLE, missing_marks, sharing_marks
from graph_api.store.model.projection import Projection
from graph_api.store.model.records import (
    identity_of,
    origin_edge,
    project_gpu,
    project_group,
)
from graph_api.store.write.change import Change, Entry, Written
from graph_api.store.write.draft import Draft, Node
from graph_api.store.write.marks import mark_repeats
from graph_api.store.write.runs import RunLinks, admit_runs, revise_runs, runs_resting_on

Record = SourceFact | SnapshotFact | ManifestFact

# A run's evidence level, GPU and family follow from these, whenever they arrive.
_COMPLETE_RUNS = (graph.IMPLEMENTATION, graph.WORKLOAD, graph.OPERATION, graph.ENVIRONMENT)


async def apply_records(change: Change, entries: Sequence[Entry[Record]]) -> list[Written | ExpectedError]:
    batch = RecordBatch(change)
    await batch.look_up(entries)
    results: list[Written | ExpectedError] = [batch.apply(entry) for entry in entries]
    await batch.derive()
    return results


def keys_named(entries: Iterable[Entry[Any]]) -> dict[Kind, set[str]]:
    """Every node that these records describe or link to."""
    keys: dict[Kind, set[str]] = defaultdict(set)
    for entry in entries:
        kind, key, _, edges = _projection(entry)
        keys[kind].add(key)
        for edge in edges:
            keys[edge.end].add(edge.key)
        if isinstance(entry.fact, ManifestFact):
            keys[graph.SNAPSHOT].add(entry.fact.origin.snapshot)
            if entry.fact.origin.source:
                keys[graph.SOURCE].add(entry.fact.origin.source)
    return keys


def give_keys(draft: Draft, groups: Iterable[Sequence[Any]]) -> None:
    """Each group is its id, then its workload, protocol and environment. It gets a key if its workload is held."""
    for group_id, workload_digest, protocol, environment in groups:
        group, workload = draft.held(graph.GROUP, group_id), draft.held(graph.WORKLOAD, workload_digest)
        if workload["heldAt"] is not None:
            key = comparison_key(
                operation=workload["operation"],
                workload=workload_digest,
                protocol=protocol,
                environment=environment,
                correctness=workload["correctness"],
                metric=group["metricKey"],
            )
            draft.set(group, {"key": key, "heldAt": max(group["at"], workload["heldAt"])})


def _projection(entry: Entry[Any]) -> Projection:
    assert entry.projection is not None, "`entry_of` projects every record"
    return entry.projection


class RecordBatch:
    def __init__(self, change: Change) -> None:
        self.change = change
        self.draft = change.draft
        self.identities: set[str] = set()
        self.new_runs: dict[str, tuple[Node, RunLinks]] = {}
        self.reached_again: set[str] = set()
        self.filled: list[Node] = []
        self.keyless_groups: list[Sequence[str]] = []

    async def look_up(self, entries: Sequence[Entry[Record]]) -> None:
        await self.draft.flush()
        for kind, wanted in keys_named(entries).items():
            await self.draft.find(kind, wanted)
        arriving = {self.draft.get(each.kind, each.key) for each in map(_projection, entries)}
        if ids := [node.id for node in arriving if node]:
            [[identities]] = await self.draft.transaction.rows(statement("writes/facts_of_nodes"), nodes=ids)
            self.identities.update(identities)

    def apply(self, entry: Entry[Record]) -> Written:
        fact, projection = entry.fact, _projection(entry)
        if isinstance(fact, ManifestFact):
            return self._manifest(entry, fact, projection)
        node = self.draft.get(projection.kind, projection.key)
        if isinstance(fact, SourceFact):
            descriptions = described(node["descriptions"] if node else None, entry.body, self.change.size)
            if descriptions:
                node = self.draft.name(graph.SOURCE, fact.slug, self.change.append(entry))
                self.draft.set(node, {"descriptions": descriptions})
            return Written(fact.slug, bool(descriptions))
        if node is None:
            at = self.change.append(entry)
            self.draft.set(self.draft.place(projection, at), {"importedAt": self.change.time})
        return Written(projection.key, node is None)

    def _manifest(self, entry: Entry[Record], fact: ManifestFact, projection: Projection) -> Written:
        identity = identity_of(fact)
        if identity in self.identities:
            return Written(projection.key, False)
        self.identities.add(identity)
        at = self.change.append(entry)
        node = self.draft.get(projection.kind, projection.key)
        held = node is not None and (node.kind is graph.RUN or node["heldAt"] is not None)
        if node is None or not held:
            node = self._run(fact, projection, at) if projection.kind is graph.RUN else self._fill(fact, projection, at)
        if node.key in self.new_runs and node.kind is graph.RUN:
            self.new_runs[node.key][1].origins.append((at, fact.origin.snapshot))
        elif node.kind is graph.RUN:
            self.reached_again.add(node.key)
        if fact.origin.source:
            self.draft.name(graph.SOURCE, fact.origin.source, at)
        self.draft.link(node, origin_edge(fact, identity, at, restated=held), at)
        if node.kind is graph.RUN:
            self._count_in_snapshot(node, fact.origin.snapshot, at)
        self._mark(fact, projection, at)
        return Written(projection.key, not held)

    def _count_in_snapshot(self, run: Node, digest: str, at: int) -> None:
        """Once, however often the file holds the run."""
        snapshot, counted_in = self.draft.held(graph.SNAPSHOT, digest), run["snapshotsAt"] or []
        if snapshot["at"] not in counted_in:
            self.draft.set(run, {"snapshotsAt": [*counted_in, snapshot["at"]]})
            self.draft.set(snapshot, {"runCount": counted(snapshot["runCount"], 1, at, at + 1)})

    def _mark(self, fact: ManifestFact, projection: Projection, at: int) -> None:
        for edge in projection.edges:
            if edge.end in AWAITABLE and (named := self.draft.held(edge.end, edge.key))["at"] == at:
                self.draft.set(named, missing_marks(at, None))
        if projection.kind is graph.IMPLEMENTATION and fact.project and "source" in fact.manifest.spec:
            code = self.draft.held(graph.ARTIFACT, fact.manifest.spec["source"]["contentDigest"])
            if marks := sharing_marks(code.properties, at, projection.key, fact.project):
                self.draft.set(code, marks)

    def _run(self, fact: ManifestFact, projection: Projection, at: int) -> Node:
        spec = fact.manifest.spec
        rests_on = (spec["workloadDigest"], spec["protocolDigest"], spec["environmentDigest"])
        if self.draft.get(graph.GROUP, projection.properties["group"]) is None:
            self.keyless_groups.append((self.draft.place(project_group(projection, spec), at).key, *rests_on))
        node = self.draft.place(projection, at)
        self.new_runs[node.key] = node, RunLinks(spec["implementationDigest"], *rests_on, [])
        return node

    def _fill(self, fact: ManifestFact, projection: Projection, at: int) -> Node:
        if projection.kind is graph.ENVIRONMENT:
            gpu = project_gpu(fact.manifest.spec)
            if self.draft.get(gpu.kind, gpu.key) is None:
                self.draft.place(gpu, at)
        node = self.draft.place(projection, at)
        self.draft.set(node, {"heldAt": at})
        if node.id is not None and node.kind in _COMPLETE_RUNS:
            self.filled.append(node)
        return node

    async def derive(self) -> None:
        if workloads := [node.id for node in self.filled if node.kind is graph.WORKLOAD]:
            earlier = await self.draft.transaction.rows(statement("writes/groups_of_workloads"), nodes=workloads)
            await self.draft.find(graph.GROUP, [row[0] for row in earlier])
            self.keyless_groups += earlier
        give_keys(self.draft, self.keyless_groups)
        affected = self.reached_again | await runs_resting_on(self.change, self.filled)
        sightings = await admit_runs(self.change, list(self.new_runs.values()))
        sightings += await revise_runs(self.change, affected)
        await mark_repeats(self.draft, sightings)
