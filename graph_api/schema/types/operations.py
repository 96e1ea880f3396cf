"""Operations: what is computed, whatever the sizes."""

from collections.abc import Sequence
from typing import Any

import strawberry

from graph_api.schema.connections import PAGE_ARGUMENTS, linked_back, page_at, window
from graph_api.schema.execution.context import Context
from graph_api.schema.execution.plan import Step, Values
from graph_api.schema.fields import argument, batch, from_spec, part, stored
from graph_api.schema.loading import load
from graph_api.schema.scalars import Long
from graph_api.schema.types import names
from graph_api.schema.types.artifacts import Artifact, artifact_field
from graph_api.schema.types.common import Manifested, Node, named
from graph_api.schema.types.run_lists import AxisFilter, runs_of
from graph_api.store.model import graph
from graph_api.store.read.shapes import Record
from graph_api.store.read.workloads import workloads_by_axes


@strawberry.type(description="A dimension of an operation.")
class OperationAxis:
    name: str = part("Its name.")
    role: str = part("`variable`, `constant` or `derived`.")
    value: Long | None = part("Its size, if it is constant.")
    expression: str | None = part("How it follows from the others, if it is derived.")


@strawberry.type(description="An input or output of an operation.")
class Parameter:
    name: str = part("Its name.")
    dtype: str | None = part("Its element type.")
    shape: list[str] | None = part("Axis names and sizes; null for a scalar.")


def _parameters(declared: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [{"name": each["name"], **each.get("scalar", {}), **each.get("tensor", {})} for each in declared]


def _reference(spec: dict[str, Any]) -> list[dict[str, Any]]:
    file = spec.get("reference", {}).get("artifact")
    return [file | {"role": "reference"}] if file else []


async def _workloads_by_axes(operations: Sequence[Record], step: Step, context: Context) -> Values:
    given, digests = context.arguments(step), [each["digest"] for each in operations]
    shown = window(given, "sized")
    found = await workloads_by_axes(context.view, digests, given.get("axes") or [])
    nodes = await load(step, context, graph.WORKLOAD, [key for keys in found.values() for key in keys[shown]])
    return [
        page_at([nodes[key] for key in found[each][shown]], len(found[each]), shown, "sized", context)
        for each in digests
    ]


@strawberry.type(description="A computation with a fixed signature, such as RMSNorm over 4,096 hidden units.")
class Operation(Node, Manifested):
    family: str | None = stored("family", "The kind of computation, such as `gemm`.")
    aliases: list[str] | None = stored("aliases", "Other names that sources give it.")
    tags: list[str] | None = stored("tags", "What sources file it under, such as `model:llama-3.1-8b`.")
    axes: list[OperationAxis] | None = from_spec("axes", "Its dimensions.", named, length=8)
    inputs: list[Parameter] | None = from_spec("inputs", "What it takes.", _parameters, length=8)
    outputs: list[Parameter] | None = from_spec("outputs", "What it gives.", _parameters, length=2)
    expression: str | None = from_spec("semantics.expression", "What it computes, if the manifest says.")
    reference: Artifact | None = artifact_field(_reference, "Its reference code, if the manifest names a file.")
    workloads: names.WorkloadConnection = linked_back(graph.WORKLOAD_OPERATION, "Its concrete cases and suites.")
    workloads_by_axes: names.WorkloadConnection = batch(
        _workloads_by_axes,
        "Its workloads by size: smallest first, taking the axes in the order of their names. Suites come last.",
        needs=["digest"],
        arguments=[argument("axes", list[AxisFilter] | None, "Conditions on their axes."), *PAGE_ARGUMENTS],
        cost=200,
    )
    implementations: names.ImplementationConnection = linked_back(graph.IMPLEMENTATION_OPERATION, "The code for it.")
    runs: names.RunConnection = runs_of(graph.OPERATION, "The runs on its workloads.")
