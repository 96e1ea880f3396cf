"""What mutations take."""

import strawberry

from graph_api.schema.fields import optional_input, part
from graph_api.schema.scalars import Long
from graph_api.schema.types.attestations import AttestationKind
from graph_api.schema.types.reports import ReportOutcome
from graph_api.services.contributing.inputs import MOST_REASON, MOST_TEXT
from graph_api.services.contributing.moderating import MOST_CONTACT
from graph_api.services.contributing.publishing import MOST_CHARACTERS, MOST_RUNS

_RUN = "as for `Query.run`"
_TEXT = f"Up to {MOST_TEXT:,} characters. They stay outside the log, and can be erased."
_REASON = f"Why, in up to {MOST_REASON:,} characters. It goes into the log, which is public for ever."
_KEY = "A key id, or its first 8 or more hex digits."


@strawberry.input(description="A document to publish.")
class PublishInput:
    document: str = part(
        f"A run record, a submission or manifests, as JSON or YAML: up to {MOST_CHARACTERS:,} characters and "
        f"{MOST_RUNS} runs. It is kept as a public snapshot, with you as its sender, and may hold no correction."
    )


@strawberry.input(description="An unsigned attestation.")
class AttestInput:
    subject: str = part("A run's ref, or an attestation's for `REPLY`, `ENDORSE`, `DISPUTE` and `WITHDRAW`.")
    kind: AttestationKind = part("What it says. `CONTROLLED_RERUN` needs `attestSigned`.")
    text: str | None = optional_input(f"Your words. {_TEXT}")
    observed_ns: Long | None = optional_input("The time that you measured, in nanoseconds.")
    evidence_url: str | None = optional_input("An https URL with no credentials. It is public for ever.")


@strawberry.input(description="A signed attestation.")
class AttestSignedInput:
    envelope: str = part("A DSSE envelope around an in-toto statement. It is public for ever.")
    text: str | None = optional_input(f"The words behind the statement's `textHash`. {_TEXT}")
    salt: str | None = optional_input("The salt of `textHash`.")


@strawberry.input(description="A public key to register.")
class RegisterKeyInput:
    public_key: str = part("An Ed25519 public key, as PEM.")
    proof: str = part("The proof of possession, in base64.")


@strawberry.input(description="A key to retire.")
class RetireKeyInput:
    key: str = part(_KEY)


@strawberry.input(description="A key that someone else may hold.")
class KeyCompromiseInput:
    key: str = part(_KEY)
    since: Long | None = optional_input(
        "The first log position at which not to trust it. By default, nothing is trusted."
    )


@strawberry.input(description="A retraction or reinstatement.")
class CorrectionInput:
    target: str = part("The ref or id of a run, implementation, protocol, environment, snapshot or actor.")
    reason: str = part(_REASON)


@strawberry.input(description="A supersession.")
class SupersedeInput:
    run: str = part(f"The run to replace, {_RUN}.")
    by: str = part(f"The run that replaces it, {_RUN}.")
    reason: str = part(_REASON)


@strawberry.input(description="A report on a run.")
class ReportInput:
    run: str = part(f"The run, {_RUN}.")
    text: str = part(f"What is wrong, for all to read. {_TEXT}")
    contact: str | None = optional_input(
        f"How to reach you, in up to {MOST_CONTACT} characters. Only maintainers see it."
    )


@strawberry.input(description="A maintainer's answer to a report.")
class ResolveReportInput:
    report: str = part("The report's id or digest, or the digest's first 8 or more hex digits.")
    outcome: ReportOutcome = part("Whether it was right.")
    reason: str = part(_REASON)


@strawberry.input(description="Whose text or name to act on.")
class RedactionInput:
    target: str = part("The id of an actor, or the id or ref of an attestation, report or snapshot.")
