"""The labels and relationships that facts give: their keys and indexes, and from which position each is visible.

Every such node has `at`, the position of the fact that first named it. One that can be named before it is described
is a placeholder until `heldAt`.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

NOT_YET = 2**32  # stands for a position until there is one, so a commit that is half seen shows nothing too early


@dataclass(frozen=True, eq=False)
class Kind:
    label: str
    key: str
    indexes: tuple[str, ...] = ()  # beside that of the key; a composite one is "first, second"
    late: frozenset[str] = frozenset()  # the properties that arrive at `heldAt`
    computed: Mapping[str, str] = field(default_factory=dict)  # Cypher over `node` and `at`
    lists: tuple[str, ...] = ()  # those that start empty, and that later writes lengthen
    private: tuple[str, ...] = ()  # the properties that stay out of the log
    numbered: bool = True  # has `seq`: 1, 2, 3… in log order. Its index lists and counts the label
    searched: bool = False  # its `names` have a text index

    def expression(self, name: str) -> str:
        if name in self.late:
            return f"CASE WHEN node.heldAt < at THEN node.{name} END"
        if name in self.lists:  # see `ListAbsentError`
            return f"CASE WHEN node IS NOT NULL THEN coalesce(node.{name}, false) END"
        return self.computed.get(name, f"node.{name}")

    def __reduce__(self) -> tuple[Any, ...]:
        """Kinds compare by identity, so another process must get its own."""
        return _kind_of, (self.label,)


def _kind_of(label: str) -> Kind:
    return KINDS[label]


def _manifested(
    label: str, *late: str, key: str = "digest", searched: bool = False, indexes: tuple[str, ...] = ()
) -> Kind:
    indexes += ("seq", "names") if searched else ("seq",)
    return Kind(label, key, indexes, frozenset({"heldAt", "manifest", "title", *late}), searched=searched)


_SHOWN = "coalesce(size(node.hidings), 0) % 2 = 0"  # hiding holds at every position


def _unless_hidden(*names: str) -> dict[str, str]:
    return {name: f"CASE WHEN {_SHOWN} THEN node.{name} END" for name in names}


def _from(position: str, *names: str) -> dict[str, str]:
    return {name: f"CASE WHEN node.{position} < at THEN node.{name} END" for name in (position, *names)}


RUN = Kind("Run", "digest", ("at",), lists=("states",), numbered=False)
IMPLEMENTATION = _manifested(
    "Implementation", "revision", "license", "shows", searched=True, indexes=("commit", "kernel, operation")
)
WORKLOAD = _manifested("Workload")
OPERATION = _manifested("Operation", "family", "aliases", "tags", searched=True)
PROTOCOL = _manifested("Protocol")
ENVIRONMENT = _manifested("Environment", "shows")
PROJECT = _manifested("Project", "name", "digest", key="slug", searched=True)
GPU = Kind("Gpu", "key", ("seq", "names"))
GROUP = Kind("ComparisonGroup", "id", ("seq", "key"), late=frozenset({"key"}))
SOURCE = Kind("Source", "slug", ("seq",), lists=("descriptions",))
SNAPSHOT = Kind(
    "Snapshot",
    "id",  # its digest, with a suffix if someone else brought the same bytes before
    ("seq", "digest", "urlKey"),
    computed={"public": f"{_SHOWN} AND node.erasedAt IS NULL AND coalesce(node.publicAt < at, false)"}
    | {"erased": "node.erasedAt IS NOT NULL"},
)
ARTIFACT = Kind("Artifact", "digest", numbered=False)
CORRECTION = Kind("Correction", "digest", ("seq", "target"))
ACTOR = Kind(
    "Actor",
    "id",
    ("lookup",),
    computed={"name": f"coalesce({_unless_hidden('name')['name']}, node.title)"} | _unless_hidden("salt"),
    private=("name", "salt", "lookup"),
)
SIGNING_KEY = Kind("SigningKey", "digest", ("actor",), computed=_from("retiredAt"), lists=("compromises",))
ATTESTATION = Kind(
    "Attestation",
    "digest",
    ("seq", "lookup", "kind", "key, at", "subject, at", "subject, kind, at"),
    computed=_unless_hidden("text", "salt", "evidenceUrl"),
    lists=("standings", "hidings"),
    private=("text", "salt", "lookup"),
)
REPORT = Kind(
    "Report",
    "digest",
    ("seq", "lookup"),
    computed=_unless_hidden("text") | _from("resolvedAt", "outcome", "reason"),
    private=("text", "salt", "contact", "contactSalt", "lookup"),
)
ORIGIN = Kind(  # a relationship, read as if it were a node
    "READ_FROM",
    "fact",
    ("externalId", "indexId", "urlKey"),
    computed={"externalId": "coalesce(node.externalId, node.ownId)"},
)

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
CORRECTABLE = {kind.label: kind for kind in (RUN, IMPLEMENTATION, PROTOCOL, ENVIRONMENT, SNAPSHOT, ACTOR)}
REDACTABLE = {kind.label: kind for kind in KINDS.values() if kind.private or kind is SNAPSHOT}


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
RUN_SOURCE = Link(  # a run that arrives without a source can be given one later
    RUN,
    "REPORTED_BY",
    SOURCE,
    optional=True,
    clause="OPTIONAL MATCH (parent)-[:REPORTED_BY]->(node) "
    "WHERE CASE WHEN node IS NOT NULL THEN coalesce(parent.sourceAt, 0) END < at",
)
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
SNAPSHOT_SENDER = Link(SNAPSHOT, "SENT_BY", ACTOR, optional=True)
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

RELATIONSHIP_TYPES = sorted(
    {link.type for link in list(globals().values()) if isinstance(link, Link)}
    | {"CORRECTS", "FOUND_IN", "HAS_ARTIFACT", "MOVES"}  # these can lead to several nodes, or to several kinds
)

# The relationships that lead back from a node to the runs that rest on it.
STEPS_TO_RUNS = {
    IMPLEMENTATION: ("OF",),
    WORKLOAD: ("ON",),
    OPERATION: ("INSTANCE_OF", "ON"),
    PROTOCOL: ("UNDER",),
    ENVIRONMENT: ("IN",),
    SNAPSHOT: ("READ_FROM",),
    ACTOR: ("SENT_BY", "READ_FROM"),
}
PATH_TO_RUNS = {
    kind: f"(node){'()'.join(f'<-[:{step}]-' for step in steps)}(run:Run)" for kind, steps in STEPS_TO_RUNS.items()
}
