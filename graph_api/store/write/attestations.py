"""Applies attestations. A batch costs the same few statements however long it is, so that a log replays quickly."""

from collections import Counter
from collections.abc import Sequence

from graph_api.errors import ExpectedError
from graph_api.ledger.attestations import attestation_digest, verify_signed_fact
from graph_api.ledger.facts import AttestationFact
from graph_api.policy.standing import RESPONSES, check_response
from graph_api.store.db.statements import statement
from graph_api.store.model import graph
from graph_api.store.model.attestations import Placing, claim_of, project_attestation, project_withdrawal
from graph_api.store.write.actors import check_usable
from graph_api.store.write.change import Change, Entry, Result, Written
from graph_api.store.write.draft import Node
from graph_api.store.write.standings import revise_around


async def apply_attestations(change: Change, entries: Sequence[Entry[AttestationFact]]) -> list[Result]:
    batch = _Batch(change)
    await batch.look_up(entries)
    results: list[Result] = []
    for entry in entries:
        try:
            results.append(await batch.apply(entry))
        except ExpectedError as refusal:
            results.append(refusal)
    await revise_around(change, batch.changed)
    return results


class _Batch:
    def __init__(self, change: Change) -> None:
        self.change = change
        self.draft = change.draft
        self.twins: dict[str, Node] = {}
        self.ancestors: dict[str, list[str]] = {}
        self.responses: Counter[str] = Counter()  # by subject
        self.descendants: Counter[str] = Counter()
        self.changed: list[Node] = []

    async def look_up(self, entries: Sequence[Entry[AttestationFact]]) -> None:
        draft, facts = self.draft, [entry.fact for entry in entries]
        await draft.flush()
        self.twins = await draft.alike(
            graph.ATTESTATION, filter(None, (each.private.get("lookup") for each in entries))
        )
        if parents := list({fact.subject for fact in facts if fact.kind in RESPONSES}):
            self.ancestors = dict(await draft.transaction.rows(statement("writes/ancestors"), digests=parents))
        above = {digest for digests in self.ancestors.values() for digest in digests}.union(parents)
        await draft.find(graph.ATTESTATION, [*above, *map(attestation_digest, facts)])
        runs = [fact.subject for fact in facts if fact.kind not in RESPONSES]
        await draft.find(graph.RUN, runs + [draft.held(graph.ATTESTATION, digest)["run"] for digest in self.ancestors])
        await draft.find(graph.ACTOR, [fact.author for fact in facts])
        places = await draft.transaction.rows(statement("writes/last_places"), digests=list(above.union(runs)))
        for digest, responses, descendants in places:
            self.responses[digest], self.descendants[digest] = sum(responses), sum(descendants)

    async def apply(self, entry: Entry[AttestationFact]) -> Written:
        fact, draft, lookup = entry.fact, self.draft, entry.private.get("lookup")
        twin = self.twins.get(lookup) if lookup else None
        if twin and twin["withdrawnAt"] is None:
            return Written(twin.key, False)
        if known := draft.get(graph.ATTESTATION, attestation_digest(fact)):
            return Written(known.key, False)
        await self._check_author(fact)
        run, ancestors = await self._above(fact)

        at = self.change.append(entry)
        self.responses[fact.subject] += 1
        self.descendants.update(ancestors)
        placing = Placing(run, self.responses[fact.subject], {each: self.descendants[each] for each in ancestors})
        node = draft.place(project_attestation(fact, at, self.change.time, placing), at)
        draft.set(node, entry.private)
        self.ancestors[node.key] = ancestors
        self.changed.append(node)
        if lookup:
            self.twins[lookup] = node
        if fact.kind == "WITHDRAW":
            self.changed.append(draft.place(project_withdrawal(fact, at), at))
        return Written(node.key, True)

    async def _check_author(self, fact: AttestationFact) -> None:
        await self.draft.required(graph.ACTOR, fact.author, "author")
        if fact.key:
            key = await self.draft.required(graph.SIGNING_KEY, fact.key, "envelope")
            check_usable(key, fact.author)
            verify_signed_fact(fact, key["publicKey"])
        elif fact.kind == "CONTROLLED_RERUN" or fact.envelope or fact.payload_digest:
            message = "A controlled rerun must be signed. Send it with `attestSigned` or `graph-api attest`."
            raise ExpectedError("SIGNATURE_REQUIRED", message, ["kind"])

    async def _above(self, fact: AttestationFact) -> tuple[str, list[str]]:
        """The run, and the attestations that this one would hang below."""
        if fact.kind not in RESPONSES:
            return (await self.draft.required(graph.RUN, fact.subject, "subject")).key, []
        parent = await self.draft.required(graph.ATTESTATION, fact.subject, "subject")
        ancestors = [*self.ancestors[parent.key], parent.key]
        check_response(fact.kind, fact.author, parent["kind"], claim_of(parent.properties), len(ancestors))
        return parent["run"], ancestors
