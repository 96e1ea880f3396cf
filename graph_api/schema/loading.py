"""From a selection to what the store reads, and back."""

import asyncio
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any, cast

from graphql import GraphQLError

from graph_api.errors import ExpectedError
from graph_api.schema.execution.context import Context
from graph_api.schema.execution.executor import TYPE_NAME
from graph_api.schema.execution.plan import Plan, Selection, Step
from graph_api.store.model.graph import KINDS, Kind
from graph_api.store.read.lineage import NodeRef
from graph_api.store.read.shapes import Record, Seek, Shape


def want_selected(shape: Shape, step: Step) -> None:
    """Adds what the fields below `step` need of a node. Wrappers, such as a connection's edges, pass through."""
    assert shape.kind is not None
    _want(shape, step.selections.get(shape.kind.label) or next(iter(step.selections.values())))


def _want(shape: Shape, selection: Selection) -> None:
    for step in selection.steps:
        if step.resolver.want:
            step.resolver.want(shape, step)


def shape_of(step: Step, kind: Kind) -> Shape:
    shape: Shape | None = step.memo.get(kind)
    if shape is None:
        shape = step.memo[kind] = Shape(kind)
        want_selected(shape, step)
    return shape


def seeks_of(shape: Shape, context: Context) -> list[Seek | None]:
    """A list with bad arguments is left out. `listed` raises its error when its field is reached."""
    seeks: list[Seek | None] = []
    for step in shape.list_keys:
        try:
            seeks.append(_seek(cast(Step, step), context))
        except ExpectedError, GraphQLError:
            seeks.append(None)
    return seeks


def _seek(step: Step, context: Context) -> Seek:
    assert step.resolver.seek is not None
    return step.resolver.seek(context.arguments(step))


def listed(parents: Sequence[Record], step: Step, context: Context) -> list[list[Record]]:
    """The list that came with each parent."""
    if step not in parents[0]:
        _seek(step, context)
    return [parent[step] for parent in parents]


async def fetch_root(plan: Plan, context: Context) -> Record:
    """The one round trip that brings the head, every root field's nodes and the neighbours that they select."""
    shape: Shape | None = plan.memo.get("shape")
    if shape is None:
        shape = Shape(None)
        _want(shape, plan.root)
        plan.memo["shape"] = shape
    return await context.view.fetch(shape, seeks_of(shape, context))


async def load(
    step: Step, context: Context, kind: Kind, keys: Collection[Any], by: str | None = None
) -> dict[Any, Record]:
    """Nodes with all that `step` selects of them, in one round trip."""
    shape = shape_of(step, kind)
    return await context.view.load(shape, keys, seeks_of(shape, context), by)


async def load_nodes(step: Step, context: Context, refs: Collection[NodeRef]) -> dict[NodeRef, Record]:
    """For a field whose type is an interface: one round trip for each label among `refs`, side by side."""
    keys: dict[str, list[str]] = defaultdict(list)
    for label, key in refs:
        keys[label].append(key)
    loaded = await asyncio.gather(*(load(step, context, KINDS[label], alike) for label, alike in keys.items()))
    return {
        (label, key): record | {TYPE_NAME: label}
        for label, records in zip(keys, loaded, strict=True)
        for key, record in records.items()
    }
