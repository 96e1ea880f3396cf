"""Findings at a position: by kind, and within a kind in the order in which they arose."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from graph_api.policy.findings import IMPLAUSIBLE_LEAD, FindingKind
from graph_api.store.db.statements import statement
from graph_api.store.model import graph
from graph_api.store.model.graph import Kind, Link
from graph_api.store.model.marks import AWAITABLE, MARKS
from graph_api.store.read.contests import contested_leaders
from graph_api.store.read.leaders import leaders_of
from graph_api.store.read.lineage import NodeRef
from graph_api.store.read.shapes import Shape
from graph_api.store.read.view import View

RUN_REPEATED = Link(
    graph.RUN,
    "REPEATS",
    graph.RUN,
    optional=True,
    clause=f"OPTIONAL MATCH (node:Run {{at: parent.repeats}}) WHERE parent.repeatMark < at * {MARKS}",
)

_PAST_EVERY_MARK = 2**63 - 1
_LEAD_TOGGLES = f"CASE WHEN node.leadMark IS NOT NULL THEN {graph.growing('leadToggles')} END"
_RUN_DIGEST = Shape(graph.RUN, {"digest"})


class Place(NamedTuple):
    section: int
    mark: int


START = Place(0, -1)


class Finding(NamedTuple):
    place: Place
    kind: FindingKind
    subject: NodeRef
    message: str


class _Section(NamedTuple):
    """The findings that one index of marks holds."""

    kind: FindingKind
    marked: Kind
    mark: str
    message: str  # with a `{}` for each of `details` after the first
    details: Sequence[str]  # Cypher over `node`: the subject's key, and then what the message names
    subject: Kind = graph.RUN
    holds: str = "true"  # for a finding that can end
    reach: str = "WITH digest, run AS node"


def _missing(kind: Kind) -> _Section:
    links = (graph.RUN_IMPLEMENTATION, graph.RUN_WORKLOAD, graph.RUN_PROTOCOL, graph.RUN_ENVIRONMENT)
    direct = {link.end: f"MATCH (run)-[:{link.type}]->(node)" for link in links}
    return _Section(
        FindingKind.MISSING_MANIFEST,
        kind,
        "missingMark",
        f"The {kind.label.lower()} {{}} is referred to, and its manifest is not held.",
        ["node.digest", "node.digest"],
        subject=kind,
        holds="coalesce(node.heldAt, $at) >= $at",
        reach=direct.get(kind, "MATCH (run)-[:ON|OF]->(via)-[:INSTANCE_OF|IMPLEMENTS]->(node) WHERE via.heldAt < $at"),
    )


_SECTIONS = (
    _Section(
        FindingKind.OPERATION_MISMATCH,
        graph.RUN,
        "mismatchMark",
        "Its implementation is of the operation {}, and its workload of {}.",
        ["node.digest", *(f"[(node)-[:{step}]->(part) | part.operation][0]" for step in ("OF", "ON"))],
    ),
    *map(_missing, AWAITABLE),
    _Section(
        FindingKind.SHARED_SOURCE_CODE,
        graph.ARTIFACT,
        "sharedMark",
        "The source code {} is under more than one project: first {}, then {}.",
        ["node.sharedBy", "node.digest", "node.project", "node.sharedWith"],
        subject=graph.IMPLEMENTATION,
        reach="MATCH (run)-[:OF]->(via)-[:HAS_ARTIFACT]->(node) WHERE via.heldAt < $at",
    ),
    _Section(
        FindingKind.IMPLAUSIBLE_LEAD,
        graph.GROUP,
        "leadMark",
        f"It leads its group with a value at least {IMPLAUSIBLE_LEAD} times better than the next.",
        ["node.id"],
        holds=f"size([toggle IN {_LEAD_TOGGLES} WHERE toggle < $at]) % 2 = 1",
        reach="MATCH (run)-[:COMPARED_IN]->(node)",
    ),
    _Section(
        FindingKind.INCONSISTENT_STATISTICS, graph.RUN, "statisticsMark", "{}", ["node.digest", "node.contradiction"]
    ),
    _Section(
        FindingKind.REPEATED_MEASUREMENT,
        graph.RUN,
        "repeatMark",
        "It is the measurement of the run {} met again, and no second result.",
        ["node.digest", "COLLECT { MATCH (first:Run {at: node.repeats}) RETURN first.digest }[0]"],
    ),
)
_CONTESTS = len(_SECTIONS)  # the last section. Attestations decide it, so it has no marks.


async def findings_after(view: View, kind: FindingKind | None, after: Place, limit: int) -> list[Finding]:
    starts = [after.mark if number == after.section else -1 for number in range(_CONTESTS)]
    starts[: after.section] = [_PAST_EVERY_MARK] * len(starts[: after.section])
    rows = await _rows(view, "marked", kind, after=starts, limit=limit)
    found = await _findings(view, sorted(rows)[:limit])
    if len(found) < limit and kind in (None, FindingKind.CONTESTED_LEADER):
        found += [each for each in await _contests(view, None) if each.place > after]
    return found[:limit]


async def count_findings(view: View, kind: FindingKind | None) -> int:
    contests = await _contests(view, None) if kind in (None, FindingKind.CONTESTED_LEADER) else []
    return len(contests) + sum(int(total) for [total] in await _rows(view, "count_marked", kind))


async def findings_of_runs(view: View, runs: Collection[str]) -> dict[str, list[Finding]]:
    """Those about each run, and about what it rests on."""
    rows = sorted(await _rows(view, "of_runs", None, runs=list(runs)))
    by_run: dict[str, list[Finding]] = defaultdict(list)
    for (run, *_), finding in zip(rows, await _findings(view, [row[1:] for row in rows]), strict=True):
        if finding.kind is not FindingKind.IMPLAUSIBLE_LEAD or finding.subject[1] == run:
            by_run[run].append(finding)
    for finding in await _contests(view, runs):
        by_run[finding.subject[1]].append(finding)
    return by_run


async def _rows(view: View, name: str, kind: FindingKind | None, **parameters: Any) -> list[Any]:
    """One statement over every section of this kind."""
    parts = [
        statement(
            f"findings/{name}",
            number=str(number),
            label=section.marked.label,
            mark=section.mark,
            holds=section.holds,
            reach=section.reach,
            details=", ".join(section.details),
        )
        for number, section in enumerate(_SECTIONS)
        if kind in (None, section.kind)
    ]
    return await view.rows("\nUNION ALL\n".join(parts), marks=view.size * MARKS, **parameters) if parts else []


async def _findings(view: View, rows: Sequence[Any]) -> list[Finding]:
    leaders = await leaders_of(view, {details[0] for at, _, details in rows if _SECTIONS[at].marked is graph.GROUP})
    runs = await view.load(_RUN_DIGEST, leaders.values(), by="at")
    found = []
    for number, mark, (key, *named) in rows:
        section = _SECTIONS[number]
        subject = section.subject.label, runs[leaders[key]]["digest"] if section.marked is graph.GROUP else key
        found.append(Finding(Place(number, mark), section.kind, subject, section.message.format(*named)))
    return found


async def _contests(view: View, runs: Collection[str] | None) -> list[Finding]:
    return [
        Finding(
            Place(_CONTESTS, at),
            FindingKind.CONTESTED_LEADER,
            (graph.RUN.label, digest),
            f"It has rank 1, and {people} {'person' if people == 1 else 'people'} contested it.",
        )
        for at, digest, people in await contested_leaders(view, runs)
    ]
