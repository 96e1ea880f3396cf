"""A stored count that stays right while a write overtakes its reader.

It is `[start, end, count, previous end, previous count]`, where the last write to change it took the log from size
`start` to size `end`.
"""

from collections.abc import Iterable, Sequence


def counted(stored: Sequence[int] | None, change: int, start: int, end: int) -> list[int]:
    previous_end, previous = stored[1:3] if stored else (0, 0)
    return [start, end, previous + change, previous_end, previous]


def total_before(stored_counts: Iterable[Sequence[int] | None], size: int) -> int | None:
    """Their sum in a log of `size` entries; None if one of them no longer tells."""
    total = 0
    for stored in stored_counts:
        if stored is None:
            return None
        start, end, count, previous_end, previous = stored
        if end <= size:
            total += count
        elif previous_end <= size <= start:
            total += previous
        else:
            return None
    return total
