"""The ways to write. Each is declared with the role that it needs, so none works without a token."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from enum import Enum
from typing import Any

import strawberry

from graph_api.errors import ExpectedError
from graph_api.ledger.facts import CorrectionKind, RedactionAction
from graph_api.policy.roles import Caller, Role, require
from graph_api.schema.execution.context import Context
from graph_api.schema.execution.plan import Step, Values
from graph_api.schema.fields import Arguments, argument, batch
from graph_api.schema.types import inputs, payloads
from graph_api.schema.types.payloads import Outcome
from graph_api.services.contributing import attesting, correcting, keys, moderating, publishing
from graph_api.store.model import graph
from graph_api.store.model.graph import Kind
from graph_api.store.read.log import refuse_on_mirror
from graph_api.store.store import Done, Store

Act = Callable[[Store, Caller, Arguments], Awaitable[Outcome]]

_COST = 1000
# These say nothing of the input, so they are errors of the operation.
_NOT_USER_ERRORS = frozenset(
    {"FORBIDDEN", "DATABASE_UNAVAILABLE", "DEADLINE_EXCEEDED", "OVERLOADED", "SETTING_INVALID"}
)


def _mutation(role: Role, takes: type, act: Act, description: str) -> Any:
    async def resolve(roots: Sequence[Any], step: Step, context: Context) -> Values:
        if context.caller is None:  # as every caller of a mirror is
            await refuse_on_mirror(context.store.database)
        caller = require(context.caller, role, f"`{step.name}`")
        try:
            # A write outlives its request's deadline, or a retraction of very many runs could never finish.
            outcome = await asyncio.shield(act(context.store, caller, context.arguments(step)["input"]))
        except ExpectedError as error:
            if error.code in _NOT_USER_ERRORS:
                raise
            outcome = Outcome(refusals=[error])
        if outcome.size is not None:
            context.read_from(await context.store.view(outcome.size))
        return [outcome]

    arguments = [argument("input", takes, "What to write.")]
    return batch(resolve, f"{role.value.capitalize()}. {description}", arguments=arguments, cost=_COST)


def _outcome(kind: Kind, done: Done) -> Outcome:
    return Outcome([(kind.label, done.key)], size=done.size)


def _writing(kind: Kind, write: Callable[..., Awaitable[Done]], *fields: str) -> Act:
    """`write` takes the store, the caller and these fields of the input."""

    async def act(store: Store, caller: Caller, given: Arguments) -> Outcome:
        values = [value.value if isinstance(value, Enum) else value for value in map(given.get, fields)]
        return _outcome(kind, await write(store, caller, *values))

    return act


def _correcting(kind: CorrectionKind) -> Act:
    async def act(store: Store, caller: Caller, given: Arguments) -> Outcome:
        done = await correcting.correct(store, caller, kind, given["target"], given["reason"])
        return _outcome(graph.CORRECTION, done)

    return act


def _redacting(action: RedactionAction) -> Act:
    async def act(store: Store, caller: Caller, given: Arguments) -> Outcome:
        return _outcome(*await moderating.redact(store, caller, action, given["target"]))

    return act


async def _publish(store: Store, caller: Caller, given: Arguments) -> Outcome:
    runs, refusals, size = await publishing.publish(store, caller, given["document"])
    return Outcome([(graph.RUN.label, digest) for digest in runs], refusals, size)


@strawberry.type(description="Every write needs a token, and may be sent again. Each description starts with its role.")
class Mutation:
    publish: payloads.PublishPayload = _mutation(
        Role.PUBLISHER, inputs.PublishInput, _publish, "Adds a document's records: all of them, or none."
    )
    attest: payloads.AttestPayload = _mutation(
        Role.CONTRIBUTOR,
        inputs.AttestInput,
        _writing(graph.ATTESTATION, attesting.attest, "subject", "kind", "text", "observedNs", "evidenceUrl"),
        "Adds an unsigned attestation: the server vouches for the token's owner.",
    )
    attest_signed: payloads.AttestPayload = _mutation(
        Role.CONTRIBUTOR,
        inputs.AttestSignedInput,
        _writing(graph.ATTESTATION, attesting.attest_signed, "envelope", "text", "salt"),
        "Adds an attestation signed with a registered key. `CONTROLLED_RERUN` is taken only here, from a runner.",
    )
    register_key: payloads.KeyPayload = _mutation(
        Role.CONTRIBUTOR,
        inputs.RegisterKeyInput,
        _writing(graph.SIGNING_KEY, keys.register_key, "publicKey", "proof"),
        "Registers a signing key for the token's owner.",
    )
    retire_key: payloads.KeyPayload = _mutation(
        Role.CONTRIBUTOR,
        inputs.RetireKeyInput,
        _writing(graph.SIGNING_KEY, keys.retire_key, "key"),
        "Ends your key's use; a maintainer may end anyone's. What it signed stays valid.",
    )
    declare_key_compromised: payloads.KeyPayload = _mutation(
        Role.CONTRIBUTOR,
        inputs.KeyCompromiseInput,
        _writing(graph.SIGNING_KEY, keys.declare_compromised, "key", "since"),
        "Ends your key's use, and the trust in what it signed from a log position on; a maintainer may end anyone's.",
    )
    retract: payloads.CorrectionPayload = _mutation(
        Role.MAINTAINER,
        inputs.CorrectionInput,
        _correcting("retraction"),
        "Takes every run that rests on the target out of the rankings, later arrivals too.",
    )
    reinstate: payloads.CorrectionPayload = _mutation(
        Role.MAINTAINER, inputs.CorrectionInput, _correcting("reinstatement"), "Undoes the target's retraction."
    )
    supersede: payloads.CorrectionPayload = _mutation(
        Role.MAINTAINER,
        inputs.SupersedeInput,
        _writing(graph.CORRECTION, correcting.supersede, "run", "by", "reason"),
        "Replaces a run by another, for good.",
    )
    report: payloads.ReportPayload = _mutation(
        Role.CONTRIBUTOR,
        inputs.ReportInput,
        _writing(graph.REPORT, moderating.report, "run", "text", "contact"),
        "Asks the maintainers to look at a run.",
    )
    resolve_report: payloads.ReportPayload = _mutation(
        Role.MAINTAINER,
        inputs.ResolveReportInput,
        _writing(graph.REPORT, moderating.resolve, "report", "outcome", "reason"),
        "Closes a report, for good.",
    )
    hide: payloads.RedactionPayload = _mutation(
        Role.MAINTAINER,
        inputs.RedactionInput,
        _redacting("hide"),
        "Withholds a text, name or file at every log position. A hidden attestation counts for nothing from now on.",
    )
    unhide: payloads.RedactionPayload = _mutation(
        Role.MAINTAINER, inputs.RedactionInput, _redacting("unhide"), "Undoes `hide`."
    )
    erase: payloads.RedactionPayload = _mutation(
        Role.CONTRIBUTOR,
        inputs.RedactionInput,
        _redacting("erase"),
        "Destroys your text, contact, name or file; a maintainer may destroy anyone's. Every proof still holds.",
    )
