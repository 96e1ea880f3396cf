"""Applies hiding and erasing."""

from graph_api.errors import ExpectedError
from graph_api.ledger.facts import RedactionFact
from graph_api.store.model import graph
from graph_api.store.model.moderation import project_redaction
from graph_api.store.write.change import Change, Entry, Written
from graph_api.store.write.standings import revise_around


async def apply_redaction(change: Change, entry: Entry[RedactionFact]) -> Written:
    fact, draft = entry.fact, change.draft
    node = await draft.required(graph.REDACTABLE[fact.target_label], fact.target, "target")
    if node.kind is graph.ACTOR and node["nameHash"] is None:
        raise ExpectedError("NOT_A_PERSON", "This actor is no person, so it has no name to withhold.", ["target"])
    hidings = node["hidings"] or ()
    hidden = len(hidings) % 2 == 1
    if {"hide": hidden, "unhide": not hidden, "erase": node["erasedAt"] is not None}[fact.action]:
        return Written(node.key, False)
    at = change.append(entry)
    draft.place(project_redaction(fact, at, hidings), at)
    change.empty_caches()
    if node.kind is graph.ATTESTATION and fact.action != "erase":
        await revise_around(change, [node])
    return Written(node.key, True)
