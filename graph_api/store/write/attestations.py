"""Applies attestations."""

from collections.abc import Sequence

from graph_api.errors import ExpectedError
from graph_api.ledger.attestations import attestation_digest, verify_signed_fact
from graph_api.ledger.facts import AttestationFact
from graph_api.policy.standing import RESPONSES, check_response
from graph_api.store.model import graph
from graph_api.store.model.attestations import claim_of, project_attestation
from graph_api.store.write.actors import check_usable
from graph_api.store.write.change import Change, Entry, Written
from graph_api.store.write.nodes import Nodes


async def look_up(change: Change, entries: Sequence[Entry[AttestationFact]]) -> None:
    nodes, facts = change.nodes, [entry.fact for entry in entries]
    await nodes.where(
        graph.ATTESTATION, "lookup", [each.private["lookup"] for each in entries if "lookup" in each.private]
    )
    parents = [fact.subject for fact in facts if fact.kind in RESPONSES]
    await nodes.find(graph.ATTESTATION, [*parents, *map(attestation_digest, facts)])
    runs = [parent["run"] for digest in parents if (parent := nodes.get(graph.ATTESTATION, digest))]
    await nodes.find(graph.RUN, runs + [fact.subject for fact in facts if fact.kind not in RESPONSES])
    await nodes.find(graph.ACTOR, [fact.author for fact in facts])


async def apply_attestation(change: Change, entry: Entry[AttestationFact]) -> Written:
    fact, nodes = entry.fact, change.nodes
    twin = await change.twin(graph.ATTESTATION, entry)
    if twin and twin["withdrawnAt"] is None:
        return Written(twin.key, False)
    if known := nodes.get(graph.ATTESTATION, attestation_digest(fact)):
        return Written(known.key, False)
    await _check_author(nodes, fact)
    responds = fact.kind in RESPONSES
    subject = await nodes.required(graph.ATTESTATION if responds else graph.RUN, fact.subject, "subject")
    if responds:
        check_response(fact.kind, fact.author, subject["kind"], claim_of(subject.properties), subject["depth"] + 1)

    at = change.append(entry)
    node = nodes.place(project_attestation(fact, change.time, subject.properties if responds else None), at)
    nodes.set(node, entry.private)
    if fact.kind == "WITHDRAW":
        nodes.set(subject, {"withdrawnAt": at})
    return Written(node.key, True)


async def _check_author(nodes: Nodes, fact: AttestationFact) -> None:
    await nodes.required(graph.ACTOR, fact.author, "author")
    if fact.key:
        key = await nodes.required(graph.SIGNING_KEY, fact.key, "envelope")
        check_usable(key, fact.author)
        verify_signed_fact(fact, key["publicKey"])
    elif fact.kind == "CONTROLLED_RERUN" or fact.envelope or fact.payload_digest:
        message = "A controlled rerun must be signed. Send it with `attestSigned` or `graph-api attest`."
        raise ExpectedError("SIGNATURE_REQUIRED", message, ["kind"])
