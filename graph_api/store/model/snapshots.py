"""Snapshots. The same bytes from two senders are two snapshots, each with its own name, readers and retractions."""

from graph_api.ledger.facts import SnapshotFact
from graph_api.policy.access import is_public_by_nature
from graph_api.store.model import graph
from graph_api.store.model.projection import Projection, edge
from graph_api.store.model.records import url_key


def is_public(fact: SnapshotFact) -> bool:
    return fact.public or fact.brought_by != fact.sender or is_public_by_nature(fact.importer, fact.publisher)


def project_snapshot(fact: SnapshotFact, key: str) -> Projection:
    sender = fact.brought_by
    publisher = fact.publisher if sender is None or fact.publisher in fact.sources else None
    properties = {
        "digest": fact.digest,
        "size": fact.size,
        "name": fact.name,
        "importer": fact.importer,
        "importerVersion": fact.importer_version,
        "compression": fact.compression,
        "url": fact.url,
        "urlKey": url_key(fact.url) if fact.url and (publisher or not sender) else None,
        "commit": fact.commit,
        "sender": sender,
        "sources": list(fact.sources) or None,
        "senderImplied": sender != fact.sender or None,  # so the leaves of its records name no sender either
    }
    edges = [edge(graph.SNAPSHOT_PUBLISHER, publisher)] if publisher else []
    if sender:
        edges.append(edge(graph.SNAPSHOT_SENDER, sender))
    return Projection(graph.SNAPSHOT, key, properties, edges)
