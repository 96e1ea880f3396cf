"""Registering a signing key, retiring it and declaring it compromised."""

from graph_api.ledger.facts import KeyCompromiseFact, KeyFact, KeyRetirementFact
from graph_api.ledger.keys import load_public_key, public_key_pem, verify_possession
from graph_api.policy.roles import Caller, require_owner
from graph_api.services.contributing.inputs import key_named, property_of
from graph_api.services.log_key import log_origin
from graph_api.store.model import graph
from graph_api.store.store import Done, Store
from graph_api.store.write.change import entry_of


async def register_key(store: Store, caller: Caller, public_key: str, proof: str) -> Done:
    key, origin = load_public_key(public_key), await log_origin(store)
    verify_possession(key, proof, origin=origin, actor=caller.actor)  # before it is made into a leaf
    fact = KeyFact(caller.actor, public_key_pem(key), "".join(proof.split()), origin)
    return await store.write_one(entry_of(fact))


async def retire_key(store: Store, caller: Caller, ref: str) -> Done:
    return await store.write_one(entry_of(KeyRetirementFact(await _own(store, caller, ref), caller.actor)))


async def declare_compromised(store: Store, caller: Caller, ref: str, since: int | None) -> Done:
    fact = KeyCompromiseFact(await _own(store, caller, ref), caller.actor, since or 0)
    return await store.write_one(entry_of(fact))


async def _own(store: Store, caller: Caller, ref: str) -> str:
    view = await store.view()
    key = await key_named(view, graph.SIGNING_KEY, ref, "key")
    require_owner(caller, await property_of(view, graph.SIGNING_KEY, key, "actor"), "Ending another's key")
    return key
