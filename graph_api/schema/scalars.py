"""The custom scalars."""

import re
from math import isfinite
from typing import Any, NewType

import strawberry

from graph_api.times import micros_of

Digest = NewType("Digest", str)
DateTime = NewType("DateTime", str)
Long = NewType("Long", int)
JSON = NewType("JSON", object)

_SAFE = 2**53 - 1


def finite(number: float | None) -> float | None:
    """For a derived number: finite inputs can give one that no float holds."""
    return number if number is not None and isfinite(number) else None


def _digest(value: Any) -> str:
    if not isinstance(value, str) or not re.fullmatch(r"sha256:[0-9a-f]{64}", value):
        raise ValueError("Expected 'sha256:' and 64 lower-case hex digits.")
    return value


def _instant(value: Any) -> int:
    try:
        return micros_of(value)
    except ValueError, AttributeError:
        raise ValueError("Expected an RFC 3339 time with an offset, such as 2026-08-16T00:00:00Z.") from None


def _long(value: Any) -> int:
    if type(value) is not int or abs(value) > _SAFE:
        raise ValueError(f"Expected a whole number of at most {_SAFE} either way.")
    return value


SCALARS: dict[object, Any] = {
    Digest: strawberry.scalar(name="Digest", description="`sha256:` and 64 hex digits.", parse_value=_digest),
    # Resolvers get microseconds since 1970, and give text.
    DateTime: strawberry.scalar(
        name="DateTime",
        description="An RFC 3339 time. Answers are in UTC; an input may have any offset, but must have one.",
        specified_by_url="https://www.rfc-editor.org/rfc/rfc3339",
        parse_value=_instant,
    ),
    Long: strawberry.scalar(
        name="Long",
        description="An integer past 32 bits, sent as a JSON number. It stays below 2^53, which JavaScript holds.",
        parse_value=_long,
    ),
    JSON: strawberry.scalar(name="JSON", description="Any JSON value."),
}
