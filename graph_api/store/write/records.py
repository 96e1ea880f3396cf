"""Applies sources and manifests."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import orjson

from graph_api.ledger.facts import SnapshotFact, SourceFact
from graph_api.policy.senders import OPEN_SOURCES
from graph_api.store.model import graph
from graph_api.store.model.descriptions import described
from graph_api.store.model.graph import Kind
from graph_api.store.model.projection import Projection, edge
from graph_api.store.model.records import ProjectedManifest, project_gpu, project_group
from graph_api.store.model.senders import as_sent
from graph_api.store.model.snapshots import later_key, project_snapshot
from graph_api.store.write.change import Change, Entry, Written
from graph_api.store.write.nodes import Node
from graph_api.store.write.snapshots import implied_sender, look_up_copies, snapshot_read

# What is derived for a run follows from these, whenever they arrive.
_COMPLETE_RUNS = (graph.IMPLEMENTATION, graph.WORKLOAD, graph.OPERATION, graph.ENVIRONMENT)


async def look_up(change: Change, entries: Sequence[Entry[Any]]) -> None:
    nodes, keys = change.nodes, defaultdict[Kind, set[str]](set)
    manifests: list[Projection] = []
    files = set()
    for fact, *_ in entries:
        if isinstance(fact, SourceFact):
            keys[graph.SOURCE].add(fact.slug)
            continue
        if isinstance(fact, SnapshotFact):
            projection = project_snapshot(fact, later_key(fact))
            keys[graph.SNAPSHOT].add(fact.digest)
            files.add(fact.digest)
        else:
            manifests.append(projection := fact.projection)
            files.add(fact.snapshot)
            if source := fact.origin.get("source"):
                keys[graph.SOURCE].add(source)
        keys[projection.kind].add(projection.key)
        for each in projection.edges:
            keys[each.end].add(each.key)
    for kind, wanted in keys.items():
        await nodes.find(kind, wanted)
    await look_up_copies(change, files)
    stored = {node for each in manifests if (node := nodes.get(each.kind, each.key)) and node.id}
    await nodes.load_edges(stored)
    for kind in _COMPLETE_RUNS:
        await change.count_resting(kind, [node for node in stored if node.kind is kind and not _is_held(node)])


async def apply_source(change: Change, entry: Entry[SourceFact]) -> Written:
    nodes, slug = change.nodes, entry.fact.slug
    if entry.fact != SourceFact(slug, OPEN_SOURCES.get(slug, "")) and await implied_sender(change, entry.time):
        change.append(entry)  # release 0.1 logged what any sender said of a source
        return Written(slug, True)
    node = nodes.get(graph.SOURCE, slug)
    if descriptions := described(node["descriptions"] if node else [], entry.body, change.size):
        nodes.set(nodes.name(graph.SOURCE, slug, change.append(entry)), {"descriptions": descriptions})
    return Written(slug, bool(descriptions))


async def apply_manifest(change: Change, entry: Entry[ProjectedManifest]) -> Written:
    fact, nodes = entry.fact, change.nodes
    snapshot = await snapshot_read(change, fact.snapshot, fact.sender)
    fact = as_sent(fact, snapshot.properties)
    kind, key, properties, _ = projection = fact.projection
    node = nodes.get(kind, key)
    if node and any(said and said.get("fact") == fact.origin["fact"] for *_, said in node.edges or ()):
        return Written(key, False)
    held = node is not None and _is_held(node)
    if node and not held and kind in _COMPLETE_RUNS:
        await change.reach(node)
    at = change.append(entry if fact is entry.fact else entry._replace(fact=fact))
    if node is None or not held:
        if kind is graph.RUN and nodes.get(graph.GROUP, properties["group"]) is None:
            nodes.place(project_group(projection), at)
        if kind is graph.ENVIRONMENT and nodes.get(graph.GPU, properties["gpuName"]) is None:
            nodes.place(project_gpu(orjson.loads(properties["manifest"])["spec"]), at)
        node = nodes.place(projection, at)
        if kind is not graph.RUN:
            nodes.set(node, {"heldAt": at})
    elif node["source"] is None and (source := properties.get("source")):
        nodes.set(node, {"source": source, "sourceAt": at})
        nodes.link(node, edge(graph.RUN_SOURCE, source), at)
    if source := fact.origin.get("source"):
        nodes.name(graph.SOURCE, source, at)
    nodes.link(node, fact.origin_edge(snapshot.key, at, restated=held), at)
    return Written(key, not held)


def _is_held(node: Node) -> bool:
    return node.kind is graph.RUN or node["heldAt"] is not None
