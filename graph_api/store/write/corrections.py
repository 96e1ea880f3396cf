"""Applies retractions, reinstatements and supersessions."""

from graph_api.errors import ExpectedError
from graph_api.ledger.facts import CorrectionFact, Fact
from graph_api.store.db.statements import statement
from graph_api.store.model import graph
from graph_api.store.model.corrections import correction_identity, project_correction, project_stand_in
from graph_api.store.model.projection import Edge
from graph_api.store.write.change import Backlog, Change, Entry, Written
from graph_api.store.write.draft import Draft, Node
from graph_api.store.write.runs import revise_runs, runs_resting_on

MOST_RUNS_AT_ONCE = 10_000  # Neo4j holds about 4 kB for each run that a transaction changes


def goes_alone(entry: Entry[Fact]) -> bool:
    """Whether it can reach more runs than a transaction holds, and so needs a write of its own."""
    return isinstance(entry.fact, CorrectionFact) and entry.fact.target_label != graph.RUN.label


async def apply_correction(change: Change, entry: Entry[CorrectionFact]) -> Written:
    fact, draft = entry.fact, change.draft
    target = await draft.required(graph.CORRECTABLE[fact.target_label], fact.target, "target")
    if fact.author:
        await draft.required(graph.ACTOR, fact.author, "author")
    if twin := await _twin(draft, fact, target):
        return Written(twin, False)
    toggles = target["retractions"] or []
    retracted = len(toggles) % 2 == 1
    if fact.kind == "reinstatement" and not retracted:
        message = f"{target.kind.label} {target.key} is not itself retracted, so there is nothing to reinstate."
        raise ExpectedError("NOT_RETRACTED", message, ["target"])
    successor = await _successor(draft, fact.by, target) if fact.by else None

    at = change.append(entry)
    if stand_in := project_stand_in(fact):
        await draft.find(graph.ACTOR, [stand_in.key])
        if draft.get(graph.ACTOR, stand_in.key) is None:
            await draft.add(stand_in, at)
    projection = project_correction(fact, at, change.time)
    await draft.add(projection, at)
    if successor:
        draft.link(successor, Edge(graph.RUN_SUCCESSOR.type, graph.RUN, target.key), at)
        draft.set(target, {"supersededAt": at})
    elif retracted != (fact.kind == "retraction"):
        draft.set(target, {"retractions": [*toggles, at]})
    if change.alone and goes_alone(entry) and await _reaches_many(draft, target):
        change.backlog = Backlog(target.kind.label, target.key, 0)
    else:
        await revise_runs(change, await runs_resting_on(change, [target]))
    return Written(projection.key, True)


async def _reaches_many(draft: Draft, target: Node) -> bool:
    text = statement("writes/count_resting", path=graph.PATH_TO_RUNS[target.kind])
    [[runs]] = await draft.transaction.rows(text, node=target.id, most=MOST_RUNS_AT_ONCE + 1)
    return bool(runs > MOST_RUNS_AT_ONCE)


async def _twin(draft: Draft, fact: CorrectionFact, target: Node) -> str | None:
    """The correction that this one repeats: the same one while it is in force, or ever if it is read from a file."""
    earlier = await draft.transaction.rows(statement("writes/corrections_of"), target=target.id)
    if fact.origin and fact.by:  # the file only confirms it, whoever said it first
        return next((digest for _, _, digest, by in earlier if by == fact.by), None)
    if fact.origin is None and fact.kind != "supersession":
        undone = [index for index, (_, kind, *_) in enumerate(earlier, 1) if kind not in (fact.kind, "supersession")]
        earlier = earlier[max(undone, default=0) :]
    identity = correction_identity(fact)
    return next((digest for other, _, digest, _ in earlier if other == identity), None)


async def _successor(draft: Draft, digest: str, target: Node) -> Node:
    successor = await draft.required(graph.RUN, digest, "by")
    if target["supersededAt"] is not None:
        raise ExpectedError("ALREADY_SUPERSEDED", f"Run {target.key} is superseded already.", ["run"])
    [[loops]] = await draft.transaction.rows(statement("writes/supersedes"), run=target.id, other=successor.id)
    if loops or successor.key == target.key:
        message = f"Run {successor.key} is, or is superseded by, the run it would supersede."
        raise ExpectedError("SUPERSESSION_LOOP", message, ["by"])
    return successor
