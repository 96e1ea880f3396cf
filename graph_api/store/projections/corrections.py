"""Corrections."""

from graph_api.ledger.facts import CorrectionFact
from graph_api.manifests.canonical import digest_of
from graph_api.store import graph
from graph_api.store.projections.projection import Edge, Projection, short_hash
from graph_api.store.projections.records import origin_properties


def correction_identity(fact: CorrectionFact) -> str:
    """The same correction in a later export is the same fact, so its origin is left out."""
    return short_hash(fact.kind, fact.target_label, fact.target, fact.by, fact.reason, fact.author)


def project_correction(fact: CorrectionFact, at: int, time: str) -> Projection:
    identity = correction_identity(fact)
    properties = {
        "fact": identity,
        "kind": fact.kind,
        "reason": fact.reason,
        "targetLabel": fact.target_label,
        "target": fact.target,
        "by": fact.by,
        "author": fact.author,
        "createdAt": time,
    }
    edges = [Edge("CORRECTS", graph.CORRECTABLE[fact.target_label], fact.target)]
    if fact.origin:
        origin = origin_properties(fact.origin) | {"at": at, "fact": identity}
        edges.append(Edge("READ_FROM", graph.SNAPSHOT, fact.origin.snapshot, origin))
    return Projection(graph.CORRECTION, digest_of([identity, at]), properties, edges)
