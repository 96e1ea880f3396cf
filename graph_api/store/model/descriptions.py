"""What has been said of a source: a list of `POSITION BODY`, oldest first. For each field the first value stays."""

from collections.abc import Sequence
from typing import Any

import orjson


def described(descriptions: Sequence[str] | None, body: bytes, at: int) -> list[str] | None:
    """The list with one more description; None if it has that one already."""
    text = body.decode()
    if any(description.partition(" ")[2] == text for description in descriptions or ()):
        return None
    return [*(descriptions or ()), f"{at} {text}"]


def description_before(descriptions: Sequence[str] | None, size: int) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    for description in reversed(descriptions or ()):
        at, _, body = description.partition(" ")
        if int(at) < size:
            merged |= orjson.loads(body)
    return merged
