"""Weighs an answer while it is put together, so that one that is too large is refused before it is built."""

from collections.abc import Iterable, Sequence
from typing import Any

import orjson

from graph_api.errors import AnswerTooLargeError

_SHORT_COLUMN = 8192  # characters, whose escapes are too few to count


class Budget:
    """What is spent is never more than the answer's JSON takes. Values count too: each costs Python far more."""

    def __init__(self, most_bytes: int, most_values: int) -> None:
        self.most_bytes = self._bytes = most_bytes
        self._most_values = self._values = most_values

    def spend(self, size: int, values: int = 0) -> None:
        self._bytes -= size
        self._values -= values
        if self._bytes < 0:
            raise AnswerTooLargeError.of_bytes(self.most_bytes)
        if self._values < 0:
            raise AnswerTooLargeError(f"{self._most_values:,} values")

    def spend_texts(self, texts: Sequence[str | None]) -> None:
        characters = sum(map(len, filter(None, texts)))
        if characters <= _SHORT_COLUMN:
            self.spend(characters)
        else:
            self.spend_json(texts)

    def spend_json(self, values: Iterable[Any]) -> None:
        """One at a time, since a level can hold one large value many times over."""
        for value in values:
            self.spend(len(orjson.dumps(value)))

    def expect(self, size: int) -> None:
        """For a resolver that knows what it would fetch."""
        if size > self._bytes:
            raise AnswerTooLargeError.of_bytes(self.most_bytes)
