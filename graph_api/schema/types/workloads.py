"""Workloads: an operation at given sizes."""

from collections.abc import Sequence
from typing import Any

import strawberry

from graph_api.schema.connections import PAGE_ARGUMENTS, linked_back, page_at, window
from graph_api.schema.execution.context import Context
from graph_api.schema.execution.plan import Step, Values
from graph_api.schema.execution.pricing import MOST_ITEMS
from graph_api.schema.fields import batch, derived, from_manifest, from_spec, link, part
from graph_api.schema.loading import load
from graph_api.schema.scalars import Long
from graph_api.schema.types import names
from graph_api.schema.types.common import Axis, Manifested, Node, entries, named
from graph_api.schema.types.environments import Gpu
from graph_api.schema.types.operations import Operation
from graph_api.schema.types.run_lists import runs_of
from graph_api.store.model import graph
from graph_api.store.read import across
from graph_api.store.read.shapes import Record


@strawberry.type(description="A tensor that a workload passes in.")
class Tensor:
    name: str = part("Its name.")
    dtype: str = part("Its element type.")
    shape: list[Long] = part("Its size along each dimension.")
    strides: list[Long] | None = part("Its strides, if the manifest gives them.")
    generator: str | None = derived(lambda tensor: tensor.get("data", {}).get("generator"), "How its data is made.")


@strawberry.type(description="A number that a workload passes in.")
class Scalar:
    name: str = part("Its name.")
    dtype: str = part("Its type.")
    value: float = part("Its value.")


@strawberry.type(description="One case of a suite.")
class SuiteCase:
    external_id: str = part("The source's id of the case.")
    axes: list[Axis] = derived(lambda case: entries(case["axes"]), "Its sizes.", length=8)


@strawberry.type(description="How a suite's cases become one value.")
class Aggregation:
    metric: str = part("What is measured, such as `latency`.")
    statistic: str = part("How the cases are combined, such as `mean`.")


@strawberry.type(description="What counts as a correct result. A null tolerance was not published.")
class CorrectnessPolicy:
    comparator: str = part("The check; `not_asserted` if there is none.")
    description: str | None = part("The check in words.")
    max_absolute_error: float | None = part("The largest absolute error allowed.")
    max_relative_error: float | None = part("The largest relative error allowed.")
    required_matched_ratio: float | None = part("The share of elements that must be within tolerance.")
    nan_policy: str | None = part("How NaN is treated.")
    infinity_policy: str | None = part("How infinities are treated.")


async def _gpus(results: Sequence[across.GpuResults], step: Step, context: Context) -> Values:
    gpus = await load(step, context, graph.GPU, [each.gpu for each in results if each.gpu])
    return [gpus.get(each.gpu) for each in results]


async def _groups(results: Sequence[across.GpuResults], step: Step, context: Context) -> Values:
    shown = window(context.arguments(step), "gpugroup")
    groups = await load(step, context, graph.GROUP, [key for each in results for key in each.groups[shown]])
    return [
        page_at([groups[key] for key in each.groups[shown]], len(each.groups), shown, "gpugroup", context)
        for each in results
    ]


@strawberry.type(description="A workload's results on one GPU.")
class GpuResults:
    gpu: Gpu | None = batch(_gpus, "Null for environments known only by digest.")
    run_count: int = derived(lambda results: results.run_count, "How many runs there are, ranked or not.")
    groups: names.ComparisonGroupConnection = batch(
        _groups, "Each is ranked on its own. In order of arrival.", arguments=PAGE_ARGUMENTS, sparse=True
    )


async def _across_gpus(workloads: Sequence[Record], step: Step, context: Context) -> Values:
    results = await across.across_gpus(context.view, {workload["digest"] for workload in workloads})
    return [results[workload["digest"]][:MOST_ITEMS] for workload in workloads]


def _is_suite(manifest: dict[str, Any]) -> bool:
    return bool(manifest["kind"] == "WorkloadSuite")


@strawberry.type(description="An operation at given sizes: one case, or a suite of cases that gives one value.")
class Workload(Node, Manifested):
    operation: Operation | None = link(graph.WORKLOAD_OPERATION, "What it computes.")
    is_suite: bool | None = from_manifest(_is_suite, "Whether it is a suite of cases.")
    axes: list[Axis] | None = from_spec("axes", "Its sizes; null for a suite.", entries, length=8)
    tensors: list[Tensor] | None = from_spec("tensors", "Its input tensors; null for a suite.", named, length=8)
    scalars: list[Scalar] | None = from_spec("scalars", "Its input numbers, if it has any.", named, length=2)
    cases: list[SuiteCase] | None = from_spec("cases", "A suite's cases.", length=16)
    aggregation: Aggregation | None = from_spec("aggregation", "How a suite's cases become one value.")
    correctness: CorrectnessPolicy | None = from_spec("correctness", "What counts as a correct result.")
    runs: names.RunConnection = runs_of(graph.WORKLOAD, "Its runs, on every GPU.")
    comparison_groups: names.ComparisonGroupConnection = linked_back(graph.GROUP_WORKLOAD, "Its rankings.", sparse=True)
    across_gpus: list[GpuResults] = batch(
        _across_gpus,
        f"The GPUs that it ran on, up to {MOST_ITEMS} by name: side by side, and never ranked against each other.",
        needs=["digest"],
        cost=10,
        length=4,
    )
