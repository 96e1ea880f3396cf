"""Keeps a record's later wordings as versioned rows. The node keeps the first, so no indexed value changes."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from graph_api.store.model import graph
from graph_api.store.model.projection import Edge, Projection, Properties
from graph_api.store.model.wordings import combined, wording_key, words_in
from graph_api.store.write.nodes import Node, Nodes, present


def _key(node: Node, since: int) -> str:
    return wording_key(node.kind, node.key, since)


async def find_wordings(nodes: Nodes, records: Iterable[Node]) -> None:
    """Only then may these be given to the functions below."""
    await nodes.find(graph.WORDING, [_key(node, since) for node in records for since in node["rewordings"] or ()])


async def load_latest(nodes: Nodes, records: Collection[Node]) -> None:
    """All that `restated` needs."""
    await find_wordings(nodes, records)
    await nodes.load_texts([_latest(nodes, node) for node in records])


def wordings_of(nodes: Nodes, node: Node) -> list[Node]:
    return [nodes.held(graph.WORDING, _key(node, since)) for since in node["rewordings"] or ()]


def _latest(nodes: Nodes, node: Node) -> Node:
    return nodes.held(graph.WORDING, _key(node, node["rewordings"][-1])) if node["rewordings"] else node


def words_at(nodes: Nodes, node: Node, position: int) -> Mapping[str, Any]:
    """Just after the entry at `position`."""
    earlier = [since for since in node["rewordings"] or () if since <= position]
    return (nodes.held(graph.WORDING, _key(node, earlier[-1])) if earlier else node).properties


async def restated(nodes: Nodes, node: Node, said: Projection, at: int) -> Properties | None:
    """The node's new wording, if a fact at this position changes it."""
    await load_latest(nodes, [node])
    held = words_in(node.kind, _latest(nodes, node).properties)
    words = combined(node.kind, held, words_in(node.kind, said.properties | {"saidAt": at}))
    return None if words == held else words


def reword(nodes: Nodes, node: Node, words: Properties, said: Projection, at: int) -> None:
    if node["rewordings"]:
        nodes.set(_latest(nodes, node), {"until": at})
    about = {"label": node.kind.label, "key": node.key, "at": node["at"], "operation": node["operation"], "since": at}
    row = nodes.create(graph.WORDING, _key(node, at), present(words | about))
    nodes.link(row, Edge("REWORDS", node.kind, node.key), at)
    rewordings = [*(node["rewordings"] or ()), at]
    nodes.set(node, {"rewordedAt": rewordings[0], "rewordings": rewordings})
    for link in graph.WORDED_LINKS:
        for edge in said.edges if link.start is node.kind else ():
            accepted = edge.type == link.type and edge.key in (words[link.worded] or "").split()
            if accepted and edge[:3] not in [each[:3] for each in node.edges or ()]:
                nodes.link(node, edge, at)
