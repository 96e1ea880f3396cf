"""The ways in."""

from collections.abc import Sequence
from typing import Any

import strawberry

from graph_api.errors import ExpectedError
from graph_api.schema.connections import all_of
from graph_api.schema.execution.context import Context
from graph_api.schema.execution.plan import Step, Values
from graph_api.schema.execution.pricing import MOST_ITEMS
from graph_api.schema.fields import argument, batch, found_by, found_by_ref, listing
from graph_api.schema.loading import load_nodes
from graph_api.schema.types import names
from graph_api.schema.types.attestations import AttestationQuery
from graph_api.schema.types.common import Node, node_ref
from graph_api.schema.types.comparisons import MOST_COMPARED, Comparison, compare
from graph_api.schema.types.environments import Environment, Gpu
from graph_api.schema.types.fastest import FastestQuery
from graph_api.schema.types.findings import FindingQuery
from graph_api.schema.types.groups import ComparisonGroup
from graph_api.schema.types.impact import ImpactQuery
from graph_api.schema.types.implementations import Implementation, Project
from graph_api.schema.types.log import LogQuery
from graph_api.schema.types.operations import Operation
from graph_api.schema.types.protocols import Protocol
from graph_api.schema.types.run_lists import runs_of
from graph_api.schema.types.runs import Run
from graph_api.schema.types.search import SearchQuery
from graph_api.schema.types.sources import Snapshot, Source
from graph_api.schema.types.workloads import Workload
from graph_api.store.model import graph
from graph_api.store.model.graph import Kind
from graph_api.store.read.refs import gpus_called, operations_called
from graph_api.store.read.shapes import Record
from graph_api.store.read.view import by_keys


async def _node(roots: Sequence[Record], step: Step, context: Context) -> Values:
    ref = node_ref(context.arguments(step)["id"])
    return [(await load_nodes(step, context, [ref])).get(ref) if ref[0] in step.selections else None]


async def _nodes(roots: Sequence[Record], step: Step, context: Context) -> Values:
    refs = list(map(node_ref, context.arguments(step)["ids"]))
    if len(refs) > MOST_ITEMS:
        raise ExpectedError("LIMIT_EXCEEDED", f"Expected at most {MOST_ITEMS} ids, found {len(refs):,}.", ["ids"])
    found = await load_nodes(step, context, {ref for ref in refs if ref[0] in step.selections})
    return [list(map(found.get, refs))]


def _by_slug(kind: Kind, description: str) -> Any:
    return found_by(kind, argument("slug", str, "Its slug."), lambda given: by_keys(kind, [given["slug"]]), description)


@strawberry.type(description="Every field of one operation reads at one log position. What is not held there is null.")
class Query(LogQuery, FindingQuery, ImpactQuery, SearchQuery, FastestQuery, AttestationQuery):
    node: Node | None = batch(_node, "Any node, by id.", arguments=[argument("id", strawberry.ID, "Its `id`.")])
    nodes: list[Node | None] = batch(
        _nodes,
        "Several nodes, in the order of their ids.",
        arguments=[argument("ids", list[strawberry.ID], f"At most {MOST_ITEMS}.")],
        length=MOST_ITEMS,
    )
    run: Run | None = found_by_ref(
        graph.RUN, "One run.", "A digest, its first 8 or more hex digits, a KernelIndex run id or a permalink."
    )
    workload: Workload | None = found_by_ref(graph.WORKLOAD, "One workload.")
    implementation: Implementation | None = found_by_ref(graph.IMPLEMENTATION, "One implementation.")
    operation: Operation | None = found_by_ref(
        graph.OPERATION,
        "One operation.",
        "A digest, its first 8 or more hex digits, a name, a title or an alias.",
        operations_called,
    )
    protocol: Protocol | None = found_by_ref(graph.PROTOCOL, "One protocol.")
    environment: Environment | None = found_by_ref(graph.ENVIRONMENT, "One environment.")
    snapshot: Snapshot | None = found_by_ref(graph.SNAPSHOT, "One upstream file.")
    comparison_group: ComparisonGroup | None = found_by_ref(
        graph.GROUP, "One comparison group.", "A comparison key, or its first 8 or more hex digits."
    )
    source: Source | None = _by_slug(graph.SOURCE, "One source.")
    project: Project | None = _by_slug(graph.PROJECT, "One project.")
    gpu: list[Gpu] = listing(
        graph.GPU,
        lambda given: gpus_called(given["name"]),
        "The GPUs that a name means, in order of arrival.",
        arguments=[argument("name", str, "As `RunFilter.gpu` takes it.")],
        length=8,
    )

    runs: names.RunConnection = runs_of(None, "All runs.")
    workloads: names.WorkloadConnection = all_of(graph.WORKLOAD, "All workloads.")
    implementations: names.ImplementationConnection = all_of(graph.IMPLEMENTATION, "All implementations.")
    operations: names.OperationConnection = all_of(graph.OPERATION, "All operations.")
    projects: names.ProjectConnection = all_of(graph.PROJECT, "All projects.")
    protocols: names.ProtocolConnection = all_of(graph.PROTOCOL, "All protocols.")
    environments: names.EnvironmentConnection = all_of(graph.ENVIRONMENT, "All environments.")
    gpus: names.GpuConnection = all_of(graph.GPU, "All GPUs.")
    comparison_groups: names.ComparisonGroupConnection = all_of(graph.GROUP, "All comparison groups.")
    sources: names.SourceConnection = all_of(graph.SOURCE, "All sources.")
    snapshots: names.SnapshotConnection = all_of(graph.SNAPSHOT, "All upstream files.")

    compare: Comparison = batch(
        compare,
        "Whether these runs may be ranked together, and if not, which manifest fields differ.",
        arguments=[argument("runs", list[str], f"1 to {MOST_COMPARED} runs, each given as for `run`.")],
        cost=200,
    )
