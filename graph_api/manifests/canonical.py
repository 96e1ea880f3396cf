"""The RFC 8785 form of a JSON value, and SHA-256 digests.

orjson with sorted keys writes RFC 8785 except for floats and for the order of keys outside the Basic Multilingual
Plane. So floats are formatted beforehand, and an object with a key that is not ASCII is left to `rfc8785`.
"""

from hashlib import sha256
from typing import Any

import orjson
import rfc8785

from graph_api.errors import ExpectedError

MAX_SAFE_INTEGER = 2**53 - 1


def canonical(value: object) -> bytes:
    """Raises `ExpectedError` for what RFC 8785 cannot hold."""
    try:
        return orjson.dumps(_prepared(value), option=orjson.OPT_SORT_KEYS)
    except (rfc8785.CanonicalizationError, orjson.JSONEncodeError, UnicodeError, RecursionError) as error:
        raise ExpectedError("VALUE_NOT_JSON", f"Expected a value that canonical JSON can hold: {error}.") from None


def digest_of(value: object) -> str:
    return digest_of_bytes(canonical(value))


def digest_of_bytes(data: bytes) -> str:
    return "sha256:" + sha256(data).hexdigest()


def spells_a_double(integer: int) -> bool:
    """RFC 8785 writes doubles below 1e21 without an exponent, so reading it back can give integers past 2^53."""
    return abs(integer) < 10**21 and rfc8785.dumps(float(integer)) == b"%d" % integer


def _prepared(value: Any) -> Any:
    kind = type(value)
    if kind is dict:
        try:
            if "".join(value).isascii():
                return {key: item if type(item) is str else _prepared(item) for key, item in value.items()}
        except TypeError:
            pass  # a key is not text, which rfc8785 reports
    elif kind is int:
        if -MAX_SAFE_INTEGER <= value <= MAX_SAFE_INTEGER:
            return value
        if spells_a_double(value):
            return orjson.Fragment(b"%d" % value)
    elif kind is float:
        if 1e-4 <= abs(value) <= MAX_SAFE_INTEGER:  # here Python, like ECMAScript, writes no exponent
            return int(value) if value.is_integer() else orjson.Fragment(repr(value))
    elif kind is list or kind is tuple:
        return [item if type(item) is str else _prepared(item) for item in value]
    elif kind is str or kind is bool or value is None:
        return value
    return orjson.Fragment(rfc8785.dumps(value))
