"""Applies snapshots, and finds the one that a record was read from."""

from collections.abc import Collection

from graph_api.ledger.facts import SnapshotFact, later_key
from graph_api.store.model import graph
from graph_api.store.model.projection import Projection
from graph_api.store.model.snapshots import is_public, project_snapshot
from graph_api.store.write.change import Change, Entry, Written
from graph_api.store.write.nodes import Node


def _copies(change: Change) -> dict[str, list[Node]]:
    """The snapshots of each digest that has been looked up, oldest first."""
    copies: dict[str, list[Node]] = change.memo.setdefault(_copies, {})
    return copies


async def look_up_copies(change: Change, digests: Collection[str]) -> None:
    copies = _copies(change)
    unknown = {digest for digest in digests if digest not in copies}
    copies.update({digest: [] for digest in unknown})
    for node in await change.nodes.where(graph.SNAPSHOT, "digest", unknown):
        copies[node["digest"]].append(node)


async def snapshot_read(change: Change, digest: str, sender: str | None) -> Node:
    """The snapshot that an origin names. A dry run has not kept those of its earlier batches."""
    copies = _copies(change)[digest]
    own = [each for each in copies if each["sender"] == sender] or [each for each in copies if each["senderImplied"]]
    return own[-1] if own else await change.nodes.add(Projection(graph.SNAPSHOT, digest, {}, []), change.size)


async def apply_snapshot(change: Change, entry: Entry[SnapshotFact]) -> Written:
    fact, nodes, sender = entry.fact, change.nodes, entry.fact.brought_by
    copies = _copies(change)[fact.digest]
    own = [each for each in copies if each["sender"] == sender]
    # With a token that speaks for more, a sender says something new.
    node = own[-1] if any(set(fact.sources) <= set(each["sources"] or ()) for each in own) else None
    if node and (node["publicAt"] is not None or node["erasedAt"] is not None or not is_public(fact)):
        return Written(node.key, False)
    if fact.sender:  # a name that implies one was any file's to have
        await nodes.required(graph.ACTOR, fact.sender, "sender")
    at = change.append(entry)
    if node is None:
        copies.append(node := nodes.place(project_snapshot(fact, later_key(fact) if copies else fact.digest), at))
        nodes.set(node, {"importedAt": change.time})
    if is_public(fact):
        nodes.set(node, {"publicAt": at})
    return Written(node.key, True)


async def implied_sender(change: Change, time: str | None) -> str | None:
    """Who sent a fact that release 0.1 logged at this time: it came in one write with the last snapshot."""
    last = await change.nodes.where(
        graph.SNAPSHOT, "seq", [change.nodes.counts.get(graph.SNAPSHOT.label, 0)] if time else []
    )
    return last[0]["sender"] if last and last[0]["senderImplied"] and last[0]["importedAt"] == time else None
