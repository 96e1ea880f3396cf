"""Retracting, reinstating and superseding."""

from typing import cast

from graph_api.ledger.facts import CorrectionFact, CorrectionKind, CorrectionTarget
from graph_api.policy.roles import Caller
from graph_api.services.contributing.inputs import MOST_REASON, checked_text, key_named, named
from graph_api.store.model import graph
from graph_api.store.store import Done, Store
from graph_api.store.write.change import entry_of


async def correct(store: Store, caller: Caller, kind: CorrectionKind, target: str, reason: str) -> Done:
    checked_text(reason, "reason", MOST_REASON)
    found, digest = await named(await store.view(), graph.CORRECTABLE.values(), target, "target")
    fact = CorrectionFact(kind, cast(CorrectionTarget, found.label), digest, reason, author=caller.actor)
    return await store.write_one(entry_of(fact))


async def supersede(store: Store, caller: Caller, run: str, by: str, reason: str) -> Done:
    checked_text(reason, "reason", MOST_REASON)
    view = await store.view()
    older, newer = await key_named(view, graph.RUN, run, "run"), await key_named(view, graph.RUN, by, "by")
    fact = CorrectionFact("supersession", "Run", older, reason, newer, caller.actor)
    return await store.write_one(entry_of(fact))
