"""A manifest in its normal form, with its digest."""

from dataclasses import dataclass
from typing import Any

from graph_api.errors import ExpectedError
from graph_api.manifests.canonical import canonical, digest_of_bytes
lazy from graph_api.manifests.validation import validated

API_VERSION = "kernelindex.dev/v1alpha1"
MAX_MANIFEST_BYTES = 1_000_000


@dataclass(frozen=True, slots=True)
class Manifest:
    """`spec` and `metadata` are in wire form and may be shared: read them, never change them."""

    kind: str
    digest: str  # of apiVersion, kind and spec
    spec: dict[str, Any]
    metadata: dict[str, Any]
    text: str  # the canonical form of the whole manifest, metadata included


def parse_manifest(document: object) -> Manifest:
    """Validates and normalises a manifest of any kind. Raises `ExpectedError` with the path of the field at fault."""
    manifest = trusted_manifest(validated(document))
    size = len(manifest.text.encode())
    if size > MAX_MANIFEST_BYTES:
        raise ExpectedError(
            "MANIFEST_TOO_LARGE", f"Expected a manifest of at most {MAX_MANIFEST_BYTES:,} bytes, found {size:,}."
        )
    return manifest


def trusted_manifest(document: dict[str, Any]) -> Manifest:
    """For a document that is known to be valid and normalised, such as one from our own log."""
    kind, spec, metadata = document["kind"], document["spec"], document["metadata"]
    head = b'{"apiVersion":%b,"kind":%b,' % (canonical(document["apiVersion"]), canonical(kind))
    tail = b'"spec":%b}' % canonical(spec)
    text = b'%b"metadata":%b,%b' % (head, canonical(metadata), tail)
    return Manifest(kind, digest_of_bytes(head + tail), spec, metadata, text.decode())
