"""Limits each token's writes, over all workers."""

import time
from math import ceil

from graph_api.errors import ExpectedError
from graph_api.server.metrics import shared_numbers

_SLOTS = 2**18  # forked workers hash alike; two tokens that fall in one slot share an allowance


class WriteLimit:
    """A slot holds the time at which its token has paid off its writes. It may run up to a minute ahead."""

    def __init__(self, per_minute: int) -> None:
        self._per_minute = per_minute
        self._paid_at = shared_numbers(_SLOTS)

    def admit(self, token: str, writes: int) -> None:
        if not self._per_minute:
            return
        if writes > self._per_minute:
            message = f"Expected at most {self._per_minute:,} mutations in one operation, found {writes:,}."
            raise ExpectedError("LIMIT_EXCEEDED", message)
        slot, now = hash(token) % _SLOTS, time.monotonic()
        debt = max(self._paid_at[slot] - now, 0) + writes * 60 / self._per_minute
        if debt > 60:
            message = f"This token may write {self._per_minute:,} times a minute. Try again in {ceil(debt - 60)} s."
            raise ExpectedError("RATE_LIMITED", message)
        self._paid_at[slot] = now + debt

    @property
    def seconds_per_write(self) -> int:
        return ceil(60 / self._per_minute)
