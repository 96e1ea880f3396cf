"""The live feed. `schema/feed.py` runs it."""

from collections.abc import Sequence

import strawberry

from graph_api.schema.execution.context import Context
from graph_api.schema.execution.plan import Resolver, Step, Values
from graph_api.schema.fields import argument, batch, derived, field
from graph_api.schema.loading import load_nodes
from graph_api.schema.scalars import DateTime, Long
from graph_api.schema.types.common import Node
from graph_api.store.read import changes


async def _subjects(level: Sequence[changes.Change], step: Step, context: Context) -> Values:
    refs = {change.subject for change in level if change.subject and change.subject[0] in step.selections}
    nodes = await load_nodes(step, context, refs)
    return [change.subject and nodes.get(change.subject) for change in level]


@strawberry.type(description="One entry of the log.")
class Change:
    log_index: Long = derived(lambda change: change.log_index, "Its place in the log, from 0. Resume `after` it.")
    kind: str = derived(lambda change: change.kind, "The kind of fact, such as `manifest` or `correction`.")
    time: DateTime = derived(lambda change: change.time, "When it entered the log.")
    subject: Node | None = batch(
        _subjects, "What it is about, as of this event's `extensions.logSize`. Null if that is not a `Node`."
    )


@strawberry.type(description="Sent over WebSocket (`graphql-transport-ws`) or as server-sent events.")
class Subscription:
    changes: Change = field(
        "Every change after log position `after` (default: from now), in order, none missed on reconnect.",
        Resolver(),
        [
            argument(
                "after",
                Long | None,
                "The last `logIndex` seen. To follow on from a query, pass its `extensions.logSize` minus 1. "
                "-1 replays the whole log.",
            ),
            argument("group", str | None, "A comparison group's key or its start: only what bears on its runs."),
            argument("workload", str | None, "A workload's digest or its start: only what bears on its runs."),
            argument(
                "newRecordsOnly",
                bool,
                "Only runs that, as they arrived, were strictly better than every ranked run of their group.",
                False,
            ),
        ],
    )
