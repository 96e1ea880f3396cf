"""Reports and redactions. A fact about a node that exists projects to the properties that it changes."""

from collections.abc import Sequence

from graph_api.ledger.facts import RedactionFact, ReportFact, ResolutionFact
from graph_api.ledger.leaves import body_of
from graph_api.manifests.canonical import digest_of_bytes
from graph_api.store.model import graph
from graph_api.store.model.projection import Projection, Properties, edge


def report_digest(fact: ReportFact) -> str:
    return digest_of_bytes(body_of(fact))


def project_report(fact: ReportFact, time: str) -> Projection:
    properties = {
        "author": fact.author,
        "textHash": fact.text_hash,
        "contactHash": fact.contact_hash,
        "createdAt": time,
    }
    edges = [edge(graph.REPORT_RUN, fact.run), edge(graph.REPORT_AUTHOR, fact.author)]
    return Projection(graph.REPORT, report_digest(fact), properties, edges)


def project_resolution(fact: ResolutionFact, at: int) -> Projection:
    properties = {"resolvedAt": at, "outcome": fact.outcome, "reason": fact.reason}
    return Projection(graph.REPORT, fact.report, properties, [edge(graph.REPORT_RESOLVER, fact.author)])


def project_redaction(fact: RedactionFact, at: int, hidings: Sequence[int]) -> Projection:
    kind = graph.REDACTABLE[fact.target_label]
    erased = {"erasedAt": at, **dict.fromkeys(kind.private)}
    properties = erased if fact.action == "erase" else {"hidings": [*hidings, at]}
    return Projection(kind, fact.target, dict(properties), [])


def is_shown(node: Properties) -> bool:
    """Neither hidden nor erased."""
    return len(node.get("hidings") or ()) % 2 == 0 and node.get("erasedAt") is None
