"""What a projection is made of."""

from hashlib import sha256
from typing import Any, NamedTuple

import orjson

from graph_api.store.model.graph import Kind, Link

Properties = dict[str, Any]


class Edge(NamedTuple):
    type: str
    end: Kind
    key: str
    properties: Properties | None = None


class Projection(NamedTuple):
    kind: Kind
    key: str
    properties: Properties  # a null value stands for an absent property
    edges: list[Edge]


def short_hash(*parts: object) -> str:
    return sha256(orjson.dumps(parts)).hexdigest()[:32]


def edge(link: Link, key: str) -> Edge:
    return Edge(link.type, link.end, key)
