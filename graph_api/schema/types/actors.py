"""People, their signing keys, and whoever is asking."""

from collections.abc import Sequence
from enum import Enum
from typing import TYPE_CHECKING, Annotated, Any

import strawberry

from graph_api.policy import roles
from graph_api.policy.standing import compromised_since
from graph_api.schema.connections import connection_type, linked_back
from graph_api.schema.execution.context import Context
from graph_api.schema.execution.plan import Step, Values
from graph_api.schema.fields import batch, derived, found_by_ref, link, stored
from graph_api.schema.loading import load
from graph_api.schema.scalars import DateTime, Digest, Long
from graph_api.schema.types import names
from graph_api.schema.types.attestation_lists import AttestationConnection, attestations_of
from graph_api.schema.types.common import Node
from graph_api.schema.types.retractions import Retractable
from graph_api.schema.types.run_lists import described
from graph_api.schema.types.sources import Snapshot
from graph_api.store.model import graph
from graph_api.store.read.attestations import SIGNED
from graph_api.store.read.shapes import Record

if TYPE_CHECKING:
    type SigningKeyConnection = Any
else:
    _LAZY_KEY = Annotated["SigningKey", strawberry.lazy(__name__)]
    SigningKeyConnection = connection_type("SigningKey", _LAZY_KEY, "signing keys")


@strawberry.type(description="A person, across all of their tokens and keys; or a stand-in for a file's publisher.")
class Actor(Retractable, Node):
    name: str | None = stored("name", "Their display name. Null once hidden or erased.")
    salt: str | None = stored("salt", "The salt of the log's hash of `name`. Null whenever that name is.")
    signer: str = stored("id", "The opaque id that the log and signed statements know them by.")
    keys: SigningKeyConnection = linked_back(graph.KEY_OWNER, "Every key that they registered.")
    snapshots: names.SnapshotConnection = linked_back(graph.SNAPSHOT_SENDER, "The files that they sent.")
    file: Snapshot | None = link(graph.ACTOR_FILE, "The file whose corrections it stands for; null for a person.")


def _compromised_since(keys: Sequence[Record], step: Step, context: Context) -> Values:
    return [compromised_since(key["compromises"], context.view.size) for key in keys]


@strawberry.type(description="An Ed25519 public key. It may sign until it is retired or declared compromised.")
class SigningKey(Node):
    digest: Digest = stored("digest", "Its key id: the SHA-256 of the public key's DER.")
    public_key: str = stored("publicKey", "The public key, as PEM.")
    owner: Actor = link(graph.KEY_OWNER, "Who registered it.")
    created_at: DateTime = stored("createdAt", "When it was registered.")
    retired_at: Long | None = stored("retiredAt", "The log position of its retirement. What it signed stays valid.")
    compromised_since: Long | None = batch(
        _compromised_since, "The log position from which what it signed is not trusted.", needs=["compromises"]
    )
    attestations: AttestationConnection = attestations_of(graph.SIGNING_KEY, SIGNED, "What it signed.")
    log_index: Long = stored("at", "The position of its registration in the log.")


@strawberry.enum(description="What a token may do. Every role may do what a contributor may.")
class Role(Enum):
    CONTRIBUTOR = described(roles.Role.CONTRIBUTOR.value, "Attests, registers keys and reports runs.")
    RUNNER = described(roles.Role.RUNNER.value, "Also signs controlled reruns.")
    PUBLISHER = described(roles.Role.PUBLISHER.value, "Also publishes runs.")
    MAINTAINER = described(roles.Role.MAINTAINER.value, "Also publishes, corrects, resolves reports and hides text.")


async def _actors(callers: Sequence[roles.Caller], step: Step, context: Context) -> Values:
    actors = await load(step, context, graph.ACTOR, [caller.actor for caller in callers])
    return [actors.get(caller.actor) for caller in callers]


@strawberry.type(description="The holder of the request's token.")
class Viewer:
    role: Role = derived(lambda caller: caller.role.value, "The token's role.")
    sources: list[str] = derived(lambda caller: list(caller.sources), "The slugs of the sources that it speaks for.")
    actor: Actor | None = batch(_actors, "Whose token it is. Null at a log position before their first token.")


@strawberry.type
class ActorQuery:
    viewer: Viewer | None = batch(lambda roots, step, context: [context.caller], "Who is asking; null without a token.")
    signing_key: SigningKey | None = found_by_ref(
        graph.SIGNING_KEY, "One signing key.", "A key id, or its first 8 or more hex digits."
    )
