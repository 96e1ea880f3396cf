"""A run's `states`: a timeline of its evidence level, retraction and supersession."""

from graph_api.policy.states import OriginHistory, RunHistory, timeline_of
from graph_api.store.views.view import DerivedView
from graph_api.store.write.change import Change
from graph_api.store.write.nodes import Node
from graph_api.store.write.runs import LinkedRun, changed_runs


async def _update(change: Change) -> None:
    for run in await changed_runs(change):
        node, implementation = run.node, run.implementation
        history = RunHistory(
            run.at,
            node["rawEvidence"],
            implementation["heldAt"] if implementation["hasSource"] else None,
            [each["retractions"] or () for each in (node, implementation, run.protocol, run.environment)],
            [_origin(run, at, snapshot) for at, snapshot in run.origins],
            node["supersededAt"],
            node["runners"] or (),
        )
        change.nodes.set(node, {"states": timeline_of(history)})


def _origin(run: LinkedRun, at: int, snapshot: Node) -> OriginHistory:
    sender = snapshot["sender"]
    return at, sender, snapshot["retractions"] or (), (sender and run.senders[sender]["retractions"]) or ()


VIEW = DerivedView(_update)
