"""Applies actors, and the registration, retirement and compromise of their keys."""

from graph_api.errors import ExpectedError
from graph_api.ledger.facts import ActorFact, KeyCompromiseFact, KeyFact, KeyRetirementFact
from graph_api.ledger.keys import key_id, load_public_key, verify_possession
from graph_api.policy.standing import compromised_since
from graph_api.store.model import graph
from graph_api.store.model.actors import project_actor, project_compromise, project_key, project_retirement
from graph_api.store.write.change import Change, Entry, Written
from graph_api.store.write.nodes import Node

MOST_VALID_KEYS = 20  # an envelope is tried against each


async def apply_actor(change: Change, entry: Entry[ActorFact]) -> Written:
    nodes = change.nodes
    await nodes.find(graph.ACTOR, [entry.fact.id])
    if known := nodes.get(graph.ACTOR, entry.fact.id) or await change.twin(graph.ACTOR, entry):
        return Written(known.key, False)
    nodes.set(nodes.place(project_actor(entry.fact), change.append(entry)), entry.private)
    return Written(entry.fact.id, True)


async def apply_key(change: Change, entry: Entry[KeyFact]) -> Written:
    fact, nodes = entry.fact, change.nodes
    await nodes.required(graph.ACTOR, fact.actor, "actor")
    public_key = load_public_key(fact.public_key)
    verify_possession(public_key, fact.proof, origin=fact.audience, actor=fact.actor)
    await nodes.find(graph.SIGNING_KEY, [digest := key_id(public_key)])
    if known := nodes.get(graph.SIGNING_KEY, digest):
        check_usable(known, fact.actor)
        return Written(digest, False)
    if sum(map(_is_valid, await nodes.where(graph.SIGNING_KEY, "actor", [fact.actor]))) >= MOST_VALID_KEYS:
        raise ExpectedError("TOO_MANY_KEYS", f"An actor has at most {MOST_VALID_KEYS} valid keys. Retire one first.")
    at = change.append(entry)
    nodes.place(project_key(fact, change.time), at)
    return Written(digest, True)


def _is_valid(key: Node) -> bool:
    return key["retiredAt"] is None and not key["compromises"]


def check_usable(key: Node, actor: str) -> None:
    if key["actor"] != actor:
        raise ExpectedError("KEY_TAKEN", f"Key {key.key} belongs to another actor. Make a new one.")
    if not _is_valid(key):
        raise ExpectedError("KEY_NOT_VALID", f"Key {key.key} is retired or compromised, for good. Make a new one.")


async def apply_retirement(change: Change, entry: Entry[KeyRetirementFact]) -> Written:
    key = await change.nodes.required(graph.SIGNING_KEY, entry.fact.key, "key")
    if new := key["retiredAt"] is None:
        at = change.append(entry)
        change.nodes.place(project_retirement(entry.fact, at), at)
    return Written(key.key, new)


async def apply_compromise(change: Change, entry: Entry[KeyCompromiseFact]) -> Written:
    fact, nodes = entry.fact, change.nodes
    key = await nodes.required(graph.SIGNING_KEY, fact.key, "key")
    if not 0 <= fact.since <= change.size:
        message = f"Expected a log position from 0 to {change.size}, found {fact.since}."
        raise ExpectedError("POSITION_INVALID", message, ["since"])
    compromises = key["compromises"]
    earlier = compromised_since(compromises, change.size)
    if earlier is not None and earlier <= fact.since:
        return Written(key.key, False)
    at = change.append(entry)
    nodes.place(project_compromise(fact, at, compromises), at)
    return Written(key.key, True)
