"""What is left of a manifest's fact once it is known who sent it."""

from dataclasses import replace

from graph_api.store.model import graph
from graph_api.store.model.projection import Properties, short_hash
from graph_api.store.model.records import ProjectedManifest


def as_sent(fact: ProjectedManifest, snapshot: Properties) -> ProjectedManifest:
    sender = snapshot.get("sender")
    if sender is None:
        return fact
    identity = short_hash(fact.origin["fact"], snapshot["id"] if fact.projection.kind is graph.RUN else sender)
    return replace(fact, sender=sender, origin=fact.origin | {"fact": identity})
