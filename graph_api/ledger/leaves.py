"""A fact as a leaf of the log, `{"fact": {...}, "kind": ..., "time": ...}` in RFC 8785 form, and back.

Fields are named in camel case. One that is null, false or an empty list is left out.
"""

from collections.abc import AsyncIterator, Mapping
from dataclasses import fields
from functools import cache
from typing import Any, NamedTuple

import orjson
from pydantic.alias_generators import to_camel

from graph_api.ledger import facts
from graph_api.ledger.facts import Fact, ManifestFact, Origin
from graph_api.manifests.canonical import canonical
from graph_api.manifests.manifest import trusted_manifest

FACT_TYPES: dict[str, type[Any]] = {kind.KIND: kind for kind in vars(facts).values() if hasattr(kind, "KIND")}

_LEAVES_AT_ONCE = 2048
_BYTES_AT_ONCE = 16 * 2**20


class Leaf(NamedTuple):
    fact: Fact
    time: str


def body_of(fact: Fact) -> bytes:
    """The part of a leaf that is known before it gets its place in the log."""
    body = _json(fact)
    if not isinstance(fact, ManifestFact):
        return canonical(body)
    # The manifest is canonical already. Only `aliases` sorts before it, and a string cannot hold bare quotes.
    body["manifest"] = 0
    return canonical(body).replace(b'"manifest":0', b'"manifest":' + fact.manifest.text.encode(), 1)


def leaf_of(kind: str, body: bytes, time: str) -> bytes:
    return b'{"fact":%b,"kind":"%b","time":"%b"}' % (body, kind.encode(), time.encode())


def read_leaf(leaf: bytes) -> Leaf:
    entry = orjson.loads(leaf)
    return Leaf(_instance(FACT_TYPES[entry["kind"]], entry["fact"]), entry["time"])


def kind_of(leaf: bytes) -> str:
    """Without reading the fact."""
    return leaf[leaf.rfind(b',"kind":"') + 9 :].partition(b'"')[0].decode(errors="replace")


async def in_batches(tiles: AsyncIterator[list[bytes]]) -> AsyncIterator[list[bytes]]:
    """The same leaves, in lists that each suit one write."""
    leaves: list[bytes] = []
    async for tile in tiles:
        leaves += tile
        if len(leaves) >= _LEAVES_AT_ONCE or sum(map(len, leaves)) >= _BYTES_AT_ONCE:
            yield leaves
            leaves = []
    if leaves:
        yield leaves


@cache
def _names(kind: Any) -> dict[str, str]:
    return {to_camel(field.name): field.name for field in fields(kind)}


def _json(instance: object) -> dict[str, Any]:
    kind: Any = type(instance)
    body = {}
    for key, name in _names(kind).items():
        value = getattr(instance, name)
        if value is not None and value is not False and value != ():
            body[key] = _json(value) if type(value) is Origin else list(value) if type(value) is tuple else value
    return body


def _instance(kind: Any, body: Mapping[str, Any]) -> Any:
    names = _names(kind)
    values: dict[str, Any] = {names[key]: tuple(value) if type(value) is list else value for key, value in body.items()}
    if isinstance(values.get("origin"), dict):
        values["origin"] = _instance(Origin, values["origin"])
    if kind is ManifestFact:
        values["manifest"] = trusted_manifest(values["manifest"])
    return kind(**values)
