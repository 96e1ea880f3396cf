"""Turns columns into rows of dicts. Reads and the executor both work a column at a time."""

from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache
from typing import Any

Rows = Callable[[Sequence[Hashable], Sequence[Sequence[Any]]], list[dict[Any, Any]]]


@lru_cache(maxsize=256)
def dicts_of_width(width: int) -> Rows:
    """A function of `width` keys and as many columns.

    A dict display is three times as fast as `dict(zip(...))`, but its width must be in the source. Nothing else is.
    """
    keys, values = "".join(f"k{n}," for n in range(width)), "".join(f"v{n}," for n in range(width))
    pairs = ",".join(f"k{n}:v{n}" for n in range(width))
    namespace: dict[str, Rows] = {}
    exec(f"def rows(keys, columns):\n {keys} = keys\n return [{{{pairs}}} for {values} in zip(*columns)]", namespace)
    return namespace["rows"]
