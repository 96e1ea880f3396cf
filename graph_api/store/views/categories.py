"""Categories: runs that agree in all that lists are commonly narrowed or counted by. Few occur, however many runs.

A run's `category` is the one that it arrived in, and never changes. When a late manifest or a rerun moves it, it gets
`movedAt`, and versioned `Move` rows say where it is from then on.
"""

from collections.abc import Mapping

from graph_api.policy.states import EVIDENCE, STATES, state_before
from graph_api.store.model import graph
from graph_api.store.model.graph import Kind, is_current
from graph_api.store.model.projection import Edge, Properties, short_hash
from graph_api.store.views.view import DerivedView, History, write_versions
from graph_api.store.write.change import Change
from graph_api.store.write.nodes import Nodes
from graph_api.store.write.runs import LinkedRun, changed_runs

CATEGORY = Kind("Category", "id")
MOVE = Kind("Move", "id", ("category, order",))

# Cypher: the id of the category that `node` is in.
CATEGORY_OF_RUN = (
    f"CASE WHEN node.movedAt < at THEN [(node)<-[:MOVES]-(move) WHERE {is_current('move')} | move.category][0] "
    "ELSE node.category END"
)


def category_of(run: LinkedRun, position: int) -> Properties:
    """Just after the entry at `position`. None stands for what is not known yet."""
    return {
        "protocol": run.protocol.key,
        "environment": run.environment.key,
        "source": run.worded(position, "source", run.node),
        "status": run.node["status"],
        "evidence": state_before(run.node["states"], position + 1) & EVIDENCE,
        "gpu": run.known(position, "gpu", run.environment),
        "gpuName": run.known(position, "gpuName", run.environment),
        "family": run.known(position, "family", run.workload, run.operation),
        "language": run.known(position, "language", run.implementation),
        "license": run.known(position, "license", run.implementation),
        "dtypes": run.known(position, "dtypes", run.workload)
        or run.known(position, "dtypes", run.workload, run.operation),
    }


async def _update(change: Change) -> None:
    nodes, categories = change.nodes, dict[str, Properties]()
    moves: dict[str, History] = {}
    edges: dict[str, Edge] = {}
    left = set()
    for run in await changed_runs(change):
        history: dict[int, Properties] = {}
        first = last = None
        for position in sorted(run.arrivals().union([entry // STATES for entry in run.node["states"]])):
            key = category_id(category := category_of(run, position))
            categories[key] = category
            if first is None:
                first = key
            elif key != last:
                history[position] = {"category": key, "order": run.node["order"]}
            last = key
        nodes.set(run.node, {"category": first, "movedAt": min(history, default=None)})
        if max(history, default=-1) >= change.start:
            moves[prefix := f"{run.at:08x}"], edges[prefix] = history, Edge("MOVES", graph.RUN, run.node.key)
            left.add(str(first))
    await add_categories(nodes, CATEGORY, categories)
    for key in left:
        nodes.set(nodes.held(CATEGORY, key), {"hasMoves": True})
    await write_versions(change, MOVE, moves, edges)


def category_id(category: Properties) -> str:
    return short_hash(*category.values())[:20]


async def add_categories(nodes: Nodes, kind: Kind, wanted: Mapping[str, Properties]) -> None:
    await nodes.find(kind, wanted)
    for key, category in wanted.items():
        if nodes.get(kind, key) is None:
            nodes.create(kind, key, category)


VIEW = DerivedView(_update, [CATEGORY, MOVE], {graph.RUN: ["category, order, at"]})
