"""What has been said of a source: a list of `POSITION BODY`, oldest first."""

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
    """Each field from the operator if possible, and then from the fullest description, in whatever order they came."""
    texts = sorted(body for at, _, body in (each.partition(" ") for each in descriptions or ()) if int(at) < size)
    merged: dict[str, Any] = {}
    for said in sorted(map(orjson.loads, texts), key=lambda said: ("sender" not in said, len(said))):
        merged |= said
    return merged
