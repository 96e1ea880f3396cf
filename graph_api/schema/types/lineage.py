"""A run's lineage as a graph to draw."""

from collections.abc import Sequence

import strawberry

from graph_api.schema.execution.context import Context
from graph_api.schema.execution.plan import Step, Values
from graph_api.schema.fields import batch, derived, part
from graph_api.schema.loading import load_nodes
from graph_api.schema.types.common import Node, node_id
from graph_api.store.read.lineage import Lineage, lineages_of
from graph_api.store.read.shapes import Record


@strawberry.type(description="A relationship of the graph.")
class Link:
    start: strawberry.ID = part("The id of the node that it starts at.", name="from")
    end: strawberry.ID = part("The id of the node that it ends at.", name="to")
    kind: str = part("Its type in Neo4j, such as `READ_FROM`.")


async def _nodes(lineages: Sequence[Lineage], step: Step, context: Context) -> Values:
    nodes = await load_nodes(step, context, {ref for lineage in lineages for ref in lineage.nodes})
    return [[nodes[ref] for ref in lineage.nodes] for lineage in lineages]


def _edges(lineage: Lineage) -> list[dict[str, str]]:
    return [{"from": node_id(start), "to": node_id(end), "kind": kind} for start, kind, end in lineage.edges]


@strawberry.type(description="A part of the graph.")
class Subgraph:
    nodes: list[Node] = batch(_nodes, "Each node once, the run first.", length=15)
    edges: list[Link] = derived(_edges, "The relationships between them.", length=15)


async def provenance_of(runs: Sequence[Record], step: Step, context: Context) -> Values:
    lineages = await lineages_of(context.view, [run["digest"] for run in runs])
    return [lineages[run["digest"]] for run in runs]
