"""The runs that a transaction bears on, each with all that it rests on. Views derive their data from these."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from graph_api.store.model import graph
from graph_api.store.model.graph import Kind
from graph_api.store.write.change import Change, once_a_change
from graph_api.store.write.nodes import Node, Nodes
from graph_api.store.write.wordings import find_wordings, words_at

NEVER = 2**62  # a position that no log reaches

_RESTS_ON = (graph.IMPLEMENTATION, graph.WORKLOAD, graph.PROTOCOL, graph.ENVIRONMENT, graph.GROUP, graph.SNAPSHOT)


class LinkedRun:
    def __init__(self, nodes: Nodes, node: Node) -> None:
        self._nodes, self.node = nodes, node
        self.at: int = node.properties["at"]
        edges = [edge for edge in node.edges or () if edge.end in _RESTS_ON]
        ends = {edge.end: nodes.held(edge.end, edge.key) for edge in edges}
        self.implementation, self.workload = ends[graph.IMPLEMENTATION], ends[graph.WORKLOAD]
        self.protocol, self.environment, self.group = ends[graph.PROTOCOL], ends[graph.ENVIRONMENT], ends[graph.GROUP]
        operation = self.workload["operation"]
        self.operation = nodes.held(graph.OPERATION, operation) if operation else None
        self.origins: list[tuple[int, Node]] = [  # each one's position and snapshot
            (said["at"], nodes.held(end, key)) for _, end, key, said in edges if said and end is graph.SNAPSHOT
        ]
        self.senders = {key: nodes.held(graph.ACTOR, key) for _, read in self.origins if (key := read["sender"])}

    def complete_at(self, *parts: Node | None) -> int:
        """From which position both the run and these manifests are held."""
        latest = self.at
        for part in parts:
            held_at = part.properties.get("heldAt") if part else None
            if held_at is None:
                return NEVER
            latest = max(latest, held_at)
        return latest

    def known(self, position: int, name: str, *path: Node | None) -> Any:
        """A property of the last node of `path`, just after the entry at `position`."""
        node = path[-1]
        if node is None or self.complete_at(*path) > position:
            return None
        return self.worded(position, name, node) if name in node.kind.worded else node[name]

    def worded(self, position: int, name: str, node: Node) -> Any:
        return words_at(self._nodes, node, position).get(name)

    def arrivals(self) -> set[int]:
        """The positions, from its own on, at which it or something that it rests on came."""
        parts = (self.implementation, self.workload, self.operation, self.environment)
        later = {part["heldAt"] for part in parts if part and (part["heldAt"] or 0) > self.at}
        for part in (self.implementation, self.workload):
            later.update([since for since in part["rewordings"] or () if since > self.at])
        return later.union([at for at, _ in self.origins])


@once_a_change
async def changed_runs(change: Change) -> list[LinkedRun]:
    nodes = change.nodes
    for kind, reached in change.reached.items():
        digests = await nodes.storage.runs_resting(kind, reached, None)
        await nodes.find(graph.RUN, digests)
        for digest in digests:
            nodes.set(nodes.held(graph.RUN, digest), {})
    return await linked(nodes, nodes.changed(graph.RUN))


async def linked(nodes: Nodes, runs: Sequence[Node]) -> list[LinkedRun]:
    await nodes.load_edges(runs)
    keys = defaultdict[Kind, set[str]](set)
    for run in runs:
        for edge in run.edges or ():
            keys[edge.end].add(edge.key)
    for kind in _RESTS_ON:
        await nodes.find(kind, keys[kind])
    operations = [nodes.held(graph.WORKLOAD, key)["operation"] for key in keys[graph.WORKLOAD]]
    await nodes.find(graph.OPERATION, filter(None, operations))
    await nodes.find(
        graph.ACTOR, filter(None, [nodes.held(graph.SNAPSHOT, key)["sender"] for key in keys[graph.SNAPSHOT]])
    )
    parts = [nodes.held(kind, key) for kind in (graph.IMPLEMENTATION, graph.WORKLOAD) for key in keys[kind]]
    await find_wordings(nodes, [*runs, *parts])
    return [LinkedRun(nodes, run) for run in runs]
