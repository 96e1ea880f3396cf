"""Findings, as versioned rows. Their `id` orders them: by rule, and within a rule by when they first arose."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import batched, chain
from typing import Any, NamedTuple

from graph_api.policy.evidence import rerun_disagrees
from graph_api.policy.findings import IMPLAUSIBLE_LEAD, FindingKind
from graph_api.policy.refs import actor_id
from graph_api.store.db.statements import statement
from graph_api.store.model import graph
from graph_api.store.model.attestations import claim_of
from graph_api.store.model.graph import Kind, Link, is_current
from graph_api.store.model.projection import Edge, Properties
from graph_api.store.model.records import ProjectedManifest
from graph_api.store.model.wordings import projects_in
from graph_api.store.read.contests import contested_leaders
from graph_api.store.read.lineage import NodeRef
from graph_api.store.read.shapes import Shape
from graph_api.store.read.view import View
from graph_api.store.views.leaders import leads
from graph_api.store.views.rankings import leaders_of
from graph_api.store.views.view import DerivedView, History, add_version, write_versions
from graph_api.store.write.change import Change
from graph_api.store.write.nodes import Node
from graph_api.store.write.runs import NEVER, changed_runs
from graph_api.store.write.wordings import words_at

FINDING = Kind("Finding", "id")

PLACE_DIGITS = 18  # the rule's number, the position at which the finding first arose, and its node's


class _Rule(NamedTuple):
    kind: FindingKind
    subject: Kind
    message: str  # with a `{}` for each of a row's `details` after the first, which is the subject's key
    named: tuple[Kind | None, ...] = ()  # the kind of node that each of those details is the key of


_MISMATCH = _Rule(
    FindingKind.OPERATION_MISMATCH,
    graph.RUN,
    "Its implementation is of the operation {}, and its workload of {}.",
    (graph.OPERATION, graph.OPERATION),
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
    "The source code {} is under more than one project, such as {} and {}.",
    (None, graph.PROJECT, graph.PROJECT),
)
_LEAD = _Rule(  # its rows name a group, and the subject is whoever leads that
    FindingKind.IMPLAUSIBLE_LEAD,
    graph.RUN,
    f"It leads its group with a value at least {IMPLAUSIBLE_LEAD} times better than the next.",
)
_STATISTICS = _Rule(FindingKind.INCONSISTENT_STATISTICS, graph.RUN, "{}")
_REPEAT = _Rule(
    FindingKind.REPEATED_MEASUREMENT,
    graph.RUN,
    "It is the measurement of the run {} met again, and no second result.",
    (graph.RUN,),
)
_UNCONFIRMED = _Rule(
    FindingKind.UNCONFIRMED_SOURCE,
    graph.RUN,
    "It names the source {}, and its sender {} does not speak for that.",
    (None, graph.ACTOR),
)
_RERUN = _Rule(
    FindingKind.DISAGREEING_RERUN,
    graph.RUN,
    "The rerun {} passed with {} ns, and the run gives {}.",
    (graph.ATTESTATION,),
)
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
    ending = _missing_manifests(change) | await _implausible_leads(change)
    ending |= await _shared_code(change) | await _repeats(change)
    ending |= await _unconfirmed_sources(change) | await _disagreeing_reruns(change)
    histories = {place: history for place, (_, history) in ending.items()}
    await write_versions(change, FINDING, histories, {place: _found_in(node) for place, (node, _) in ending.items()})


async def _shared_code(change: Change) -> dict[str, tuple[Node, History]]:
    """An artifact's `projects` has the first two by slug, each followed by its first implementation by digest."""
    nodes, found = change.nodes, dict[str, tuple[Node, dict[int, Properties | None]]]()
    for at, (fact, *_), _ in change.logged:
        if not (isinstance(fact, ProjectedManifest) and fact.projection.kind is graph.IMPLEMENTATION and fact.project):
            continue
        if fact.project not in projects_in(words_at(nodes, nodes.held(*fact.projection[:2]), at)):
            continue
        for code in [nodes.held(end, key) for _, end, key, _ in fact.projection.edges if end is graph.ARTIFACT]:
            held = [*batched(code["projects"] or (), 2, strict=True), (fact.project, fact.projection.key)]
            first, *second = sorted(dict(sorted(held, reverse=True)).items())[:2]
            nodes.set(code, {"projects": list(chain(first, *second))})
            for project, implementation in second:
                nodes.set(code, {"sharedAt": code["sharedAt"] or at})
                _, history = found.setdefault(_place(_SHARED, code["sharedAt"], code["at"]), (code, {}))
                history[at] = _row(_SHARED, implementation, code.key, first[0], project)
    return dict(found)


async def _repeats(change: Change) -> dict[str, tuple[Node, History]]:
    """Of the runs that are one measurement, the original has the `fingerprint`. The others have it as `repeatOf`."""
    nodes, found = change.nodes, dict[str, tuple[Node, dict[int, Properties | None]]]()
    known = sorted(
        (since, run.at, run.node["numbersKey"] ^ run.implementation["codeKey"], run.node)
        for run in await changed_runs(change)
        if run.node["numbersKey"] is not None and change.start <= (since := run.complete_at(run.implementation)) < NEVER
    )
    stored = await nodes.where(graph.RUN, "fingerprint", [fingerprint for _, _, fingerprint, _ in known])
    originals = {run["fingerprint"]: run for run in stored if run["repeatOf"] is None}
    displaced = [key for _, _, key, run in known if key in originals and _came_before(run, originals[key])]
    repeats = defaultdict[int, list[Node]](list)
    for run in await nodes.where(graph.RUN, "repeatOf", displaced):
        repeats[run["repeatOf"]].append(run)
    for since, _, fingerprint, run in known:
        repeat: Node | None = run
        if fingerprint not in originals or _came_before(run, originals[fingerprint]):
            repeat, originals[fingerprint] = originals.get(fingerprint), run
            nodes.set(run, {"fingerprint": fingerprint})
        if repeat:
            nodes.set(repeat, {"repeatOf": fingerprint, "repeatAt": since})
            repeats[fingerprint].append(repeat)
            for each in [run] if repeat is run else repeats[fingerprint]:
                _, history = found.setdefault(_place(_REPEAT, each["repeatAt"], each["at"]), (each, {}))
                history[since] = _row(_REPEAT, each.key, originals[fingerprint].key)
    return dict(found)


def _came_before(run: Node, original: Node) -> bool:
    """Only the operator's dates are believed, or a sender could backdate a copy."""
    earlier = (run["observed"], run.key) < (original["observed"], original.key)
    return run["sender"] is None and (earlier or original["sender"] is not None)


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
            confirmed = [at for at in node["rewordings"] or () if run.worded(at, "source", node)]
            ended = dict.fromkeys(confirmed[:1])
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


VIEW = DerivedView(_update, [FINDING], {graph.RUN: ["fingerprint", "repeatOf"]})

_REPEATS = f"(parent)<-[:FOUND_IN]-(row) WHERE row.kind = '{_REPEAT.kind.value}' AND {is_current('row')}"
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
    related: list[NodeRef]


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
    kinds = zip(rule.named, named, strict=False)
    related = [(kind.label, actor_id(name) if kind is graph.ACTOR else name) for kind, name in kinds if kind]
    return Finding(place, rule.kind, (rule.subject.label, key), rule.message.format(*named), related)
