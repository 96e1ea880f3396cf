"""Attestations and their chains."""

from collections.abc import Sequence
from enum import Enum

import strawberry

from graph_api.policy import standing
from graph_api.policy.states import state_before
from graph_api.schema.connections import all_of
from graph_api.schema.execution.context import Context
from graph_api.schema.execution.plan import Step, Values
from graph_api.schema.fields import batch, found_by_ref, link, listing, stored
from graph_api.schema.scalars import DateTime, Digest, Long
from graph_api.schema.types import names
from graph_api.schema.types.actors import Actor, ActorQuery, SigningKey
from graph_api.schema.types.attestation_lists import AnyAttestation, AttestationConnection, attestations_of
from graph_api.schema.types.common import Node
from graph_api.schema.types.corrections import CorrectionQuery
from graph_api.schema.types.reports import ReportQuery, RunReports
from graph_api.schema.types.run_lists import described
from graph_api.store.model import graph
from graph_api.store.read import attestations
from graph_api.store.read.shapes import Record, Shape


@strawberry.enum(description="What an attestation says. The last four respond to an attestation, the others to a run.")
class AttestationKind(Enum):
    REPRODUCED = described("REPRODUCED", "Its author got the same result.")
    COULD_NOT_REPRODUCE = described("COULD_NOT_REPRODUCE", "Its author did not get the same result.")
    ENVIRONMENT_NOTE = described("ENVIRONMENT_NOTE", "Something about the hardware or software that bears on the run.")
    REGRESSION_OBSERVED = described("REGRESSION_OBSERVED", "The result has since become worse.")
    CONTROLLED_RERUN = described("CONTROLLED_RERUN", "A runner's signed rerun: the only kind that raises evidence.")
    REPLY = described("REPLY", "A comment.")
    ENDORSE = described("ENDORSE", "Agreement with someone else's attestation.")
    DISPUTE = described("DISPUTE", "Disagreement, which makes its subject `DISPUTED`.")
    WITHDRAW = described("WITHDRAW", "Its author takes their own attestation back, for good.")


@strawberry.enum(description="Where an attestation stands. If several apply, the last of them here is given.")
class Standing(Enum):
    ACTIVE = described(standing.ACTIVE, "None of the others.")
    DISPUTED = described(standing.DISPUTED, "It has a dispute that is neither withdrawn nor hidden.")
    WITHDRAWN = described(standing.WITHDRAWN, "Its author took it back.")
    HIDDEN = described(standing.HIDDEN, "A maintainer hid it.")


@strawberry.enum(description="Who vouches for an attestation's authorship.")
class SignatureStatus(Enum):
    UNSIGNED = described("UNSIGNED", "Only the server, which saw the author's token.")
    VALID = described("VALID", "A key of its author, which was valid at its log position.")
    KEY_COMPROMISED = described("KEY_COMPROMISED", "A key that was since declared compromised at that position.")


@strawberry.enum(description="How a controlled rerun ended.")
class RerunOutcome(Enum):
    PASSED = described("PASSED", "It confirmed the run.")
    FAILED = described("FAILED", "It did not confirm the run.")


def _standings(nodes: Sequence[Record], step: Step, context: Context) -> Values:
    return [state_before(node["standings"], context.view.size) for node in nodes]


def _want_signature(shape: Shape, step: Step) -> None:
    shape.properties.add("at")
    shape.linked(graph.ATTESTATION_KEY).properties.add("compromises")


def _signatures(nodes: Sequence[Record], step: Step, context: Context) -> Values:
    def status(key: Record | None, at: int) -> str:
        if key is None:
            return "UNSIGNED"
        since = standing.compromised_since(key["compromises"], context.view.size)
        return "VALID" if since is None or at < since else "KEY_COMPROMISED"

    return [status(node[graph.ATTESTATION_KEY], node["at"]) for node in nodes]


async def _endorser_counts(nodes: Sequence[Record], step: Step, context: Context) -> Values:
    counts = await attestations.endorser_counts(context.view, [node["digest"] for node in nodes])
    return [counts[node["digest"]] for node in nodes]


@strawberry.type(description="Someone's statement about a run, or their response to such a statement.")
class Attestation(Node):
    digest: Digest = stored("digest", "The SHA-256 of its signed statement or, if it has none, of its fact in the log.")
    kind: AttestationKind = stored("kind", "What it says.")
    text: str | None = stored("text", "Its author's words. Null if there are none, and once hidden or erased.")
    text_hash: Digest | None = stored("textHash", "What the log holds of the text: the SHA-256 of `salt` and `text`.")
    salt: str | None = stored("salt", "The salt of `textHash`. Null whenever `text` is.")
    observed_ns: Long | None = stored("observedNs", "The time that its author measured, in nanoseconds.")
    evidence_url: str | None = stored("evidenceUrl", "Where its author keeps the evidence. Null while hidden.")
    outcome: RerunOutcome | None = stored("outcome", "How a controlled rerun ended; null for other kinds.")
    environment_digest: Digest | None = stored("environment", "The environment that a signed one was measured in.")
    author: Actor = link(graph.ATTESTATION_AUTHOR, "Who made it.")
    created_at: DateTime = stored("createdAt", "When it entered the log.")
    claimed_at: DateTime | None = stored("claimedAt", "When a signed one says that it was made. Nothing rests on this.")

    run: names.Run = link(graph.ATTESTATION_RUN, "The run that its chain is about.")
    parent: AnyAttestation | None = link(graph.ATTESTATION_PARENT, "What it responds to; null if it starts a chain.")
    depth: int = stored("depth", "How many attestations are above it.")
    chain: list[AnyAttestation] = listing(
        graph.ATTESTATION,
        lambda given: attestations.CHAIN,
        "From the first attestation down to this one.",
        length=standing.MOST_DEPTH // 2,  # the mean over a full chain
    )
    responses: AttestationConnection = attestations_of(
        graph.ATTESTATION, attestations.ABOUT, "Those directly below it."
    )
    descendants: AttestationConnection = attestations_of(
        graph.ATTESTATION, attestations.DESCENDANTS, "Everything below it, at any depth."
    )
    endorsements: AttestationConnection = attestations_of(
        graph.ATTESTATION, attestations.ENDORSEMENTS, "Its endorsements, whatever their standing."
    )
    endorser_count: int = batch(
        _endorser_counts, "How many people endorse it, neither withdrawn nor hidden.", needs=["digest"], cost=10
    )

    standing: Standing = batch(_standings, "Whether it is disputed, withdrawn or hidden.", needs=["standings"])
    signature: SignatureStatus = batch(_signatures, "Whether it is signed by a trusted key.", want=_want_signature)
    key: SigningKey | None = link(graph.ATTESTATION_KEY, "The key that signed it; null if it is unsigned.")
    envelope: str | None = stored("envelope", "The DSSE envelope as it was sent; null if it is unsigned.")
    log_index: Long = stored("at", "Its position in the log.")


@strawberry.type
class RunAttestations(RunReports):
    attestations: AttestationConnection = attestations_of(
        graph.RUN, attestations.ABOUT, "The attestations that start a chain."
    )


@strawberry.type
class AttestationQuery(ActorQuery, CorrectionQuery, ReportQuery):
    attestation: Attestation | None = found_by_ref(graph.ATTESTATION, "One attestation.")
    attestations: AttestationConnection = all_of(graph.ATTESTATION, "All attestations.")
