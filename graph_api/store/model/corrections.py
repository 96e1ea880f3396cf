"""Corrections."""

from graph_api.ledger.facts import CorrectionFact
from graph_api.manifests.canonical import digest_of
from graph_api.store.model import graph
from graph_api.store.model.projection import Edge, Projection, edge, short_hash
from graph_api.store.model.records import origin_properties


def correction_identity(fact: CorrectionFact) -> str:
    """The same correction in a later export is the same fact, so its origin is left out."""
    return short_hash(fact.kind, fact.target_label, fact.target, fact.by, fact.reason, fact.author)


def project_stand_in(fact: CorrectionFact) -> Projection | None:
    """The actor for a correction that no person signed in to make. The first such correction places it."""
    if fact.author:
        return None
    if fact.origin is None:
        return Projection(graph.ACTOR, "operator", {"title": "The store's operator"}, [])
    digits = fact.origin.snapshot.removeprefix("sha256:")
    title = f"The publisher of file {digits[:12]}"
    return Projection(graph.ACTOR, f"file-{digits}", {"title": title}, [edge(graph.ACTOR_FILE, fact.origin.snapshot)])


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
    stand_in = project_stand_in(fact)
    edges.append(edge(graph.CORRECTION_AUTHOR, stand_in.key if stand_in else str(fact.author)))
    if fact.origin:
        origin = origin_properties(fact.origin) | {"at": at, "fact": identity}
        edges.append(Edge("READ_FROM", graph.SNAPSHOT, fact.origin.snapshot, origin))
    return Projection(graph.CORRECTION, digest_of([identity, at]), properties, edges)
