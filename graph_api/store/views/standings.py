"""An attestation's `standings` and a run's `runners`: timelines, so one stored value answers for every position."""

from collections import defaultdict
from collections.abc import Collection

from graph_api.policy.evidence import rerun_disagrees
from graph_api.policy.standing import independent, people_timeline, standing_timeline
from graph_api.store.model import graph
from graph_api.store.model.attestations import claim_of
from graph_api.store.views.view import DerivedView
from graph_api.store.write.change import Change
from graph_api.store.write.nodes import Node, Nodes
from graph_api.store.write.runs import linked


async def _update(change: Change) -> None:
    nodes = change.nodes
    changed = nodes.changed(graph.ATTESTATION)
    compromised = [key.key for key in nodes.changed(graph.SIGNING_KEY) if key["compromises"]]
    signed = await nodes.where(graph.ATTESTATION, "key", compromised)
    rerun = {node["run"] for node in changed + signed if node["kind"] == "CONTROLLED_RERUN"}
    await _update_runners(nodes, rerun.union([run.key for run in nodes.changed(graph.RUN) if run["runners"]]))
    affected = {node.key for node in changed if node["withdrawnAt"] is not None or node["hidings"]}
    await _update_standings(nodes, affected.union(node["subject"] for node in changed if node["kind"] == "DISPUTE"))


async def _update_runners(nodes: Nodes, digests: Collection[str]) -> None:
    reruns = await _about(nodes, digests, "CONTROLLED_RERUN")
    await nodes.find(graph.RUN, digests)
    await nodes.find(graph.SIGNING_KEY, [rerun["key"] for alike in reruns.values() for rerun in alike])
    for run in await linked(nodes, [nodes.held(graph.RUN, digest) for digest in digests]):
        claims = [
            claim_of(each.properties, nodes.held(graph.SIGNING_KEY, each["key"]).properties)
            for each in reruns[run.node.key]
            if each["outcome"] == "PASSED"
            and not rerun_disagrees(each["observedNs"], run.node["value"], run.node["unit"])
        ]
        sendings = [(at, snapshot["sender"]) for at, snapshot in run.origins]
        if (runners := people_timeline(independent(claims, sendings)) or None) != run.node["runners"]:
            nodes.set(run.node, {"runners": runners})


async def _update_standings(nodes: Nodes, digests: Collection[str]) -> None:
    disputes = await _about(nodes, digests, "DISPUTE")
    await nodes.find(graph.ATTESTATION, digests)
    for digest in digests:
        node, against = nodes.held(graph.ATTESTATION, digest), [claim_of(each.properties) for each in disputes[digest]]
        nodes.set(node, {"standings": standing_timeline(claim_of(node.properties), against)})


async def _about(nodes: Nodes, subjects: Collection[str], kind: str) -> dict[str, list[Node]]:
    found = defaultdict(list)
    for node in await nodes.where(graph.ATTESTATION, "subject", subjects, kind=kind):
        found[node["subject"]].append(node)
    return found


VIEW = DerivedView(_update)
