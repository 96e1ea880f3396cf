"""The columns of a catalogue export that are read. The others repeat what the manifests say."""

from typing import Any, NotRequired

from typing_extensions import TypedDict

from graph_api.manifests.fields import Digest, Instant, Name, Slug, Text100, Text200, Text2000


class Line(TypedDict):
    table: Text100
    row: Any


class SourcePolicy(TypedDict, total=False):
    url: Text2000 | None
    license: Text2000 | None
    attribution: Text2000 | None
    terms: Text2000 | None


class SourceRow(TypedDict):
    id: Text100
    slug: Slug
    name: Text200
    policy: NotRequired[SourcePolicy | None]


class ProjectRow(TypedDict):
    id: Text100
    slug: Name
    name: Text200
    manifest: Any


class OperationRow(TypedDict):
    id: Text100
    slug: Name
    semanticDigest: Digest
    manifest: Any


class AliasRow(TypedDict):
    operationId: Text100
    alias: Text200


class WorkloadRow(TypedDict):
    workloadDigest: Digest
    manifest: Any


class ImplementationRow(TypedDict):
    projectId: Text100
    implementationDigest: Digest
    manifest: Any


class RunRow(TypedDict):
    id: Text100
    sourceId: Text100 | None
    runDigest: Digest
    protocolKey: Digest
    environmentKey: Digest
    correctnessKey: Digest
    comparisonKey: Digest
    manifest: Any
    publishedAt: NotRequired[Instant | None]
    supersedesId: NotRequired[Text100 | None]
    retractedAt: NotRequired[Instant | None]
    retractionReason: NotRequired[Any]
