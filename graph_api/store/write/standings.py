"""Keeps attestations' standings and runs' runners in step with what has happened to attestations."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

from graph_api.policy.standing import standing_timeline
from graph_api.store.db.statements import statement
from graph_api.store.model import graph
from graph_api.store.model.attestations import claim_of, runners_of
from graph_api.store.write.change import Change
from graph_api.store.write.draft import Draft, Node
from graph_api.store.write.runs import revise_runs


async def revise_around(change: Change, attestations: Sequence[Node]) -> None:
    """Call with the attestations that were just made, withdrawn, hidden or shown again."""
    affected = {node.key for node in attestations if node["withdrawnAt"] is not None or node["hidings"]}
    affected.update(node["subject"] for node in attestations if node["kind"] == "DISPUTE")
    await _revise_standings(change.draft, affected)
    await revise_runners(change, {node["run"] for node in attestations if node["kind"] == "CONTROLLED_RERUN"})


async def revise_runners(change: Change, digests: Collection[str]) -> None:
    draft = change.draft
    reruns = await _claims_about(draft, digests, "CONTROLLED_RERUN")
    await draft.find(graph.RUN, digests)
    changed = []
    for digest in digests:
        run, runners = draft.held(graph.RUN, digest), runners_of(reruns[digest]) or None
        if runners != run["runners"]:
            draft.set(run, {"runners": runners})
            changed.append(digest)
    await revise_runs(change, changed)


async def _revise_standings(draft: Draft, digests: Collection[str]) -> None:
    disputes = await _claims_about(draft, digests, "DISPUTE")
    await draft.find(graph.ATTESTATION, digests)
    for digest in digests:
        node = draft.held(graph.ATTESTATION, digest)
        standings = standing_timeline(claim_of(node.properties), [claim_of(each) for each, _ in disputes[digest]])
        draft.set(node, {"standings": standings})


async def _claims_about(draft: Draft, subjects: Collection[str], kind: str) -> dict[str, list[tuple[Any, Any]]]:
    found: dict[str, list[tuple[Any, Any]]] = defaultdict(list)
    if subjects:
        await draft.flush()
        rows = await draft.transaction.rows(statement("writes/claims_about"), subjects=list(subjects), kind=kind)
        for subject, properties, compromises in rows:
            found[subject].append((properties, compromises))
    return found
