"""What is outside a digest belongs to an origin. These rules make one wording of all that origins say of a record.

The operator outranks a sender. Among senders the first to come keeps the record, and others add only aliases and tags.
What one party says is combined so that its order does not matter.
"""

from collections.abc import Mapping
from typing import Any

import orjson

from graph_api.importers.titles import retitled
from graph_api.ledger.facts import ManifestFact, Origin
from graph_api.manifests.manifest import trusted_manifest
from graph_api.store.model import graph
from graph_api.store.model.graph import Kind
from graph_api.store.model.projection import Properties, short_hash
from graph_api.store.model.records import project_manifest

MOST_SENT = 100  # projects, aliases or tags that senders can gather on one record

_SENDER, _GRANTED, _OPERATOR = range(3)
_TITLED_BY_CONTENT = (graph.ENVIRONMENT, graph.PROTOCOL)


def wording_key(kind: Kind, key: str, since: int) -> str:
    return f"{short_hash(kind.label, key)}{since:08x}"


def words_in(kind: Kind, properties: Mapping[str, Any]) -> Properties:
    """Of a projection, a node or a `Wording`."""
    words = {name: properties.get(name) for name in (*kind.worded, "sender")}
    standing = _OPERATOR if words["sender"] is None else _GRANTED if properties.get("granted") else _SENDER
    words["standing"] = properties.get("standing", standing)
    if words.get("source"):
        words["sourceStanding"] = properties.get("sourceStanding", standing)
    return words


def combined(kind: Kind, held: Properties, said: Properties) -> Properties:
    """The wording once `said` is heard too. It equals `held` if nothing changes."""
    if said | {"saidAt": held["saidAt"]} == held:
        return held
    if said["standing"] != held["standing"]:
        words = max(held, said, key=lambda each: each["standing"])
    else:
        words = _of_equals(kind, held, said)
    if sourced := [each for each in (held, said) if each.get("source")]:
        words = words | _source(sourced)
    return words


def _of_equals(kind: Kind, held: Properties, said: Properties) -> Properties:
    one_party = said["sender"] == held["sender"]
    words = min(held, said, key=_preference) if one_party else held
    if kind in _TITLED_BY_CONTENT and said["manifest"] != held["manifest"]:
        manifest = retitled(trusted_manifest(orjson.loads(held["manifest"])))
        return held | {"manifest": manifest.text, "title": manifest.metadata["title"]}
    if kind is graph.IMPLEMENTATION and one_party:
        projects = sorted({*projects_in(held), *projects_in(said)})
        return held if _too_many(said, projects) else words | {"project": " ".join(projects) or None}
    if kind is graph.OPERATION:
        return _operation(words, held, said)
    return words


def projects_in(words: Mapping[str, Any]) -> list[str]:
    return str(words.get("project") or "").split()


def _preference(words: Properties) -> tuple[Any, ...]:
    """The first project by slug, so that title and project go together; then the fullest."""
    texts = [words.get(name) or "" for name in ("manifest", "name", "architecture", "vendor")]
    lacking = sum(words.get(name) in (None, "unknown") for name in ("title", "architecture", "vendor"))
    return projects_in(words)[:1] or ["~"], lacking, -len(texts[0]), texts


def _operation(chosen: Properties, held: Properties, said: Properties) -> Properties:
    manifest = trusted_manifest(orjson.loads(chosen["manifest"]))
    names = {orjson.loads(each["manifest"])["metadata"]["name"] for each in (held, said)}
    aliases = sorted({*held["aliases"], *said["aliases"], *names} - {manifest.metadata["name"]})
    tags = sorted({*held["tags"], *said["tags"]})
    if _too_many(said, aliases) or _too_many(said, tags):
        return held
    projected = project_manifest(ManifestFact(manifest, Origin("", ""), aliases=tuple(aliases), tags=tuple(tags)))
    return chosen | {name: value for name, value in projected.properties.items() if name in chosen}


def _too_many(said: Properties, gathered: list[str]) -> bool:
    return said["sender"] is not None and len(gathered) > MOST_SENT


def _source(sourced: list[Properties]) -> Properties:
    """A run keeps its source where a better origin names none. Between senders, the earlier one's stays."""

    def preference(words: Properties) -> tuple[int, str]:
        return -words["sourceStanding"], words["source"] if words["sourceStanding"] == _OPERATOR else ""

    best = min(sourced, key=preference)
    return {"source": best["source"], "sourceStanding": best["sourceStanding"]}
