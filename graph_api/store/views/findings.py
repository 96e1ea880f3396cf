"""Findings, as versioned rows. Their `id` orders them: by rule, and within a rule by when they first arose."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from graph_api.policy.evidence import rerun_disagrees
from graph_api.policy.findings import IMPLAUSIBLE_LEAD, FindingKind
from graph_api.store.db.statements import statement
from graph_api.store.model import graph
from graph_api.store.model.attestations import claim_of
from graph_api.store.model.graph import Kind, Link
from graph_api.store.model.projection import Edge, Properties
from graph_api.store.model.records import ProjectedManifest
from graph_api.store.read.contests import contested_leaders
from graph_api.store.read.lineage import NodeRef
from graph_api.store.read.shapes import Shape
from graph_api.store.read.view import View
from graph_api.store.views.leaders import leads
from graph_api.store.views.rankings import leaders_of
from graph_api.store.views.view import DerivedView, History, add_version, is_current, write_versions
from graph_api.store.write.change import Change
from graph_api.store.write.nodes import Node
from graph_api.store.write.runs import NEVER, changed_runs

FINDING = Kind("Finding", "id")

PLACE_DIGITS = 18  # the rule's number, the position at which the finding first arose, and its node's


class _Rule(NamedTuple):
    kind: FindingKind
    subject: Kind
    message: str  # with a `{}` for each of a row's `details` after the first, which is the subject's key


_MISMATCH = _Rule(
    FindingKind.OPERATION_MISMATCH, graph.RUN, "Its implementation is of the operation {}, and its workload of {}."
)
_MISSING = {
    kind: _Rule(
        FindingKind.MISSING_MANIFEST,
        kind,
        f"The {kind.label.lower()} {{}} is referred to, and its manifest is not held.",
    )
    for kind in (graph.IMPLEMENTATION, graph.WORKLOAD, graph.OPERATION, graph.PROTOCOL, graph.ENVIRONMENT)
}
_SHARED = _Rule(
    FindingKind.SHARED_SOURCE_CODE,
    graph.IMPLEMENTATION,
    "The source code {} is under more than one project: first {}, then {}.",
)
_LEAD = _Rule(  # its rows name a group, and the subject is whoever leads that
    FindingKind.IMPLAUSIBLE_LEAD,
    graph.RUN,
    f"It leads its group with a value at least {IMPLAUSIBLE_LEAD} times better than the next.",
)
_STATISTICS = _Rule(FindingKind.INCONSISTENT_STATISTICS, graph.RUN, "{}")
_REPEAT = _Rule(
    FindingKind.REPEATED_MEASUREMENT, graph.RUN, "It is the measurement of the run {} met again, and no second result."
)
_UNCONFIRMED = _Rule(
    FindingKind.UNCONFIRMED_SOURCE, graph.RUN, "It names the source {}, and its sender {} does not speak for that."
)
_RERUN = _Rule(FindingKind.DISAGREEING_RERUN, graph.RUN, "The rerun {} passed with {} ns, and the run gives {}.")
_CONTEST = _Rule(FindingKind.CONTESTED_LEADER, graph.RUN, "It has rank 1, and {} contested it.")  # it has no rows
_RULES = [_MISMATCH, *_MISSING.values(), _SHARED, _LEAD, _STATISTICS, _REPEAT, _UNCONFIRMED, _RERUN, _CONTEST]


def _place(rule: _Rule, arose: int, at: int) -> str:
    return f"{_RULES.index(rule):02x}{arose:08x}{at:08x}"


def _row(rule: _Rule, *details: str) -> Properties:
    return {"kind": rule.kind.value, "details": list(details)}


def _found_in(node: Node) -> Edge:
    return Edge("FOUND_IN", node.kind, node.key)


def _add(change: Change, rule: _Rule, since: int, node: Node, *details: str) -> None:
    """A finding that never ends."""
    add_version(change.nodes, FINDING, _place(rule, since, node["at"]), since, _row(rule, *details), _found_in(node))


async def _update(change: Change) -> None:
    for run in await changed_runs(change):
        node, operations = run.node, (run.implementation["operation"], run.workload["operation"])
        since = run.complete_at(run.implementation, run.workload)
        if change.start <= since < NEVER and operations[0] != operations[1]:
            _add(change, _MISMATCH, since, node, node.key, *operations)
        if run.at >= change.start and node["contradiction"]:
            _add(change, _STATISTICS, run.at, node, node.key, node["contradiction"])
    _find_shared_code(change)
    await _find_repeats(change)
    ending = _missing_manifests(change) | await _implausible_leads(change)
    ending |= await _unconfirmed_sources(change) | await _disagreeing_reruns(change)
    histories = {place: history for place, (_, history) in ending.items()}
    await write_versions(change, FINDING, histories, {place: _found_in(node) for place, (node, _) in ending.items()})


def _find_shared_code(change: Change) -> None:
    for at, (fact, *_), _ in change.logged:
        if isinstance(fact, ProjectedManifest) and fact.projection.kind is graph.IMPLEMENTATION and fact.project:
            for code in [
                change.nodes.held(end, key) for _, end, key, _ in fact.projection.edges if end is graph.ARTIFACT
            ]:
                if code["project"] is None:
                    change.nodes.set(code, {"project": fact.project})
                elif code["project"] != fact.project and not code["shared"]:
                    change.nodes.set(code, {"shared": True})
                    _add(change, _SHARED, at, code, fact.projection.key, code.key, code["project"], fact.project)


async def _find_repeats(change: Change) -> None:
    """Of the runs that are one measurement, only the first has the `fingerprint`."""
    known = sorted(
        (since, run.at, run.node["numbersKey"] ^ run.implementation["codeKey"], run.node)
        for run in await changed_runs(change)
        if run.node["numbersKey"] is not None and change.start <= (since := run.complete_at(run.implementation)) < NEVER
    )
    stored = await change.nodes.where(graph.RUN, "fingerprint", [fingerprint for _, _, fingerprint, _ in known])
    firsts = {run["fingerprint"]: run for run in stored}
    for since, _, fingerprint, run in known:
        if (first := firsts.setdefault(fingerprint, run)) is run:
            change.nodes.set(run, {"fingerprint": fingerprint})
        else:
            _add(change, _REPEAT, since, run, run.key, first.key)


def _missing_manifests(change: Change) -> dict[str, tuple[Node, History]]:
    found: dict[str, tuple[Node, History]] = {}
    for kind, rule in _MISSING.items():
        for node in change.nodes.changed(kind):
            if (at := node["at"]) != node["heldAt"]:
                ended = {} if node["heldAt"] is None else {node["heldAt"]: None}
                found[_place(rule, at, at)] = node, {at: _row(rule, node.key, node.key), **ended}
    return found


async def _unconfirmed_sources(change: Change) -> dict[str, tuple[Node, History]]:
    found: dict[str, tuple[Node, History]] = {}
    for run in await changed_runs(change):
        if claimed := (node := run.node)["claimedSource"]:
            ended = {node["sourceAt"]: None} if node["source"] else {}
            if max([run.at, *ended]) >= change.start:
                row = _row(_UNCONFIRMED, node.key, claimed, f"Actor:{node['sender']}")
                found[_place(_UNCONFIRMED, run.at, run.at)] = node, {run.at: row, **ended}
    return found


async def _disagreeing_reruns(change: Change) -> dict[str, tuple[Node, History]]:
    found: dict[str, tuple[Node, History]] = {}
    reruns = [each for each in change.nodes.changed(graph.ATTESTATION) if each["outcome"] == "PASSED"]
    await change.nodes.find(graph.RUN, [each["run"] for each in reruns])
    for rerun in reruns:
        run, claim = change.nodes.held(graph.RUN, rerun["run"]), claim_of(rerun.properties)
        if rerun_disagrees(rerun["observedNs"], run["value"], run["unit"]):
            row = _row(_RERUN, run.key, rerun.key, f"{rerun['observedNs']:,}", f"{run['value']:,.15g} {run['unit']}")
            history = {moment: row if claim.counts(moment + 1) else None for moment in claim.moments()}
            found[_place(_RERUN, claim.at, run["at"])] = run, history
    return found


async def _implausible_leads(change: Change) -> dict[str, tuple[Node, History]]:
    found: dict[str, tuple[Node, History]] = {}
    for group, history in (await leads(change)).items():
        arose = [position for position, lead in history.items() if lead and lead.implausible]
        if arose or group["implausibleAt"] is not None:
            first = min(arose) if group["implausibleAt"] is None else group["implausibleAt"]
            change.nodes.set(group, {"implausibleAt": first if arose or first < change.start else None})
            rows = dict.fromkeys(history) | dict.fromkeys(arose, _row(_LEAD, group.key))
            found[_place(_LEAD, first, group["at"])] = group, rows
    return found


VIEW = DerivedView(_update, [FINDING], {graph.RUN: ["fingerprint"]})

_REPEATS = f"(parent)<-[:FOUND_IN]-(row) WHERE row.kind = '{_REPEAT.kind.value}' AND row.since < at"
RUN_REPEATED = Link(
    graph.RUN,
    "REPEATS",
    graph.RUN,
    optional=True,
    clause=f"OPTIONAL MATCH (node:Run {{digest: [{_REPEATS} | row.details[1]][0]}})",
)

_CURRENT = is_current("finding", "$at")
_RUN_DIGEST = Shape(graph.RUN, {"digest"})


class Finding(NamedTuple):
    place: str
    kind: FindingKind
    subject: NodeRef
    message: str


async def findings_after(view: View, kind: FindingKind | None, after: str, limit: int) -> list[Finding]:
    low, high = _ids_of(kind)
    rows = await view.rows(
        statement("views/findings", current=_CURRENT), low=max(low, after and f"{after}g"), high=high, limit=limit
    )
    found = await _findings(view, rows)
    if len(found) < limit and kind in (None, _CONTEST.kind):
        found += [each for each in await _contests(view, None) if each.place > after]
    return found[:limit]


async def count_findings(view: View, kind: FindingKind | None) -> int:
    low, high = _ids_of(kind)
    [[rows]] = await view.rows(statement("views/count_findings", current=_CURRENT), low=low, high=high)
    return int(rows) + len(await _contests(view, None) if kind in (None, _CONTEST.kind) else [])


async def findings_of_runs(view: View, runs: Collection[str]) -> dict[str, list[Finding]]:
    """Those about each run, and about what it rests on."""
    rows = sorted(await view.rows(statement("views/findings_of_runs", current=_CURRENT), runs=list(runs)))
    by_run: dict[str, list[Finding]] = defaultdict(list)
    for (run, *_), finding in zip(rows, await _findings(view, [row[1:] for row in rows]), strict=True):
        if finding.kind is not _LEAD.kind or finding.subject[1] == run:
            by_run[run].append(finding)
    for finding in await _contests(view, runs):
        by_run[finding.subject[1]].append(finding)
    return by_run


def _ids_of(kind: FindingKind | None) -> tuple[str, str]:
    numbers = [number for number, rule in enumerate(_RULES) if kind in (None, rule.kind)]
    return f"{numbers[0]:02x}", f"{numbers[-1] + 1:02x}"


async def _findings(view: View, rows: Sequence[Any]) -> list[Finding]:
    ruled = [(key[:PLACE_DIGITS], _RULES[int(key[:2], 16)], details) for key, details in rows]
    leaders = await leaders_of(view, {details[0] for _, rule, details in ruled if rule is _LEAD})
    runs = await view.load(_RUN_DIGEST, leaders.values(), by="at")
    return [
        _finding(place, rule, runs[leaders[key]]["digest"] if rule is _LEAD else key, *named)
        for place, rule, (key, *named) in ruled
    ]


async def _contests(view: View, runs: Collection[str] | None) -> list[Finding]:
    return [
        _finding(_place(_CONTEST, 0, at), _CONTEST, digest, "1 person" if people == 1 else f"{people} people")
        for at, digest, people in await contested_leaders(view, runs)
    ]


def _finding(place: str, rule: _Rule, key: str, *named: str) -> Finding:
    return Finding(place, rule.kind, (rule.subject.label, key), rule.message.format(*named))
