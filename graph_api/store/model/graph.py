"""The labels and relationships of the graph, and from which position each is visible.

Every node has `at`, the position of the fact that first named it. One that can be named before it is described is
a placeholder until `heldAt`.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, eq=False)
class Kind:
    label: str
    key: str
    late: frozenset[str] = frozenset()  # the properties that arrive at `heldAt`
    computed: Mapping[str, str] = field(default_factory=dict)  # Cypher over `node` and `at`
    numbered: bool = True  # has `seq`: 1, 2, 3… in log order, which lists and counts the label

    def expression(self, name: str) -> str:
        if name in self.late:
            return f"CASE WHEN node.heldAt < at THEN node.{name} END"
        return self.computed.get(name, f"node.{name}")

    def entries(self, *names: str) -> str:
        """Of a Cypher map."""
        return ", ".join(f"{name}: {self.expression(name)}" for name in names)


def growing(name: str, node: str = "node") -> str:
    """Cypher for a list that every such node has, and that writes lengthen.

    A commit that has to move a longer list hides it for a moment. The statement then fails, and `Reader` repeats it.
    """
    return f"coalesce({node}.{name}, [{node}.at / 0])"


def _growing(*names: str) -> dict[str, str]:
    return {name: growing(name) for name in names}


def _manifested(label: str, *late: str, key: str = "digest") -> Kind:
    return Kind(label, key, frozenset({"heldAt", "manifest", "title", *late}))


def _unless_hidden(*names: str) -> dict[str, str]:
    """Hiding holds at every position."""
    return {name: f"CASE WHEN coalesce(size(node.hidings), 0) % 2 = 0 THEN node.{name} END" for name in names}


def _from(position: str, *names: str) -> dict[str, str]:
    return {name: f"CASE WHEN node.{position} < at THEN node.{name} END" for name in (position, *names)}


RUN = Kind("Run", "digest", computed=_growing("states"), numbered=False)
IMPLEMENTATION = _manifested("Implementation", "revision", "license", "shows")
WORKLOAD = _manifested("Workload")
OPERATION = _manifested("Operation", "family", "aliases")
PROTOCOL = _manifested("Protocol")
ENVIRONMENT = _manifested("Environment", "shows")
PROJECT = _manifested("Project", "name", "digest", key="slug")
GPU = Kind("Gpu", "key")
GROUP = Kind("ComparisonGroup", "id", frozenset({"key"}))
SOURCE = Kind("Source", "slug")
SNAPSHOT = Kind("Snapshot", "digest")
ARTIFACT = Kind("Artifact", "digest", numbered=False)
CORRECTION = Kind("Correction", "digest")
ACTOR = Kind("Actor", "id", computed={"name": f"coalesce({_unless_hidden('name')['name']}, node.title)"})
SIGNING_KEY = Kind("SigningKey", "digest", computed=_from("retiredAt") | _growing("compromises"))
ATTESTATION = Kind(
    "Attestation", "digest", computed=_unless_hidden("text", "salt", "evidenceUrl") | _growing("standings", "hidings")
)
REPORT = Kind("Report", "digest", computed=_unless_hidden("text") | _from("resolvedAt", "outcome", "reason"))
TALLY = Kind("Tally", "id", numbered=False)
# `places` is the start of `data`, and is stored apart only where a piece is large enough for that to pay.
RANKING_PIECE = Kind("RankingPiece", "id", computed={"places": "coalesce(node.places, node.data)"}, numbered=False)
LEADER_PIECE = Kind("LeaderPiece", "id", numbered=False)
ORIGIN = Kind("READ_FROM", "fact", numbered=False)  # a relationship, read as if it were a node

KINDS = {kind.label: kind for kind in list(globals().values()) if isinstance(kind, Kind)}
KIND_OF_MANIFEST = {
    "BenchmarkRun": RUN,
    "ImplementationRevision": IMPLEMENTATION,
    "WorkloadCase": WORKLOAD,
    "WorkloadSuite": WORKLOAD,
    "OperationSpec": OPERATION,
    "BenchmarkProtocol": PROTOCOL,
    "ExecutionEnvironment": ENVIRONMENT,
    "SoftwareProject": PROJECT,
}
CORRECTABLE = {kind.label: kind for kind in (RUN, IMPLEMENTATION, PROTOCOL, ENVIRONMENT, SNAPSHOT)}
REDACTABLE = {kind.label: kind for kind in (ATTESTATION, REPORT, ACTOR)}


@dataclass(frozen=True, eq=False)
class Link:
    """A relationship that leads from a node to at most one other."""

    start: Kind
    type: str
    end: Kind
    late: bool = False  # it arrives at the start node's `heldAt`
    optional: bool = False
    clause: str | None = None  # binds `node` from `parent`, where following `type` will not do

    def follow(self) -> str:
        # Naming `node` in the condition gets it planned as one expansion, not as a subquery for each row.
        visible = " WHERE CASE WHEN node IS NOT NULL THEN parent.heldAt END < at" if self.late else ""
        return self.clause or f"OPTIONAL MATCH (parent)-[:{self.type}]->(node){visible}"

    def follow_back(self) -> str:
        return f"MATCH (parent)<-[:{self.type}]-(node) WHERE node.{'heldAt' if self.late else 'at'} < at"


RUN_IMPLEMENTATION = Link(RUN, "OF", IMPLEMENTATION)
RUN_WORKLOAD = Link(RUN, "ON", WORKLOAD)
RUN_PROTOCOL = Link(RUN, "UNDER", PROTOCOL)
RUN_ENVIRONMENT = Link(RUN, "IN", ENVIRONMENT)
RUN_GROUP = Link(RUN, "COMPARED_IN", GROUP)
RUN_SOURCE = Link(RUN, "REPORTED_BY", SOURCE, optional=True)
RUN_SUCCESSOR = Link(
    RUN,
    "SUPERSEDES",
    RUN,
    optional=True,
    clause="OPTIONAL MATCH (parent)<-[:SUPERSEDES]-(node) WHERE parent.supersededAt < at",
)
IMPLEMENTATION_PROJECT = Link(IMPLEMENTATION, "PART_OF", PROJECT, late=True, optional=True)
IMPLEMENTATION_OPERATION = Link(IMPLEMENTATION, "IMPLEMENTS", OPERATION, late=True, optional=True)
WORKLOAD_OPERATION = Link(WORKLOAD, "INSTANCE_OF", OPERATION, late=True, optional=True)
ENVIRONMENT_GPU = Link(ENVIRONMENT, "ON_GPU", GPU, late=True, optional=True)
GROUP_WORKLOAD = Link(GROUP, "FOR_WORKLOAD", WORKLOAD)
GROUP_PROTOCOL = Link(GROUP, "FOR_PROTOCOL", PROTOCOL)
GROUP_ENVIRONMENT = Link(GROUP, "FOR_ENVIRONMENT", ENVIRONMENT)
SNAPSHOT_PUBLISHER = Link(SNAPSHOT, "PUBLISHED_BY", SOURCE, optional=True)
ORIGIN_SNAPSHOT = Link(ORIGIN, "READ_FROM", SNAPSHOT, clause="WITH *, endNode(parent) AS node")
ORIGIN_SOURCE = Link(
    ORIGIN, "REPORTED_BY", SOURCE, optional=True, clause="OPTIONAL MATCH (node:Source {slug: parent.source})"
)
CORRECTION_AUTHOR = Link(CORRECTION, "BY", ACTOR)
ACTOR_FILE = Link(ACTOR, "STANDS_FOR", SNAPSHOT, optional=True)
KEY_OWNER = Link(SIGNING_KEY, "HELD_BY", ACTOR)
ATTESTATION_RUN = Link(ATTESTATION, "ABOUT", RUN)
ATTESTATION_PARENT = Link(ATTESTATION, "RESPONDS_TO", ATTESTATION, optional=True)
ATTESTATION_AUTHOR = Link(ATTESTATION, "BY", ACTOR)
ATTESTATION_KEY = Link(ATTESTATION, "SIGNED_WITH", SIGNING_KEY, optional=True)
REPORT_RUN = Link(REPORT, "CONCERNS", RUN)
REPORT_AUTHOR = Link(REPORT, "BY", ACTOR)
REPORT_RESOLVER = Link(
    REPORT,
    "RESOLVED_BY",
    ACTOR,
    optional=True,
    clause="OPTIONAL MATCH (parent)-[:RESOLVED_BY]->(node) WHERE parent.resolvedAt < at",
)

# From a node to the runs that rest on it.
PATH_TO_RUNS = {
    IMPLEMENTATION: "(node)<-[:OF]-(run)",
    WORKLOAD: "(node)<-[:ON]-(run)",
    OPERATION: "(node)<-[:INSTANCE_OF]-()<-[:ON]-(run)",
    PROTOCOL: "(node)<-[:UNDER]-(run)",
    ENVIRONMENT: "(node)<-[:IN]-(run)",
    SNAPSHOT: "(node)<-[:READ_FROM]-(run:Run)",
}
