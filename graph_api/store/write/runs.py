"""Keeps what is derived for each run (its states, GPU and family) in step with what the run rests on."""

from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from graph_api.policy.evidence import VERIFIED
from graph_api.policy.gaps import gaps_left
from graph_api.policy.states import EVIDENCE, RETRACTED, STATES, SUPERSEDED, RunHistory, state_before, timeline_of
from graph_api.store.db.statements import statement
from graph_api.store.leader_table import Footing
from graph_api.store.model import graph
from graph_api.store.model.marks import Sighting, mark
from graph_api.store.model.projection import Properties
from graph_api.store.model.records import names_of_run, order_key
from graph_api.store.periods import period_of
from graph_api.store.summary import member_of
from graph_api.store.write.change import Cell, Change, GroupChange
from graph_api.store.write.draft import Draft, Node

# A `…Since` whose value is not known yet. It is there from the start, so a half-seen backfill never counts.
NOT_YET = 2**62

_CHUNK = 5000

_shared_footing = lru_cache(maxsize=4096)(Footing)  # a write can hold those of a million runs, few of them different


class RunLinks(NamedTuple):
    implementation: str
    workload: str
    protocol: str
    environment: str
    origins: list[tuple[int, str]]  # position and snapshot


async def admit_runs(change: Change, runs: Sequence[tuple[Node, RunLinks]]) -> list[Sighting]:
    """Completes new runs, and counts and ranks them. Returns those that have a fingerprint."""
    await find_linked(change.draft, [links for _, links in runs])
    sightings = []
    for run, links in runs:
        change.draft.set(run, derived(change.draft, run, links))
        stored = run.properties
        _count(change, run, stays_of(run, links))
        group = change.groups[stored["group"]]
        group.new_runs += 1
        if len(stored["states"]) > 1:
            _note_revision(group, run)
        if member := member_of(stored, stored["states"][-1] % STATES):
            group.added[member.run] = member
            group.footings[member.run] = footing_of(change.draft, run, links)
        if stored["fingerprint"] is not None:
            sightings.append(sighting_of(change.draft, run, links))
    return sightings


async def revise_runs(change: Change, digests: Collection[str]) -> list[Sighting]:
    """Call after changing anything that these stored runs' states follow from. Returns those newly fingerprinted."""
    sightings = []
    ordered = sorted(digests)
    draft = change.draft
    for start in range(0, len(ordered), _CHUNK):
        await (draft.release(graph.RUN, graph.IMPLEMENTATION, graph.WORKLOAD) if start else draft.flush())
        for run, links in await runs_with_links(draft, ordered[start : start + _CHUNK]):
            if "fingerprint" in _revise(change, run, links):
                sightings.append(sighting_of(draft, run, links))
    return sightings


async def runs_with_links(draft: Draft, digests: Sequence[str]) -> list[tuple[Node, RunLinks]]:
    await draft.find(graph.RUN, digests)
    ids = [draft.held(graph.RUN, digest).id for digest in digests]
    [[rows]] = await draft.transaction.rows(statement("writes/run_links"), nodes=ids)
    runs = [(draft.held(graph.RUN, row[0]), RunLinks(*row[1:])) for row in rows]
    await find_linked(draft, [links for _, links in runs])
    return runs


async def runs_resting_on(change: Change, nodes: Sequence[Node]) -> set[str]:
    """Among the runs that have been flushed."""
    digests = {node.key for node in nodes if node.kind is graph.RUN}
    for kind, path in graph.PATH_TO_RUNS.items():
        if ids := [node.id for node in nodes if node.kind is kind]:
            [[found]] = await change.draft.transaction.rows(statement("writes/runs_resting_on", path=path), nodes=ids)
            digests.update(found)
    return digests


async def find_linked(draft: Draft, all_links: Sequence[RunLinks]) -> None:
    workloads = {links.workload for links in all_links}
    await draft.find(graph.IMPLEMENTATION, [links.implementation for links in all_links])
    await draft.find(graph.WORKLOAD, workloads)
    await draft.find(graph.PROTOCOL, [links.protocol for links in all_links])
    await draft.find(graph.ENVIRONMENT, [links.environment for links in all_links])
    await draft.find(graph.SNAPSHOT, [snapshot for links in all_links for _, snapshot in links.origins])
    await draft.find(graph.OPERATION, filter(None, (draft.held(graph.WORKLOAD, key)["operation"] for key in workloads)))


