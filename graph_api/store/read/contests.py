"""Runs of rank 1 that an attestation speaks against."""

from collections import defaultdict
from collections.abc import Collection

from graph_api.policy.findings import CONTESTING
from graph_api.store.db.statements import statement
from graph_api.store.model import graph
from graph_api.store.model.attestations import claim_of
from graph_api.store.read.shapes import Seek, Shape
from graph_api.store.read.view import View
from graph_api.store.views.rankings import RANK_PROPERTIES, ranks_of

_OF_ALL = "MATCH (node:Attestation) USING INDEX node:Attestation(kind)"
_OF_RUNS = "UNWIND $runs AS digest MATCH (:Run {digest: digest})<-[:ABOUT]-(node)"

_CONTEST = Shape(graph.ATTESTATION, {"author", "at", "withdrawnAt", "hidings"})
_CONTEST.linked(graph.ATTESTATION_RUN).properties.update(("digest", *RANK_PROPERTIES))
_CONTEST.linked(graph.ATTESTATION_KEY).properties.add("compromises")


async def contested_leaders(view: View, among: Collection[str] | None) -> list[tuple[int, str, int]]:
    """Each one's position and digest, and how many people contest it, in log order."""
    text = statement("lists/contests", match=_OF_ALL if among is None else _OF_RUNS)
    runs, people = {}, defaultdict(set)
    for contest in await view.listed(_CONTEST, Seek(text, "at", {"kinds": CONTESTING, "runs": list(among or ())})):
        if claim_of(contest, contest[graph.ATTESTATION_KEY]).counts(view.size):
            run = contest[graph.ATTESTATION_RUN]
            runs[run["at"]] = run
            people[run["at"]].add(contest["author"])
    ranks = await ranks_of(view, list(runs.values()))
    return sorted(
        (at, run["digest"], len(people[at])) for (at, run), rank in zip(runs.items(), ranks, strict=True) if rank == 1
    )
