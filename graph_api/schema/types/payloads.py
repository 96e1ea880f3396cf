"""What mutations answer with."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import strawberry

from graph_api.errors import ExpectedError
from graph_api.schema.execution.context import Context
from graph_api.schema.execution.plan import Step, Values
from graph_api.schema.fields import batch, derived, part
from graph_api.schema.loading import load_nodes
from graph_api.schema.types import names
from graph_api.schema.types.actors import SigningKey
from graph_api.schema.types.attestations import Attestation
from graph_api.schema.types.common import Node
from graph_api.schema.types.corrections import Correction
from graph_api.schema.types.reports import Report
from graph_api.store.read.lineage import NodeRef


@dataclass(frozen=True, slots=True)
class Outcome:
    nodes: Sequence[NodeRef] = ()
    refusals: Sequence[ExpectedError] = ()
    size: int | None = None  # of the log after the write; None if there was none


@strawberry.type(description="Why a mutation's input was refused. Nothing was written.")
class UserError:
    code: str = part("A stable name for the cause, such as `NOT_FOUND`.")
    field: list[str] | None = part("The path to the input at fault.")
    message: str = part("What was expected and what was found.")


def _user_errors(outcome: Outcome) -> list[dict[str, Any]]:
    return [{"code": each.code, "field": ["input", *each.field], "message": each.message} for each in outcome.refusals]


async def _all_written(outcomes: Sequence[Outcome], step: Step, context: Context) -> Values:
    nodes = await load_nodes(step, context, [ref for outcome in outcomes for ref in outcome.nodes])
    return [[nodes[ref] for ref in outcome.nodes] for outcome in outcomes]


def _written(description: str) -> Any:
    async def resolve(outcomes: Sequence[Outcome], step: Step, context: Context) -> Values:
        return [nodes[0] if nodes else None for nodes in await _all_written(outcomes, step, context)]

    return batch(resolve, f"{description} Null if the input was refused.")


@strawberry.type
class _Payload:
    user_errors: list[UserError] = derived(_user_errors, "Empty if the input was taken.")


@strawberry.type(description="The answer to `publish`.")
class PublishPayload(_Payload):
    runs: list[names.Run] = batch(_all_written, "The document's runs, new or known.", length=20)


@strawberry.type(description="The answer to `attest` or `attestSigned`.")
class AttestPayload(_Payload):
    attestation: Attestation | None = _written("The attestation, or the one that it repeats.")


@strawberry.type(description="The answer to a mutation of a key.")
class KeyPayload(_Payload):
    key: SigningKey | None = _written("The key.")


@strawberry.type(description="The answer to `retract`, `reinstate` or `supersede`.")
class CorrectionPayload(_Payload):
    correction: Correction | None = _written("The correction, or the one that it repeats.")


@strawberry.type(description="The answer to `report` or `resolveReport`.")
class ReportPayload(_Payload):
    report: Report | None = _written("The report.")


@strawberry.type(description="The answer to `hide`, `unhide` or `erase`.")
class RedactionPayload(_Payload):
    target: Node | None = _written("The attestation, report, actor or snapshot.")
