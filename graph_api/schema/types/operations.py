"""Operations: what is computed, whatever the sizes."""

from typing import Any

import strawberry

from graph_api.schema.connections import linked_back
from graph_api.schema.fields import from_spec, part, stored
from graph_api.schema.scalars import Long
from graph_api.schema.types import names
from graph_api.schema.types.artifacts import Artifact, artifact_field
from graph_api.schema.types.common import Manifested, Node, named
from graph_api.schema.types.run_lists import runs_of
from graph_api.store.model import graph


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
    implementations: names.ImplementationConnection = linked_back(graph.IMPLEMENTATION_OPERATION, "The code for it.")
    runs: names.RunConnection = runs_of(graph.OPERATION, "The runs on its workloads.")
