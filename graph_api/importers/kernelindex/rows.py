"""The columns of a catalogue export that are read. The others repeat what the manifests say."""

from typing import Annotated, Any, NotRequired, TypedDict

from pydantic import AfterValidator

from graph_api.manifests.fields import Digest, Name, Slug, Text100, Text200, Text2000
from graph_api.times import micros_of, time_of


def _in_utc(text: str) -> str:
    try:
        return time_of(micros_of(text))
    except ValueError, OverflowError:
        raise ValueError("a time with its zone, such as '2026-08-01T12:00:00Z'") from None


Time = Annotated[Text100, AfterValidator(_in_utc)]  # outside every digest, so any zone will do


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
    name: NotRequired[Text200 | None]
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
    tags: NotRequired[list[Text200] | None]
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
    publishedAt: NotRequired[Time | None]
    supersedesId: NotRequired[Text100 | None]
    retractedAt: NotRequired[Time | None]
    retractionReason: NotRequired[Any]
