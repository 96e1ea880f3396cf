"""Actors and their keys. A fact about a node that exists projects to the properties that it changes."""

from collections.abc import Sequence

from graph_api.ledger.facts import ActorFact, KeyCompromiseFact, KeyFact, KeyRetirementFact
from graph_api.ledger.keys import key_id, load_public_key
from graph_api.store.model import graph
from graph_api.store.model.projection import Projection, edge


def project_actor(fact: ActorFact) -> Projection:
    return Projection(graph.ACTOR, fact.id, {"nameHash": fact.name_hash}, [])


def project_key(fact: KeyFact, time: str) -> Projection:
    properties = {"actor": fact.actor, "publicKey": fact.public_key, "createdAt": time}
    digest = key_id(load_public_key(fact.public_key))
    return Projection(graph.SIGNING_KEY, digest, properties, [edge(graph.KEY_OWNER, fact.actor)])


def project_retirement(fact: KeyRetirementFact, at: int) -> Projection:
    return Projection(graph.SIGNING_KEY, fact.key, {"retiredAt": at}, [])


def project_compromise(fact: KeyCompromiseFact, at: int, compromises: Sequence[int]) -> Projection:
    return Projection(graph.SIGNING_KEY, fact.key, {"compromises": [*compromises, at, fact.since]}, [])