def derived(draft: Draft, node: Node, links: RunLinks) -> Properties:
    """The properties of a run that its own fact does not settle. Needs `find_linked`."""
    run = node.properties
    implementation = draft.held(graph.IMPLEMENTATION, links.implementation).properties
    workload = draft.held(graph.WORKLOAD, links.workload).properties
    protocol = draft.held(graph.PROTOCOL, links.protocol).properties
    environment = draft.held(graph.ENVIRONMENT, links.environment).properties
    operation = draft.held(graph.OPERATION, workload["operation"]).properties if workload.get("operation") else {}
    history = RunHistory(
        run["at"],
        run["rawEvidence"],
        implementation["heldAt"] if implementation.get("hasSource") else None,
        [each.get("retractions") or () for each in (run, implementation, protocol, environment)],
        [(at, draft.held(graph.SNAPSHOT, snapshot)["retractions"] or ()) for at, snapshot in links.origins],
        run.get("supersededAt"),
        run.get("runners") or (),
    )
    states = timeline_of(history)
    highest = max([state & EVIDENCE for state in states])
    return {
        "order": order_key(run["observed"], run["at"]),
        "workloadAt": workload["at"],
        "states": states,
        # At any position. Two flags that stay set, since an index can hide a node whose value is changing.
        "evidenced": highest > 0 or None,
        "verified": highest >= VERIFIED or None,
        "gpu": environment.get("gpu"),
        "gpuName": environment.get("gpuName"),
        "gpuSince": _since(run["at"], [environment.get("heldAt")]),
        "family": operation.get("family"),
        "familySince": _since(run["at"], [workload.get("heldAt"), operation.get("heldAt")]),
    } | _for_questions(run, implementation, workload)


def sighting_of(draft: Draft, run: Node, links: RunLinks) -> Sighting:
    """Of a run that has a fingerprint."""
    since = max(run["at"], draft.held(graph.IMPLEMENTATION, links.implementation)["heldAt"])
    return Sighting(since, run["at"], run.key, run["fingerprint"])


def footing_of(draft: Draft, run: Node, links: RunLinks) -> Footing:
    protocol = draft.held(graph.PROTOCOL, links.protocol)
    environment = draft.held(graph.ENVIRONMENT, links.environment)
    gaps = gaps_left(
        run["shows"], draft.held(graph.IMPLEMENTATION, links.implementation)["shows"], environment["shows"]
    )
    return _shared_footing(gaps, protocol["at"], environment["at"], run["source"], tuple(run["snapshotsAt"]))


def stays_of(node: Node, links: RunLinks) -> list[tuple[int, Cell]]:
    """The cells that a run has been counted in, each with the position that put it there."""
    run = node.properties
    states, known = run["states"], run["familySince"] or run["at"]
    lane = (run["lane"], links.protocol, links.environment, run["source"], run["status"])
    stays: list[tuple[int, Cell]] = []
    for moment in sorted({known, *[entry // STATES for entry in states]} - {NOT_YET}):
        cell = Cell(*lane, run["family"] if moment >= known else None, state_before(states, moment + 1) & EVIDENCE)
        if not stays or stays[-1][1] != cell:
            stays.append((moment, cell))
    return stays


def _count(change: Change, run: Node, stays: Sequence[tuple[int, Cell]]) -> None:
    """Puts a run in the last cell. Those that it passed through are stamped, as their counts do not hold meanwhile."""
    *_, last = [change.tallies[cell] for _, cell in stays]
    last[period_of(run["observed"])] += 1


def _since(at: int, arrivals: Iterable[int | None]) -> int | None:
    """From when a value is known, if that is later than the run."""
    latest = max([NOT_YET if arrival is None else arrival for arrival in arrivals])
    return latest if latest > at else None


def _for_questions(run: Properties, implementation: Properties, workload: Properties) -> Properties:
    """What search and findings need. `names` and `statisticsMark` are settled on arrival, from the whole run."""
    at, numbers, code = run["at"], run.get("numbersKey"), implementation.get("codeKey")
    complete = _since(at, [implementation.get("heldAt"), workload.get("heldAt")]) or at
    mismatch = complete != NOT_YET and implementation["operation"] != workload["operation"]
    return {
        "mismatchMark": mark(complete, at) if mismatch else None,
        "statisticsMark": mark(at, at) if run.get("contradiction") else None,
        "fingerprint": None if numbers is None or code is None else numbers ^ code,
        # Any other run is found through its operation, implementation or project.
        "names": names_of_run(run["manifest"]) if complete > at and "manifest" in run else None,
    }


def _note_revision(group: GroupChange, run: Node) -> None:
    group.revised = True
    if any(entry & (RETRACTED | SUPERSEDED) for entry in run["states"]) and (member := member_of(run.properties, 0)):
        group.best_moved = member.score if group.best_moved is None else min(group.best_moved, member.score)


def _revise(change: Change, run: Node, links: RunLinks) -> Properties:
    old_stays, old_states = stays_of(run, links), run["states"]
    now = derived(change.draft, run, links)
    if changed := {name: value for name, value in now.items() if run.properties.get(name, value) != value}:
        change.draft.set(run, changed)
    if (stays := stays_of(run, links)) != old_stays:
        change.tallies[old_stays[-1][1]][period_of(run["observed"])] -= 1
        _count(change, run, stays[len(old_stays) - 1 :])
    group, new = change.groups[run["group"]], member_of(run.properties, run["states"][-1] % STATES)
    if new:
        group.footings[new.run] = footing_of(change.draft, run, links)
    if "states" in changed:
        _note_revision(group, run)
        old = member_of(run.properties, old_states[-1] % STATES)
        if old and group.added.pop(old.run, None) is None:
            group.removed.append(old)
        if new:
            group.added[new.run] = new
    return changed
