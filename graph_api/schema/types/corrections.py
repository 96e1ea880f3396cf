"""Corrections: retractions, reinstatements and supersessions."""

from collections.abc import Sequence
from enum import Enum

import strawberry

from graph_api.schema.connections import all_of, connection_type
from graph_api.schema.execution.context import Context
from graph_api.schema.execution.plan import Step, Values
from graph_api.schema.fields import batch, link, stored
from graph_api.schema.loading import load_nodes
from graph_api.schema.scalars import DateTime, Long
from graph_api.schema.types.actors import Actor
from graph_api.schema.types.common import Node
from graph_api.schema.types.run_lists import described
from graph_api.store.model import graph
from graph_api.store.read.shapes import Record


@strawberry.enum(description="What a correction does.")
class CorrectionKind(Enum):
    RETRACTION = described("retraction", "Takes every run that rests on the target out of the rankings.")
    REINSTATEMENT = described("reinstatement", "Undoes the target's retraction.")
    SUPERSESSION = described("supersession", "Replaces a run by another, for good.")


async def _targets(corrections: Sequence[Record], step: Step, context: Context) -> Values:
    refs = [(each["targetLabel"], each["target"]) for each in corrections]
    nodes = await load_nodes(step, context, refs)
    return [nodes[ref] for ref in refs]


@strawberry.type(description="A change to what is ranked. The evidence that it is about stays readable.")
class Correction(Node):
    kind: CorrectionKind = stored("kind", "What it does.")
    target: Node = batch(
        _targets, "A run, implementation, protocol, environment, snapshot or sender.", needs=["targetLabel", "target"]
    )
    reason: str = stored("reason", "Why it was made.")
    author: Actor = link(graph.CORRECTION_AUTHOR, "The maintainer who made it, or a stand-in for the file that did.")
    created_at: DateTime = stored("createdAt", "When it entered the log.")
    log_index: Long = stored("at", "Its position in the log.")


CorrectionConnection = connection_type("Correction", Correction, "corrections")


@strawberry.type
class CorrectionQuery:
    corrections: CorrectionConnection = all_of(graph.CORRECTION, "All corrections.")  # type: ignore[valid-type]
