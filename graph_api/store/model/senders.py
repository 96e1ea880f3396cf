"""What is left of a manifest's fact once it is known who sent it."""

from collections.abc import Collection
from dataclasses import replace

import orjson

from graph_api.policy.access import is_public_by_nature
from graph_api.policy.senders import KERNELINDEX, is_attributed
from graph_api.store.model import graph
from graph_api.store.model.projection import Properties, short_hash
from graph_api.store.model.records import ProjectedManifest


def as_sent(fact: ProjectedManifest, snapshot: Properties) -> ProjectedManifest:
    if fact.names_code and not is_public_by_nature(snapshot.get("importer", ""), None):
        # The code is read from an origin, and another file with the same manifest may be private or erased.
        fact = replace(fact, origin=fact.origin | {"fact": short_hash(fact.origin["fact"], snapshot["id"])})
    sender = snapshot.get("sender")
    if sender is None:
        return fact
    is_run = fact.projection.kind is graph.RUN
    origin = fact.origin | {"fact": short_hash(fact.origin["fact"], snapshot["id"] if is_run else sender)}
    projection = fact.projection._replace(properties=fact.projection.properties | {"sender": sender})
    fact = replace(fact, projection=projection, sender=sender, origin=origin)
    return _run_as_sent(fact, snapshot.get("sources") or ()) if is_run else fact


def _run_as_sent(fact: ProjectedManifest, granted: Collection[str]) -> ProjectedManifest:
    _, _, properties, edges = fact.projection
    claimed, origin = properties["source"], dict(fact.origin)
    native = orjson.loads(properties["manifest"])["spec"].get("sourceNative", {}).get("source")
    attributed = is_attributed(claimed, native, granted)
    if KERNELINDEX not in granted:
        origin.pop("indexId", None)
    if attributed and claimed in granted:
        properties = properties | {"granted": True}
    else:
        # Nothing is found by these, or anyone could make a real run's id or link lead to their own.
        origin.pop("urlKey", None)
        origin["ownId"] = origin.pop("externalId", None)
    if claimed and not attributed:
        origin |= dict.fromkeys(("source", "ownId", "url", "publishedAt"))
        properties = properties | {"source": None, "claimedSource": claimed}
        edges = [edge for edge in edges if edge.end is not graph.SOURCE]
    projection = fact.projection._replace(properties=properties, edges=edges)
    return replace(
        fact, projection=projection, origin={name: each for name, each in origin.items() if each is not None}
    )
