"""Whether something that runs rest on stands retracted."""

from collections.abc import Sequence

import strawberry

from graph_api.schema.execution.context import Context
from graph_api.schema.execution.plan import Resolver, Step, Values
from graph_api.schema.fields import field
from graph_api.schema.loading import listed, want_selected
from graph_api.schema.types import names
from graph_api.store.model import graph
from graph_api.store.read.lists import LAST_OWN_CORRECTION
from graph_api.store.read.shapes import Record, Shape


def _want(shape: Shape, step: Step) -> None:
    shape.lists[step] = Shape(graph.CORRECTION, {"kind"})
    want_selected(shape.lists[step], step)


def _retractions(targets: Sequence[Record], step: Step, context: Context) -> Values:
    return [last[0] if last and last[0]["kind"] == "retraction" else None for last in listed(targets, step, context)]


@strawberry.type
class Retractable:
    retraction: names.Correction | None = field(
        "Its latest retraction, unless it was reinstated since.",
        Resolver(_retractions, want=_want, seek=lambda given: LAST_OWN_CORRECTION),
    )
