"""A tally's runs by when they were observed, so that a count between two times reads only the runs near those times.

Packed, it is the position that last changed it, the periods that have runs in order, and then their counts.
"""

import struct
from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping

from graph_api.store.summary import STAMP, stamp_of

PERIOD_MICROS = 2**37  # about 38 hours


def period_of(micros: int) -> int:
    return micros // PERIOD_MICROS


def pack_periods(changed_at: int, counts: Mapping[int, int]) -> bytes:
    periods = sorted(period for period, count in counts.items() if count)
    return STAMP.pack(changed_at) + struct.pack(f"<{2 * len(periods)}i", *periods, *map(counts.__getitem__, periods))


def unpack_periods(data: bytes | None) -> Counter[int]:
    return Counter(dict(zip(*_columns(data), strict=True)) if data else {})


def runs_within(periods: range, size: int, data: bytes | None) -> int | None:
    """In a log of `size` entries; None if a later write has replaced the counts."""
    if data is None or stamp_of(data) >= size:
        return None
    held, counts = _columns(data)
    return sum(counts[bisect_left(held, periods.start) : bisect_left(held, periods.stop)])


def _columns(data: bytes) -> tuple[tuple[int, ...], tuple[int, ...]]:
    length = (len(data) - STAMP.size) // 8
    numbers = struct.unpack_from(f"<{2 * length}i", data, STAMP.size)
    return numbers[:length], numbers[length:]
