"""An operation's workloads in the order of their sizes."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from graph_api.store.db.statements import statement
from graph_api.store.model import graph
from graph_api.store.read import filter_values
from graph_api.store.read.lists import totals
from graph_api.store.read.run_filter import WITHIN_AXES
from graph_api.store.read.view import View

_MATCH = statement("lists/workloads_by_axes", match=graph.WORKLOAD_OPERATION.follow_back(), within=WITHIN_AXES)


async def workloads_by_axes(
    view: View, operations: Collection[str], axes: Sequence[Mapping[str, Any]]
) -> dict[str, list[str]]:
    """For each operation, the digests of its workloads that meet these conditions."""
    returned = "collect([workload.sizes, workload.seq, workload.digest])"
    found = await totals(view, graph.OPERATION, operations, _MATCH, {"axes": filter_values.axes(axes)}, returned)
    return {operation: [digest for *_, digest in sorted(rows, key=_order)] for operation, rows in found.items()}


def _order(row: list[Any]) -> tuple[bool, list[tuple[str, int]], int]:
    sizes, arrival, _ = row
    axes = [each.partition("=") for each in (sizes or "").split()]
    return not axes, sorted((name, int(size)) for name, _, size in axes), arrival
