"""Applies hiding and erasing."""

from graph_api.errors import ExpectedError
from graph_api.ledger.facts import RedactionFact
from graph_api.store.model import graph
from graph_api.store.model.moderation import project_redaction
from graph_api.store.write.change import Change, Entry, Written


async def apply_redaction(change: Change, entry: Entry[RedactionFact]) -> Written:
    fact, nodes = entry.fact, change.nodes
    node = await nodes.required(graph.REDACTABLE[fact.target_label], fact.target, "target")
    if node.kind is graph.ACTOR and node["nameHash"] is None:
        raise ExpectedError("NOT_A_PERSON", "This actor is no person, so it has no name to withhold.", ["target"])
    hidings = node["hidings"] or ()
    hidden = len(hidings) % 2 == 1
    if {"hide": hidden, "unhide": not hidden, "erase": node["erasedAt"] is not None}[fact.action]:
        return Written(node.key, False)
    at = change.append(entry)
    nodes.place(project_redaction(fact, at, hidings), at)
    change.empty_caches()
    return Written(node.key, True)
