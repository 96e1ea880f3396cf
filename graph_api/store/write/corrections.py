"""Applies retractions, reinstatements and supersessions."""

from graph_api.errors import ExpectedError
from graph_api.ledger.facts import CorrectionFact
from graph_api.store.model import graph
from graph_api.store.model.corrections import correction_identity, project_correction, project_stand_in
from graph_api.store.model.projection import edge
from graph_api.store.write.change import Change, Entry, Written
from graph_api.store.write.nodes import Node, Nodes


async def apply_correction(change: Change, entry: Entry[CorrectionFact]) -> Written:
    fact, nodes = entry.fact, change.nodes
    target = await nodes.required(graph.CORRECTABLE[fact.target_label], fact.target, "target")
    if target.kind is graph.ACTOR and target["nameHash"] is None:
        raise ExpectedError("NOT_A_PERSON", "This actor is no person, so it has sent nothing.", ["target"])
    if fact.author:
        await nodes.required(graph.ACTOR, fact.author, "author")
    if twin := _twin(fact, await _corrections_of(nodes, target)):
        return Written(twin.key, False)
    toggles = target["retractions"] or []
    retracted = len(toggles) % 2 == 1
    if fact.kind == "reinstatement" and not retracted:
        message = f"{target.kind.label} {target.key} is not itself retracted, so there is nothing to reinstate."
        raise ExpectedError("NOT_RETRACTED", message, ["target"])
    successor = await _successor(nodes, fact.by, target) if fact.by else None
    if target.kind is not graph.RUN:
        await change.reach(target)

    at = change.append(entry)
    if stand_in := project_stand_in(fact):
        await nodes.find(graph.ACTOR, [stand_in.key])
        if nodes.get(graph.ACTOR, stand_in.key) is None:
            await nodes.add(stand_in, at)
    correction = await nodes.add(project_correction(fact, at, change.time), at)
    if successor:
        nodes.link(successor, edge(graph.RUN_SUCCESSOR, target.key), at)
        nodes.set(target, {"supersededAt": at})
    elif retracted != (fact.kind == "retraction"):
        nodes.set(target, {"retractions": [*toggles, at]})
    return Written(correction.key, True)


async def _corrections_of(nodes: Nodes, target: Node) -> list[Node]:
    return await nodes.where(graph.CORRECTION, "target", [target.key], targetLabel=target.kind.label)


def _twin(fact: CorrectionFact, earlier: list[Node]) -> Node | None:
    """The correction that this one repeats: the same one while it is in force, or ever if it is read from a file."""
    if fact.origin and fact.by:  # the file only confirms it, whoever said it first
        return next((each for each in earlier if each["by"] == fact.by), None)
    if fact.origin is None and fact.kind != "supersession":
        undone = [index for index, each in enumerate(earlier, 1) if each["kind"] not in (fact.kind, "supersession")]
        earlier = earlier[max(undone, default=0) :]
    identity = correction_identity(fact)
    return next((each for each in earlier if each["fact"] == identity), None)


async def _successor(nodes: Nodes, digest: str, target: Node) -> Node:
    successor = latest = await nodes.required(graph.RUN, digest, "by")
    if target["supersededAt"] is not None:
        raise ExpectedError("ALREADY_SUPERSEDED", f"Run {target.key} is superseded already.", ["run"])
    while latest["supersededAt"] is not None:
        [by] = [each["by"] for each in await _corrections_of(nodes, latest) if each["by"]]
        latest = await nodes.required(graph.RUN, by, "by")
    if latest is target:
        message = f"Run {successor.key} is, or is superseded by, the run it would supersede."
        raise ExpectedError("SUPERSESSION_LOOP", message, ["by"])
    return successor
