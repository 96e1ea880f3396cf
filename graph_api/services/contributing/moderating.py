"""Reporting a run, resolving the report, and hiding or erasing what people wrote."""

from typing import Literal

from graph_api.ledger.facts import RedactionAction, RedactionFact, ReportFact, ResolutionFact, digest_in
from graph_api.policy.roles import Caller, require_owner
from graph_api.services.contributing.inputs import (
    MOST_REASON,
    MOST_TEXT,
    checked_text,
    key_named,
    named,
    property_of,
    sealed,
)
from graph_api.store.db.files import destroy_if_erased
from graph_api.store.model import graph
from graph_api.store.model.graph import Kind
from graph_api.store.model.projection import short_hash
from graph_api.store.store import Done, Store
from graph_api.store.write.change import entry_of, private_entry

MOST_CONTACT = 320


async def report(store: Store, caller: Caller, run: str, text: str, contact: str | None) -> Done:
    contact = contact or None
    text_hash, salt = sealed(checked_text(text, "text", MOST_TEXT))
    contact_hash, contact_salt = sealed(checked_text(contact, "contact", MOST_CONTACT)) if contact else (None, None)
    fact = ReportFact(await key_named(await store.view(), graph.RUN, run, "run"), caller.actor, text_hash, contact_hash)
    lookup = short_hash(fact.run, fact.author, text, contact)
    entry = private_entry(fact, text=text, salt=salt, contact=contact, contactSalt=contact_salt, lookup=lookup)
    return await store.write_one(entry)


async def resolve(store: Store, caller: Caller, ref: str, outcome: Literal["upheld", "dismissed"], reason: str) -> Done:
    checked_text(reason, "reason", MOST_REASON)
    digest = await key_named(await store.view(), graph.REPORT, ref, "report")
    return await store.write_one(entry_of(ResolutionFact(digest, caller.actor, outcome, reason)))


async def redact(store: Store, caller: Caller, action: RedactionAction, target: str) -> tuple[Kind, Done]:
    view = await store.view()
    kind, key = await named(view, graph.REDACTABLE.values(), target, "target", caller.actor)
    owned_by = "sender" if kind is graph.SNAPSHOT else "author"
    owner = key if kind is graph.ACTOR else await property_of(view, kind, key, owned_by)
    require_owner(caller, owner, "Erasing another's text, name or file")
    done = await store.write_one(entry_of(RedactionFact(action, kind.label, key, caller.actor)))
    if kind is graph.SNAPSHOT and action == "erase":
        await destroy_if_erased(store.database, digest_in(key))
    return kind, done
