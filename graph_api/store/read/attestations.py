"""Lists of attestations. Each is a range of an index, so a page reads only what it returns."""

from collections.abc import Collection
from typing import NamedTuple

from graph_api.policy.standing import DISPUTED
from graph_api.policy.states import STATES
from graph_api.store.db.statements import statement
from graph_api.store.model import graph
from graph_api.store.model.graph import Kind
from graph_api.store.read.lists import totals
from graph_api.store.read.shapes import Seek
from graph_api.store.read.view import View

CHAIN = Seek(statement("lists/attestation_chain"), "at", {})


class Range(NamedTuple):
    match: str
    order: tuple[str, ...]  # the index's properties
    place: str | None = None  # numbers the list from 1, so that its length is one seek

    def page(self, start: int, limit: int) -> Seek:
        return Seek(
            f"{self.match}\nWITH node ORDER BY {', '.join(self.order)} LIMIT $limit", "at", {"start": start}, limit
        )

    @property
    def last(self) -> str:
        return f"{self.match}\nWITH {self.place} AS place ORDER BY {' DESC, '.join(self.order)} DESC LIMIT 1"

    async def lengths(self, view: View, parent: Kind, digests: Collection[str]) -> dict[str, int]:
        if self.place is None:
            return await totals(view, parent, digests, self.match, {"start": 0})
        return await totals(view, parent, digests, self.last, {"start": 0}, "coalesce(max(place), 0)")


def _indexed(place: str | None = None, **equal: str) -> Range:
    conditions = " AND ".join(f"node.{name} = {value}" for name, value in equal.items())
    match = statement("lists/attestations_indexed", index=", ".join(equal), conditions=conditions)
    return Range(match, tuple(f"node.{name}" for name in (*equal, "at")), place)


ABOUT = _indexed("node.place", subject="parent.digest")
ENDORSEMENTS = _indexed(subject="parent.digest", kind="'ENDORSE'")
SIGNED = _indexed(key="parent.digest")
DESCENDANTS = Range(statement("lists/descendants"), ("descent.ancestor", "descent.at"), "descent.place")


async def endorser_counts(view: View, digests: Collection[str]) -> dict[str, int]:
    timeline = graph.ATTESTATION.expression("standings")
    standing = f"coalesce([each IN {timeline} WHERE each < at * {STATES}][-1], 0) % {STATES}"
    match = f"{ENDORSEMENTS.match} AND {standing} <= {DISPUTED}"
    return await totals(view, graph.ATTESTATION, digests, match, {"start": 0}, "count(DISTINCT node.author)")
