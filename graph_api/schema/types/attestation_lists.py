"""The field that pages a list of attestations."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any

import strawberry

from graph_api.schema.connections import connection_type, keyset_connection, number_after
from graph_api.schema.execution.context import Context
from graph_api.schema.fields import Arguments
from graph_api.store.model import graph
from graph_api.store.model.graph import Kind
from graph_api.store.read import lists
from graph_api.store.read.attestations import Range
from graph_api.store.read.shapes import Record, Seek

if TYPE_CHECKING:
    type AnyAttestation = Any
    type AttestationConnection = Any
else:
    AnyAttestation = Annotated["Attestation", strawberry.lazy("graph_api.schema.types.attestations")]  # noqa: F821
    AttestationConnection = connection_type("Attestation", AnyAttestation, "attestations")

_ORDER = "attested"


def attestations_of(parent: Kind, listed: Range, description: str) -> Any:
    async def totals(parents: Sequence[Record], given: Arguments, context: Context) -> list[int]:
        lengths = await lists.totals(
            context.view, parent, [each["digest"] for each in parents], listed.match, {"start": 0}
        )
        return [lengths[each["digest"]] for each in parents]

    def seek(given: Arguments, limit: int) -> Seek:
        return listed.page(number_after(given, _ORDER, start=-1) + 1, limit)

    return keyset_connection(graph.ATTESTATION, _ORDER, seek, totals, f"{description} Oldest first.", needs=["digest"])
