"""A group's `key`, which is known once its workload is held."""

from graph_api.policy.comparison import comparison_key
from graph_api.store.views.view import DerivedView
from graph_api.store.write.change import Change
from graph_api.store.write.runs import changed_runs


async def _update(change: Change) -> None:
    for run in await changed_runs(change):
        group, workload = run.group, run.workload
        if group["key"] is None and workload["heldAt"] is not None:
            key = comparison_key(
                operation=workload["operation"],
                workload=workload.key,
                protocol=run.protocol.key,
                environment=run.environment.key,
                correctness=workload["correctness"],
                metric=group["metricKey"],
            )
            change.nodes.set(group, {"key": key, "heldAt": max(group["at"], workload["heldAt"])})


VIEW = DerivedView(_update)
