"""Applies reports and their resolutions."""

from graph_api.errors import ExpectedError
from graph_api.ledger.facts import ReportFact, ResolutionFact
from graph_api.manifests.canonical import digest_of_bytes
from graph_api.store.model import graph
from graph_api.store.model.moderation import project_report, project_resolution
from graph_api.store.write.change import Change, Entry, Written


async def apply_report(change: Change, entry: Entry[ReportFact]) -> Written:
    fact, nodes = entry.fact, change.nodes
    await nodes.required(graph.RUN, fact.run, "run")
    await nodes.required(graph.ACTOR, fact.author, "author")
    twin = await change.twin(graph.REPORT, entry)
    if twin and twin["resolvedAt"] is None:
        return Written(twin.key, False)
    await nodes.find(graph.REPORT, [digest := digest_of_bytes(entry.body)])
    if new := nodes.get(graph.REPORT, digest) is None:
        at = change.append(entry)
        nodes.set(nodes.place(project_report(fact, change.time), at), entry.private)
    return Written(digest, new)


async def apply_resolution(change: Change, entry: Entry[ResolutionFact]) -> Written:
    fact, nodes = entry.fact, change.nodes
    report = await nodes.required(graph.REPORT, fact.report, "report")
    await nodes.required(graph.ACTOR, fact.author, "author")
    if (report["outcome"], report["reason"]) == (fact.outcome, fact.reason):
        return Written(report.key, False)
    if report["resolvedAt"] is not None:
        raise ExpectedError("ALREADY_RESOLVED", f"This report was {report['outcome']} already.", ["report"])
    at = change.append(entry)
    nodes.place(project_resolution(fact, at), at)
    return Written(report.key, True)
