"""Runs of rank 1 that an attestation speaks against."""

from collections import defaultdict
from collections.abc import Collection

from graph_api.policy.findings import CONTESTING
from graph_api.policy.standing import distrusted_at
from graph_api.store.db.statements import statement
from graph_api.store.model.attestations import claim_of
from graph_api.store.model.graph import growing
from graph_api.store.read.rankings import ranks_of
from graph_api.store.read.view import View

_OF_ALL = "MATCH (attestation:Attestation)-[:ABOUT]->(run) USING INDEX attestation:Attestation(kind)"
_OF_RUNS = "UNWIND $runs AS digest MATCH (run:Run {digest: digest})<-[:ABOUT]-(attestation)"


async def contested_leaders(view: View, among: Collection[str] | None) -> list[tuple[int, str, int]]:
    """Each one's position and digest, and how many people contest it, in log order."""
    text = statement(
        "findings/contests",
        match=_OF_ALL if among is None else _OF_RUNS,
        hidings=growing("hidings", "attestation"),
        compromises=growing("compromises", "key"),
    )
    runs, people = {}, defaultdict(set)
    for run, attestation, compromises in await view.rows(text, kinds=CONTESTING, runs=list(among or ())):
        if claim_of(attestation, distrusted_at(attestation["at"], compromises)).counts(view.size):
            runs[run["at"]] = run
            people[run["at"]].add(attestation["author"])
    ranks = await ranks_of(view, list(runs.values()))
    return sorted(
        (at, run["digest"], len(people[at])) for (at, run), rank in zip(runs.items(), ranks, strict=True) if rank == 1
    )
