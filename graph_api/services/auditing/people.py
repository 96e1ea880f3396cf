"""Replays what people do: corrections, keys, attestations, reports and redactions. Every signature is checked."""

from collections.abc import Awaitable, Callable
from typing import Any

from graph_api.ledger import facts
from graph_api.ledger.attestations import verify_signed_fact
from graph_api.ledger.keys import load_public_key, verify_possession
from graph_api.policy.standing import RESPONSES, check_response, standing_timeline
from graph_api.services.auditing.scratch import EDGES, Scratch
from graph_api.store.model import actors, attestations, corrections, graph, moderation
from graph_api.store.model.attestations import Placing, claim_of
from graph_api.store.model.projection import Edge, Properties
from graph_api.store.write.actors import check_usable

_UNSETTLED_STANDINGS = """
SELECT digest FROM claims WHERE unsettled UNION SELECT subject FROM claims WHERE unsettled AND kind = 'DISPUTE'
"""
_UNSETTLED_RUNNERS = "SELECT DISTINCT subject FROM claims WHERE unsettled AND kind = 'CONTROLLED_RERUN'"


async def _correction(scratch: Scratch, fact: facts.CorrectionFact, at: int, time: str) -> None:
    target = await scratch.required(graph.CORRECTABLE[fact.target_label], fact.target, "target")
    successor = await scratch.required(graph.RUN, fact.by, "by") if fact.by else None
    if stand_in := corrections.project_stand_in(fact):
        await scratch.find(graph.ACTOR, [stand_in.key])
        if scratch.get(graph.ACTOR, stand_in.key) is None:
            await scratch.add(stand_in, at)
    await scratch.add(corrections.project_correction(fact, at, time), at)
    toggles = target["retractions"] or []
    if successor:
        scratch.link(successor, Edge(graph.RUN_SUCCESSOR.type, graph.RUN, target.key), at)
        scratch.set(target, {"supersededAt": at})
    elif len(toggles) % 2 != (fact.kind == "retraction"):
        scratch.set(target, {"retractions": [*toggles, at]})


async def _actor(scratch: Scratch, fact: facts.ActorFact, at: int, time: str) -> None:
    await scratch.add(actors.project_actor(fact), at)


async def _key(scratch: Scratch, fact: facts.KeyFact, at: int, time: str) -> None:
    verify_possession(load_public_key(fact.public_key), fact.proof, origin=fact.audience, actor=fact.actor)
    await scratch.add(actors.project_key(fact, time), at)


async def _retirement(scratch: Scratch, fact: facts.KeyRetirementFact, at: int, time: str) -> None:
    await scratch.add(actors.project_retirement(fact, at), at)


async def _compromise(scratch: Scratch, fact: facts.KeyCompromiseFact, at: int, time: str) -> None:
    key = await scratch.required(graph.SIGNING_KEY, fact.key, "key")
    await scratch.add(actors.project_compromise(fact, at, key["compromises"] or ()), at)
    scratch.sql.execute("UPDATE claims SET unsettled = 1 WHERE key = ?", [fact.key])


async def _attestation(scratch: Scratch, fact: facts.AttestationFact, at: int, time: str) -> None:
    if fact.key or fact.envelope or fact.kind == "CONTROLLED_RERUN":
        key = await scratch.required(graph.SIGNING_KEY, str(fact.key), "key")
        check_usable(key, fact.author)
        verify_signed_fact(fact, key["publicKey"])
    if fact.kind in RESPONSES:
        parent = await scratch.required(graph.ATTESTATION, fact.subject, "subject")
        run = parent["run"]
        above = [*(said["ancestor"] for *_, said in parent[EDGES] if "ancestor" in said), parent.key]
        check_response(fact.kind, fact.author, parent["kind"], claim_of(parent.properties), len(above))
    else:
        run, above = (await scratch.required(graph.RUN, fact.subject, "subject")).key, []
    below = {each: _next_place(scratch, f"below {each}") for each in above}
    placing = Placing(run, _next_place(scratch, fact.subject), below)
    await scratch.find(graph.ATTESTATION, above)
    node = await scratch.add(attestations.project_attestation(fact, at, time, placing), at)
    scratch.sql.execute("INSERT INTO claims VALUES (?, ?, ?, ?, 1)", (node.key, fact.subject, fact.kind, fact.key))
    if fact.kind == "WITHDRAW":
        _unsettle(scratch, scratch.place(attestations.project_withdrawal(fact, at), at).key)


async def _report(scratch: Scratch, fact: facts.ReportFact, at: int, time: str) -> None:
    await scratch.required(graph.RUN, fact.run, "run")
    await scratch.add(moderation.project_report(fact, time), at)


async def _resolution(scratch: Scratch, fact: facts.ResolutionFact, at: int, time: str) -> None:
    await scratch.add(moderation.project_resolution(fact, at), at)


async def _redaction(scratch: Scratch, fact: facts.RedactionFact, at: int, time: str) -> None:
    node = await scratch.required(graph.REDACTABLE[fact.target_label], fact.target, "target")
    _unsettle(scratch, scratch.place(moderation.project_redaction(fact, at, node["hidings"] or ()), at).key)


PLACERS: dict[type, Callable[[Scratch, Any, int, str], Awaitable[None]]] = {
    facts.CorrectionFact: _correction,
    facts.ActorFact: _actor,
    facts.KeyFact: _key,
    facts.KeyRetirementFact: _retirement,
    facts.KeyCompromiseFact: _compromise,
    facts.AttestationFact: _attestation,
    facts.ReportFact: _report,
    facts.ResolutionFact: _resolution,
    facts.RedactionFact: _redaction,
}


async def settle_claims(scratch: Scratch) -> None:
    """Ends a replay: works out the standings and runners that its attestations bear on."""
    for digests in scratch.pages(_UNSETTLED_STANDINGS):
        await scratch.find(graph.ATTESTATION, digests)
        for digest in digests:
            node, disputes = scratch.held(graph.ATTESTATION, digest), _claims_about(scratch, digest, "DISPUTE")
            if standings := standing_timeline(claim_of(node.properties), map(claim_of, disputes)):
                scratch.set(node, {"standings": standings})
        await scratch.flush()
    for digests in scratch.pages(_UNSETTLED_RUNNERS):
        await scratch.find(graph.RUN, digests)
        for digest in digests:
            reruns = _claims_about(scratch, digest, "CONTROLLED_RERUN")
            keys = scratch.read(graph.SIGNING_KEY, [rerun["key"] for rerun in reruns])
            runners = attestations.runners_of((rerun, keys[rerun["key"]].get("compromises", ())) for rerun in reruns)
            scratch.set(scratch.held(graph.RUN, digest), {"runners": runners or None})
        await scratch.flush()
    scratch.sql.execute("UPDATE claims SET unsettled = 0 WHERE unsettled")


def _claims_about(scratch: Scratch, subject: str, kind: str) -> list[Properties]:
    rows = scratch.sql.execute("SELECT digest FROM claims WHERE subject = ? AND kind = ?", (subject, kind)).fetchall()
    return list(scratch.read(graph.ATTESTATION, [digest for (digest,) in rows]).values()) if rows else []


def _next_place(scratch: Scratch, sequence: str) -> int:
    query = "INSERT INTO places VALUES (?, 1) ON CONFLICT DO UPDATE SET last = last + 1 RETURNING last"
    [(place,)] = scratch.sql.execute(query, [sequence])
    return int(place)


def _unsettle(scratch: Scratch, digest: str) -> None:
    scratch.sql.execute("UPDATE claims SET unsettled = 1 WHERE digest = ?", [digest])
