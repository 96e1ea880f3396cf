"""Applies sources and manifests."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import orjson

from graph_api.ledger.facts import SnapshotFact, SourceFact, later_key
from graph_api.policy.senders import OPEN_SOURCES
from graph_api.store.model import graph
from graph_api.store.model.descriptions import described
from graph_api.store.model.graph import Kind
from graph_api.store.model.projection import Properties
from graph_api.store.model.records import ProjectedManifest, project_gpu, project_group
from graph_api.store.model.senders import as_sent
from graph_api.store.model.snapshots import project_snapshot
from graph_api.store.write.change import Change, Entry, Written
from graph_api.store.write.nodes import Node, Nodes
from graph_api.store.write.snapshots import implied_sender, look_up_copies, snapshot_read
from graph_api.store.write.wordings import load_latest, restated, reword, words_at

# What is derived for a run follows from these, whenever they arrive.
_COMPLETE_RUNS = (graph.IMPLEMENTATION, graph.WORKLOAD, graph.OPERATION, graph.ENVIRONMENT)
_BEARS_ON_RUNS = {graph.IMPLEMENTATION: "project", graph.WORKLOAD: "dtypes"}  # the worded properties that views copy


async def look_up(change: Change, entries: Sequence[Entry[Any]]) -> None:
    nodes, keys = change.nodes, defaultdict[Kind, set[str]](set)
    manifests: list[ProjectedManifest] = []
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
            manifests.append(fact)
            projection = fact.projection
            files.add(fact.snapshot)
            if source := fact.origin.get("source"):
                keys[graph.SOURCE].add(source)
        keys[projection.kind].add(projection.key)
        for each in projection.edges:
            keys[each.end].add(each.key)
    for kind, wanted in keys.items():
        await nodes.find(kind, wanted)
    await look_up_copies(change, files)
    about = [(node, fact) for fact in manifests if (node := nodes.get(*fact.projection[:2])) and node.id]
    await nodes.load_edges(stored := {node for node, _ in about})
    await load_latest(nodes, {node for node, fact in about if _is_held(node) and not _is_logged(node, fact)})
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
    if node and _is_logged(node, fact):
        return Written(key, False)
    held = node is not None and _is_held(node)
    words = await restated(nodes, node, projection, change.size) if node and held else None
    if node and (_moves_runs(change, node, words) if held else kind in _COMPLETE_RUNS):
        await change.reach(node)
    at = change.append(entry if fact is entry.fact else entry._replace(fact=fact))
    if kind is graph.ENVIRONMENT:
        await _describe_gpu(nodes, fact, at)
    if node is None or not held:
        if kind is graph.RUN and nodes.get(graph.GROUP, properties["group"]) is None:
            nodes.place(project_group(projection), at)
        node = nodes.place(projection, at)
        if kind is not graph.RUN:
            nodes.set(node, {"heldAt": at})
    elif words:
        reword(nodes, node, words, projection, at)
    if source := fact.origin.get("source") or properties.get("source"):
        nodes.name(graph.SOURCE, source, at)
    nodes.link(node, fact.origin_edge(snapshot.key, at, restated=held), at)
    return Written(key, not held)


async def _describe_gpu(nodes: Nodes, fact: ProjectedManifest, at: int) -> None:
    """Of hardware that we do not know, environments may differ in what they say."""
    gpu = project_gpu(orjson.loads(fact.projection.properties["manifest"])["spec"])
    gpu.properties["sender"] = fact.sender
    if (node := nodes.get(graph.GPU, gpu.key)) is None:
        nodes.place(gpu, at)
    elif words := await restated(nodes, node, gpu, at):
        reword(nodes, node, words, gpu, at)


def _moves_runs(change: Change, node: Node, words: Properties | None) -> bool:
    name = _BEARS_ON_RUNS.get(node.kind)
    return bool(words and name and words[name] != words_at(change.nodes, node, change.size).get(name))


def _is_logged(node: Node, fact: ProjectedManifest) -> bool:
    return any(said and said.get("fact") == fact.origin["fact"] for *_, said in node.edges or ())


def _is_held(node: Node) -> bool:
    return node.kind is graph.RUN or node["heldAt"] is not None
