"""Reads an operation's parameters from a URL or a JSON body, and looks up persisted queries."""

from codecs import BOM_UTF8
from functools import lru_cache
from hashlib import sha256
from typing import Any
from urllib.parse import unquote_to_bytes

import orjson
from cachetools import LRUCache

from graph_api.errors import ExpectedError
from graph_api.schema.execution.documents import MOST_CHARACTERS

_PERSISTED_CHARACTERS = 4_000_000
_TYPES = (
    ("query", str, "a string"),
    ("operationName", str, "a string"),
    ("variables", dict, "an object"),
    ("extensions", dict, "an object"),
)


def json_object(text: bytes | str, place: str) -> dict[str, Any]:
    value = _json(text.removeprefix(BOM_UTF8) if isinstance(text, bytes) else text, place)
    if type(value) is not dict:
        raise ExpectedError("BAD_REQUEST", f"Expected {place} to be one JSON object.")
    return value


def _json(text: bytes | str, place: str) -> Any:
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError as error:
        raise ExpectedError("BAD_REQUEST", f"Expected {place} to be JSON in UTF-8: {error}.") from None


def url_parameters(query_string: bytes) -> dict[str, Any]:
    parameters: dict[str, Any] = {}
    for pair in query_string.split(b"&"):
        name, value = _decoded(pair)
        if name in ("variables", "extensions"):
            parameters[name] = _json(value, f"`{name}`") if value else None
        elif value or name == "asOf":
            parameters[name] = value
    return parameters


@lru_cache(256)  # an operation's text comes again and again, and unquoting it costs more than a cached answer
def _decoded(pair: bytes) -> tuple[str, str]:
    name, _, value = pair.replace(b"+", b" ").partition(b"=")
    try:
        return unquote_to_bytes(name).decode(), unquote_to_bytes(value).decode()
    except UnicodeDecodeError:
        raise ExpectedError("BAD_REQUEST", "Expected the URL's parameters to be percent-encoded UTF-8.") from None


class Queries:
    """Apollo's automatic persisted queries: a client sends a hash, and the text too if we do not know it."""

    def __init__(self) -> None:
        self._texts: LRUCache[str, str] = LRUCache(_PERSISTED_CHARACTERS, lambda text: len(text) + 300)

    def text_of(self, parameters: dict[str, Any]) -> str:
        """Also checks the type of every parameter."""
        for name, expected, described in _TYPES:
            value = parameters.get(name)
            if value is not None and type(value) is not expected:
                raise ExpectedError("BAD_REQUEST", f"Expected `{name}` to be {described}.", [name])
        text: str | None = parameters.get("query")
        extensions = parameters.get("extensions")
        if extensions and extensions.get("persistedQuery") is not None:
            return self._persisted(extensions["persistedQuery"], text)
        if text is None:
            message = "Expected `query`, the text of a GraphQL operation. The explorer at / has a console."
            raise ExpectedError("BAD_REQUEST", message, ["query"])
        return text

    def _persisted(self, persisted: Any, text: str | None) -> str:
        if type(persisted) is not dict or persisted.get("version") != 1 or type(persisted.get("sha256Hash")) is not str:
            raise ExpectedError("BAD_REQUEST", "Expected `persistedQuery` to hold `version: 1` and `sha256Hash`.")
        digest = persisted["sha256Hash"].lower()
        if text is None:
            if digest not in self._texts:
                raise ExpectedError("PERSISTED_QUERY_NOT_FOUND", "PersistedQueryNotFound")  # clients match these words
            return self._texts[digest]
        if sha256(text.encode()).hexdigest() != digest:
            raise ExpectedError("BAD_REQUEST", "`sha256Hash` is not the SHA-256 of `query`.")
        if len(text) <= MOST_CHARACTERS:
            self._texts[digest] = text
        return text
