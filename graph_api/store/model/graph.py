"""The labels and relationships that facts give: their keys and indexes, and from which position each is visible.

Every such node has `at`, the position of the fact that first named it. One that can be named before it is described
is a placeholder until `heldAt`.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


def is_current(row: str, at: str = "at") -> str:
    """Cypher: the versioned row holds in a log of this size."""
    return f"{row}.since < {at} AND coalesce({row}.until, {at}) >= {at}"


def worded(node: str, name: str, at: str = "at") -> str:
    """Cypher: one of a node's `Kind.worded` properties, in a log of this size."""
    later = f"[({node})<-[:REWORDS]-(wording) WHERE {is_current('wording', at)} | wording.{name}][0]"
    return f"CASE WHEN {node}.rewordedAt < {at} THEN {later} ELSE {node}.{name} END"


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
    worded: tuple[str, ...] = ()  # the properties from outside its digest, which a `Wording` can replace

    def expression(self, name: str, *, reworded: bool) -> str:
        """`reworded`: some node of this kind has a `Wording`. Looking for one slows both planning and reading."""
        value = worded("node", name) if reworded and name in self.worded else f"node.{name}"
        if name in self.late:
            return f"CASE WHEN node.heldAt < at THEN {value} END"
        if name in self.lists:  # see `ListAbsentError`
            return f"CASE WHEN node IS NOT NULL THEN coalesce(node.{name}, false) END"
        return self.computed.get(name, value)

    def __reduce__(self) -> tuple[Any, ...]:
        """Kinds compare by identity, so another process must get its own."""
        return _kind_of, (self.label,)


def _kind_of(label: str) -> Kind:
    return KINDS[label]


_WORDS = ("manifest", "title", "saidAt")  # `saidAt` is the position of the fact that a later wording was taken from


def _manifested(
    label: str, *late: str, key: str = "digest", indexes: tuple[str, ...] = (), words: tuple[str, ...] = ()
) -> Kind:
    searched, worded = "names" in words, (*_WORDS, *words)
    indexes += ("seq", "names") if searched else ("seq",)
    return Kind(label, key, indexes, frozenset({"heldAt", *worded, *late}), searched=searched, worded=worded)


_SHOWN = "coalesce(size(node.hidings), 0) % 2 = 0"  # hiding holds at every position


def _unless_hidden(*names: str) -> dict[str, str]:
    return {name: f"CASE WHEN {_SHOWN} THEN node.{name} END" for name in names}


def _from(position: str, *names: str) -> dict[str, str]:
    return {name: f"CASE WHEN node.{position} < at THEN node.{name} END" for name in (position, *names)}


RUN = Kind("Run", "digest", ("at",), lists=("states",), numbered=False, worded=(*_WORDS, "source"))
IMPLEMENTATION = _manifested(
    "Implementation",
    "revision",
    "license",
    "shows",
    indexes=("commit", "kernel, operation"),
    words=("names", "kernel", "project"),  # `project` has the slug of each, with spaces between
)
WORKLOAD = _manifested("Workload", words=("dtypes",))
OPERATION = _manifested("Operation", "family", words=("names", "called", "aliases", "tags"))
PROTOCOL = _manifested("Protocol")
ENVIRONMENT = _manifested("Environment", "shows")
PROJECT = _manifested("Project", key="slug", words=("names", "name", "digest"))
GPU = Kind("Gpu", "key", ("seq", "names"), worded=("saidAt", "name", "vendor", "model", "variant", "architecture"))
WORDING = Kind("Wording", "id", ("kernel, operation",), numbered=False, searched=True)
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
    computed=_unless_hidden("text", "salt") | _from("resolvedAt", "outcome", "reason"),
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
    worded: str = ""  # the start's property that says which of these relationships hold at a position

    def follow(self, *, reworded: bool) -> str:
        visible = "parent.heldAt < at" if self.late else None
        if self.worded:
            first = f"{self._ends('parent')}[0]" if reworded else f"parent.{self.worded}"
            visible = " AND ".join(filter(None, (visible, f"node.{self.end.key} = {first}")))
        # Naming `node` in the condition gets it planned as one expansion, not as a subquery for each row.
        where = f" WHERE CASE WHEN node IS NOT NULL THEN {visible} END" if visible else ""
        return self.clause or f"OPTIONAL MATCH (parent)-[:{self.type}]->(node){where}"

    def follow_back(self) -> str:
        return f"MATCH (parent)<-[:{self.type}]-(node) WHERE {self.holds('node', 'parent')}"

    def holds(self, start: str, end: str, at: str = "at") -> str:
        """Cypher: the relationship between these two counts in a log of this size."""
        visible = f"{start}.{'heldAt' if self.late else 'at'} < {at}"
        return f"{visible} AND {end}.{self.end.key} IN {self._ends(start, at)}" if self.worded else visible

    def _ends(self, start: str, at: str = "at") -> str:
        return f"split({worded(start, self.worded, at)}, ' ')"


RUN_IMPLEMENTATION = Link(RUN, "OF", IMPLEMENTATION)
RUN_WORKLOAD = Link(RUN, "ON", WORKLOAD)
RUN_PROTOCOL = Link(RUN, "UNDER", PROTOCOL)
RUN_ENVIRONMENT = Link(RUN, "IN", ENVIRONMENT)
RUN_GROUP = Link(RUN, "COMPARED_IN", GROUP)
RUN_SOURCE = Link(RUN, "REPORTED_BY", SOURCE, optional=True, worded="source")
RUN_SUCCESSOR = Link(
    RUN,
    "SUPERSEDES",
    RUN,
    optional=True,
    clause="OPTIONAL MATCH (parent)<-[:SUPERSEDES]-(node) WHERE parent.supersededAt < at",
)
IMPLEMENTATION_PROJECT = Link(IMPLEMENTATION, "PART_OF", PROJECT, late=True, optional=True, worded="project")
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

WORDED_LINKS = (RUN_SOURCE, IMPLEMENTATION_PROJECT)

RELATIONSHIP_TYPES = sorted(
    {link.type for link in list(globals().values()) if isinstance(link, Link)}
    | {"CORRECTS", "FOUND_IN", "HAS_ARTIFACT", "MOVES", "REWORDS"}  # these can lead to several nodes or kinds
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
