"""Lists of attestations, oldest first."""

from collections.abc import Collection
from typing import NamedTuple

from graph_api.policy.standing import DISPUTED
from graph_api.policy.states import state_before
from graph_api.store.db.statements import statement
from graph_api.store.model import graph
from graph_api.store.read.shapes import Seek, Shape
from graph_api.store.read.view import View

CHAIN = Seek(statement("lists/attestation_chain"), "at", {})

_ENDORSED = Shape(graph.ATTESTATION, lists={"endorsements": Shape(graph.ATTESTATION, {"author", "standings"})})


class Range(NamedTuple):
    match: str  # from the position `$start` on
    order: str = "node.at"

    def page(self, start: int, limit: int) -> Seek:
        return Seek(f"{self.match}\nWITH node ORDER BY {self.order} LIMIT $limit", "at", {"start": start}, limit)


def _indexed(**equal: str) -> Range:
    conditions = " AND ".join(f"node.{name} = {value}" for name, value in equal.items())
    match = statement("lists/attestations_indexed", index=", ".join(equal), conditions=conditions)
    return Range(match, ", ".join(f"node.{name}" for name in (*equal, "at")))


ABOUT = _indexed(subject="parent.digest")
ENDORSEMENTS = _indexed(subject="parent.digest", kind="'ENDORSE'")
SIGNED = _indexed(key="parent.digest")
DESCENDANTS = Range(statement("lists/descendants"))


async def endorser_counts(view: View, digests: Collection[str]) -> dict[str, int]:
    found = await view.load(_ENDORSED, digests, [Seek(ENDORSEMENTS.match, "at", {"start": 0})])
    return {
        digest: len(
            {each["author"] for each in node["endorsements"] if state_before(each["standings"], view.size) <= DISPUTED}
        )
        for digest, node in found.items()
    }
