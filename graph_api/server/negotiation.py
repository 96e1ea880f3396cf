"""What a request's headers say about formats. Clients repeat themselves, so each reading is cached."""

from functools import lru_cache

JSON = b"application/json; charset=utf-8"
GRAPHQL_RESPONSE = b"application/graphql-response+json; charset=utf-8"
EVENT_STREAM = b"text/event-stream; charset=utf-8"

_OFFERED = {
    b"application/graphql-response+json": GRAPHQL_RESPONSE,
    b"application/json": JSON,
    b"text/event-stream": EVENT_STREAM,
    b"application/*": JSON,
    b"*/*": JSON,
}


def _entries(header: bytes) -> dict[bytes, dict[bytes, bytes]]:
    entries = {}
    for entry in header.lower().split(b","):
        name, *parameters = entry.split(b";")
        pairs = (parameter.strip().partition(b"=") for parameter in parameters)
        entries[name.strip()] = {key: value.strip(b'"') for key, _, value in pairs}
    return entries


def _weights(header: bytes) -> dict[bytes, float]:
    return {name: _weight(parameters.get(b"q", b"1")) for name, parameters in _entries(header).items()}


def _weight(text: bytes) -> float:
    try:
        return float(text)
    except ValueError:
        return 0


@lru_cache(64)
def media_type_for(accept: bytes) -> bytes | None:
    weights = _weights(accept or b"*/*")
    best = max(_OFFERED, key=lambda name: weights.get(name, 0))
    return _OFFERED[best] if weights.get(best, 0) > 0 else None


@lru_cache(64)
def takes_gzip(accept_encoding: bytes) -> bool:
    weights = _weights(accept_encoding)
    return weights.get(b"gzip", weights.get(b"*", 0)) > 0


@lru_cache(64)
def is_json(content_type: bytes) -> bool:
    parameters = _entries(content_type).get(b"application/json")
    return parameters is not None and parameters.get(b"charset", b"utf-8") in (b"utf-8", b"utf8")
