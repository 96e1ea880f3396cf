"""A stored count that stays right while a write overtakes its reader.

It is `[start, end, count, previous end, previous count]`, where the last write to change it took the log from size
`start` to size `end`.
"""

from collections.abc import Sequence


def counted(stored: Sequence[int] | None, change: int, start: int, end: int) -> list[int]:
    previous_end, previous = stored[1:3] if stored else (0, 0)
    return [start, end, previous + change, previous_end, previous]


def count_before(size: int, stored: Sequence[int] | None) -> int | None:
    """In a log of `size` entries; None if it no longer tells."""
    if stored is None:
        return None
    start, end, count, previous_end, previous = stored
    if end <= size:
        return count
    return previous if previous_end <= size <= start else None
