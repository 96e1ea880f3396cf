"""Interfaces, and small types that several subjects share."""

from collections.abc import Mapping, Sequence
from typing import Any

import strawberry

from graph_api.schema.execution.context import Context
from graph_api.schema.execution.plan import Step, Values
from graph_api.schema.fields import MANIFEST_COST, batch, from_manifest, part, stored, stored_json
from graph_api.schema.scalars import JSON, Digest, Long
from graph_api.store.model.graph import KINDS
from graph_api.store.read.lineage import NodeRef
from graph_api.store.read.shapes import Record, Shape


def node_id(ref: NodeRef) -> str:
    return ":".join(ref)


def node_ref(global_id: str) -> NodeRef:
    label, _, key = global_id.partition(":")
    return label, key


def _ids(records: Sequence[Record], step: Step, context: Context) -> Values:
    label, key = step.parent_type, KINDS[step.parent_type].key
    return [node_id((label, record[key])) for record in records]


def _want_key(shape: Shape, step: Step) -> None:
    shape.properties.add(KINDS[step.parent_type].key)


def entries(mapping: Mapping[str, Any]) -> list[dict[str, Any]]:
    return [{"name": name, "value": value} for name, value in mapping.items()]


def named(mapping: Mapping[str, Mapping[str, Any]]) -> list[dict[str, Any]]:
    return [{"name": name, **value} for name, value in mapping.items()]


@strawberry.interface(description="Anything that `Query.node` can fetch again.")
class Node:
    id: strawberry.ID = batch(_ids, "Unique among all nodes, and the same in every store.", want=_want_key)


@strawberry.type(description="A named text.")
class Label:
    name: str = part("Its name.")
    value: str = part("Its text.")


@strawberry.type(description="Someone whom a manifest's metadata credits.")
class Author:
    name: str | None = part("Their name, if it is given.")
    github: str | None = part("Their GitHub account, if it is given.")


@strawberry.type(description="What a manifest says outside its digest. Where origins differ, the operator's counts.")
class Metadata:
    name: str = part("A short name.")
    description: str | None = part("Free text.")
    labels: list[Label] = part("Named texts.")
    authors: list[Author] = part("Who made it.")
    source_urls: list[str] = part("Upstream links.")


def _metadata(manifest: dict[str, Any]) -> dict[str, Any]:
    metadata: dict[str, Any] = manifest["metadata"]
    return metadata | {
        "labels": entries(metadata.get("labels", {})),
        "authors": metadata.get("authors", []),
        "sourceUrls": [source["url"] for source in metadata.get("sourceRefs", [])],
    }


@strawberry.interface(description="Content-addressed. All but the digest is null while only the digest is known.")
class Manifested:
    digest: Digest = stored("digest", "The SHA-256 of the manifest without its metadata, as KernelIndex computes it.")
    title: str | None = stored("title", "The title in the manifest's metadata.")
    manifest: JSON | None = stored_json("manifest", "The whole manifest.", MANIFEST_COST)
    metadata: Metadata | None = from_manifest(_metadata, "Names, authors and links.")


@strawberry.type(description="A named dimension and its size.")
class Axis:
    name: str = part("Its name.")
    value: Long = part("Its size.")
