"""Titles that fit a manifest, and the metadata of the manifests that any source may share."""

from collections.abc import Mapping
from typing import Any

from graph_api.importers.native.conversions import short_digest, slug
from graph_api.manifests.manifest import API_VERSION, Manifest, trusted_manifest
from graph_api.policy.names import environment_title, protocol_title

MAX_TITLE_LENGTH = 200

_TITLES = {"ExecutionEnvironment": environment_title, "BenchmarkProtocol": protocol_title}


def shortened(text: str, length: int = MAX_TITLE_LENGTH) -> str:
    """Texts that differ only past the cut still differ."""
    return text if len(text) <= length else f"{text[: length - 8]}… {short_digest(text)[:6]}"


def shared_metadata(kind: str, spec: Mapping[str, Any]) -> dict[str, str]:
    """For an environment or a protocol. Other sources' runs point at it too, so it bears no source's name for it."""
    title = shortened(_TITLES[kind](spec))
    return {"name": slug(title), "title": title}


def retitled(manifest: Manifest) -> Manifest:
    """What a source calls its host or harness stays in its record, and is not shown on other sources' runs."""
    metadata = shared_metadata(manifest.kind, manifest.spec)
    return trusted_manifest(
        {"apiVersion": API_VERSION, "kind": manifest.kind, "metadata": metadata, "spec": manifest.spec}
    )
