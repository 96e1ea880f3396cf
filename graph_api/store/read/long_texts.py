"""Keeps one read from bringing more text than an answer may hold.

A statement sends a text only if it is within its even share of the limit, and otherwise its length. So the total is
known before it is sent, and only a read with a long text in it takes a second round trip.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from graph_api.errors import AnswerTooLargeError

# The properties whose text can run to thousands of characters.
LONG_TEXTS = frozenset({"manifest", "restated", "claims", "text", "reason", "envelope", "url", "evidenceUrl"})
_UNPAGED_ITEMS = 500  # the most that a list without a limit of its own is taken to hold


def text_or_length(expression: str) -> str:
    return f"[whole IN [{expression}] | CASE WHEN size(whole) > request.longest THEN size(whole) ELSE whole END][0]"


def most_items(limit: int | None, parameters: Mapping[str, Any]) -> int:
    return limit if limit is not None else len(parameters.get("keys", ())) or _UNPAGED_ITEMS


def are_whole(texts: Iterable[str | int | None], most_bytes: int) -> bool:
    """Whether no text was held back. Raises if together they are too long."""
    total, whole = 0, True
    for text in filter(None, texts):
        if isinstance(text, int):
            total, whole = total + text, False
        else:
            total += len(text)
    if total > most_bytes:
        raise AnswerTooLargeError.of_bytes(most_bytes)
    return whole
