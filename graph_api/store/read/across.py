"""A workload's results on each GPU, from its groups' stored counts."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

from graph_api.store.db.statements import statement
from graph_api.store.model import graph
from graph_api.store.read.view import View
from graph_api.store.views.run_counts import settled_counts


@dataclass
class GpuResults:
    gpu: str | None
    run_count: int = 0
    groups: list[str] = field(default_factory=list)  # in log order


async def across_gpus(view: View, workloads: Collection[str]) -> dict[str, list[GpuResults]]:
    """GPUs are in name order, with runs on environments known only by digest last."""
    rows = await view.rows(statement("reads/across_gpus"), workloads=list(workloads))
    counts = await settled_counts(view, graph.GROUP, {group: stored for *_, group, stored in rows})
    by_gpu: dict[str, dict[str | None, GpuResults]] = defaultdict(dict)
    for workload, gpu, _, group, _ in sorted(rows, key=lambda row: (row[1] is None, row[1] or "", row[2])):
        results = by_gpu[workload].setdefault(gpu, GpuResults(gpu))
        results.run_count += counts[group]
        results.groups.append(group)
    return {workload: list(by_gpu[workload].values()) for workload in workloads}
