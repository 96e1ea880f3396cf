"""Implementations, and the projects that they belong to."""

from collections.abc import Sequence
from typing import Any

import strawberry

from graph_api.policy.names import implementation_name
from graph_api.schema.connections import PAGE_ARGUMENTS, linked_back, page_at, window
from graph_api.schema.execution.context import Context
from graph_api.schema.execution.plan import Step, Values
from graph_api.schema.fields import batch, derived, from_manifest, from_spec, link, listing, stored
from graph_api.schema.loading import load
from graph_api.schema.scalars import JSON, Digest
from graph_api.schema.types import names
from graph_api.schema.types.artifacts import Artifact, artifact_field
from graph_api.schema.types.common import Manifested, Node
from graph_api.schema.types.operations import Operation
from graph_api.schema.types.retractions import Retractable
from graph_api.schema.types.run_lists import runs_of
from graph_api.store.model import graph
from graph_api.store.read.history import revisions_of
from graph_api.store.read.lists import PROJECTS_OF
from graph_api.store.read.shapes import Record


@strawberry.type(description="A library, vendor or person that publishes implementations.")
class Project(Node):
    slug: str = stored("slug", "Its short, stable name.")
    name: str = derived(
        lambda project: project["name"] or project["slug"],
        "Its display name; the slug while nothing else is known.",
        needs=["name", "slug"],
    )
    digest: Digest | None = stored("digest", "The digest of its manifest; null while it has none.")
    manifest: JSON | None = from_manifest(lambda manifest: manifest, "Its manifest; null while it has none.")
    repository: str | None = from_spec("repository", "Where its code is.")
    homepage: str | None = from_spec("homepage", "Its home page.")
    implementations: names.ImplementationConnection = linked_back(
        graph.IMPLEMENTATION_PROJECT, "What it has published."
    )
    runs: names.RunConnection = runs_of(graph.PROJECT, "The runs of its implementations.")


def _source_code(spec: dict[str, Any]) -> list[dict[str, Any]]:
    return [{"digest": spec["source"]["contentDigest"], "role": "source"}] if "source" in spec else []


async def _revisions(implementations: Sequence[Record], step: Step, context: Context) -> Values:
    shown, digests = window(context.arguments(step), "revision"), [each["digest"] for each in implementations]
    found = await revisions_of(context.view, digests, shown)
    nodes = await load(step, context, graph.IMPLEMENTATION, [key for page, _ in found.values() for key in page])
    return [
        page_at([nodes[key] for key in found[each][0]], found[each][1], shown, "revision", context) for each in digests
    ]


@strawberry.type(description="One revision of the code for an operation. A null field was not published.")
class Implementation(Retractable, Node, Manifested):
    name: str | None = from_manifest(
        implementation_name,
        "What it is called whatever its revision. With its project and operation, it names a kernel.",
    )
    project: Project | None = link(graph.IMPLEMENTATION_PROJECT, "Who published it. Of several `projects`, the first.")
    projects: list[Project] = listing(
        graph.PROJECT, lambda given: PROJECTS_OF, "Every project that its origins put it under, by slug.", length=2
    )
    operation: Operation | None = link(graph.IMPLEMENTATION_OPERATION, "What it says that it computes.")
    revision: str | None = stored("revision", "Its commit, or else its version.")
    license: str | None = stored("license", "Its licence as concluded, or else as declared.")
    repository: str | None = from_spec("projectRevision.repository", "Where its code is.")
    commit: str | None = from_spec("projectRevision.commit", "The commit in that repository.")
    language: str | None = from_spec("callable.language", "What it is written in.")
    path: str | None = from_spec("callable.path", "Its place in the repository.")
    symbol: str | None = from_spec("callable.symbol", "Its entry point.")
    interface: str | None = from_spec("callable.interface", "How it is called.")
    file_name: str | None = from_spec("source.fileName", "The name of its source file.")
    source_code: Artifact | None = artifact_field(_source_code, "Its source file.")
    architectures: list[str] | None = from_spec("support.hardwareArchitectures", "The GPU architectures it supports.")
    dtypes: list[str] | None = from_spec("support.dtypes", "The element types it supports.")
    runs: names.RunConnection = runs_of(graph.IMPLEMENTATION, "Its runs.")
    revisions: names.ImplementationConnection = batch(
        _revisions,
        "The same kernel's revisions, itself included, in the order in which they were first observed. Those without "
        "a run come last.",
        needs=["digest"],
        arguments=PAGE_ARGUMENTS,
        cost=50,
    )
