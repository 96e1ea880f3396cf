"""The one traversal from a run to all that it rests on and came from."""

from collections.abc import Collection
from dataclasses import dataclass, field

from graph_api.store.db.statements import statement
from graph_api.store.model import graph
from graph_api.store.model.graph import Kind, Link
from graph_api.store.read.attestations import ABOUT
from graph_api.store.read.lists import CORRECTIONS_OF_RUN, FIRST_ORIGINS, LAST_CORRECTIONS, ORIGINS
from graph_api.store.read.shapes import Record, Seek, Shape
from graph_api.store.read.view import View

NodeRef = tuple[str, str]  # label and key

MOST_ATTESTATIONS = 20  # the oldest that start a chain; anyone with a token can add more

_EVERY_ATTESTATION = Seek(statement("lists/attestations_of_run"), "at", {})

# What names a node, and the positions of the facts about it. People's names and texts stay out of every export.
_DESCRIBED_BY = {
    graph.RUN: ("title", "at", "observedAt", "value", "unit", "states"),
    graph.PROJECT: ("name", "heldAt", "saidAt"),
    graph.GPU: ("name",),
    graph.GROUP: (),
    graph.SOURCE: ("descriptions",),
    graph.SNAPSHOT: ("name", "at", "url", "sender", "publicAt", "hidings", "erasedAt"),
    graph.ORIGIN: ("at",),
    graph.CORRECTION: ("kind", "at", "reason", "targetLabel", "target"),
    graph.ATTESTATION: ("kind", "at", "subject", "hidings", "erasedAt", "standings"),
    graph.SIGNING_KEY: ("at", "retiredAt", "compromises"),
    graph.ACTOR: ("at", "title"),
}


@dataclass
class Lineage:
    nodes: dict[NodeRef, Record] = field(default_factory=dict)  # in the order met
    edges: dict[tuple[NodeRef, str, NodeRef], None] = field(default_factory=dict)

    def add(self, kind: Kind, record: Record) -> NodeRef:
        """Adds a node with every neighbour that came with it."""
        ref = kind.label, record[kind.key]
        self.nodes.setdefault(ref, record)
        for link, neighbour in record.items():
            if isinstance(link, Link) and neighbour:
                ends = ref, self.add(link.end, neighbour)
                start, end = reversed(ends) if link is graph.RUN_SUCCESSOR else ends
                self.edges[start, link.type, end] = None
        return ref


def _properties(kind: Kind) -> set[str]:
    return {kind.key, *_DESCRIBED_BY.get(kind, ("title", "heldAt", "saidAt"))}


def _following(kind: Kind, *paths: tuple[Link, ...]) -> Shape:
    root = Shape(kind, _properties(kind))
    for path in paths:
        shape = root
        for link in path:
            shape = shape.linked(link)
            shape.properties.update(_properties(link.end))
    return root


_RUN = _following(
    graph.RUN,
    (graph.RUN_IMPLEMENTATION, graph.IMPLEMENTATION_PROJECT),
    (graph.RUN_IMPLEMENTATION, graph.IMPLEMENTATION_OPERATION),
    (graph.RUN_WORKLOAD, graph.WORKLOAD_OPERATION),
    (graph.RUN_PROTOCOL,),
    (graph.RUN_ENVIRONMENT, graph.ENVIRONMENT_GPU),
    (graph.RUN_GROUP,),
    (graph.RUN_SOURCE,),
    (graph.RUN_SUCCESSOR,),
)
_RUN.lists = {
    "origins": _following(
        graph.ORIGIN, (graph.ORIGIN_SNAPSHOT, graph.SNAPSHOT_PUBLISHER), (graph.ORIGIN_SNAPSHOT, graph.SNAPSHOT_SENDER)
    ),
    "corrections": _following(graph.CORRECTION, (graph.CORRECTION_AUTHOR,)),
    "attestations": _following(graph.ATTESTATION, (graph.ATTESTATION_AUTHOR,), (graph.ATTESTATION_KEY,)),
}


async def lineages_of(view: View, digests: Collection[str], *, all_attestations: bool = False) -> dict[str, Lineage]:
    """`all_attestations` lifts the bounds on origins and corrections too."""
    bounded = [FIRST_ORIGINS, LAST_CORRECTIONS, ABOUT.page(0, MOST_ATTESTATIONS)]
    whole = [ORIGINS, CORRECTIONS_OF_RUN, _EVERY_ATTESTATION]
    runs = await view.load(_RUN, digests, whole if all_attestations else bounded)
    return {digest: _lineage(run) for digest, run in runs.items()}


def _lineage(run: Record) -> Lineage:
    lineage = Lineage()
    start = lineage.add(graph.RUN, run)
    for origin in run["origins"]:
        lineage.edges[start, "READ_FROM", lineage.add(graph.SNAPSHOT, origin[graph.ORIGIN_SNAPSHOT])] = None
    for correction in run["corrections"]:
        target = correction["targetLabel"], correction["target"]
        ref = lineage.add(graph.CORRECTION, correction)
        if target in lineage.nodes:  # it may be the snapshot of an origin past the bound
            lineage.edges[ref, "CORRECTS", target] = None
    for attestation in run["attestations"]:
        link = graph.ATTESTATION_RUN if attestation["subject"] == run["digest"] else graph.ATTESTATION_PARENT
        subject = link.end.label, attestation["subject"]
        lineage.edges[lineage.add(graph.ATTESTATION, attestation), link.type, subject] = None
    return lineage
