"""Times as programs and spreadsheets write them. One that reads two ways is refused."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache

from dateutil import parser

from graph_api.errors import ExpectedError
from graph_api.importers.options import instant_of
from graph_api.manifests.validation import shown

_UNIX = re.compile(r"(1\d{9})(?:\.(\d+)|(\d{3}))?", re.ASCII)
_YEAR_FIRST = re.compile(r"\d{4}(?:[-/.]\d\d[-/.]\d\d|\d{4})(?!\d)", re.ASCII)
_YEAR = re.compile(r"(?<![\d:+])(?<!:\d\d[.-])(?:19|20)\d\d(?![\d:])", re.ASCII)
_DAY_FIRST = re.compile(r"(?<![\d.])\d\d?\. ?\d\d?\. ?\d{4}", re.ASCII)  # nobody puts the month first with dots
_MAX_LENGTH = 100


def instant(text: str, field: str) -> str:
    """A time with no zone is taken for UTC."""
    readings = _readings(text.strip()) if len(text) <= _MAX_LENGTH else set()
    if len(readings) == 1:
        return min(readings)
    if readings:
        days = " or ".join(sorted(reading[:10] for reading in readings))
        message = f"Expected a date that reads one way only, found {shown(text)}: {days}. Put the year first."
    else:
        message = f"Expected a whole date, in UTC or with an offset, such as 2026-08-01 12:00, found {shown(text)}."
    raise ExpectedError("TIME_INVALID", message, [field])


def is_date(text: str) -> bool:
    return len(text) <= _MAX_LENGTH and bool(_readings(text))


@lru_cache(maxsize=1024)
def _readings(text: str) -> set[str]:
    if unix := _UNIX.fullmatch(text):
        milliseconds = int((unix[2] or unix[3] or "").ljust(3, "0")[:3])
        return {instant_of(datetime.fromtimestamp(int(unix[1]), UTC).replace(microsecond=milliseconds * 1000))}
    if _YEAR_FIRST.match(text):
        with suppress(ValueError, OverflowError):
            return {instant_of(datetime.fromisoformat(re.sub("[/.]", "-", text[:10]) + text[10:].upper()))}
    if not (year := _YEAR.search(text)):
        return set()
    orders = [False] if year.start() == 0 else [True] if _DAY_FIRST.search(text) else [False, True]
    try:
        return {_parsed(text, day_first) for day_first in orders}
    except ValueError, ArithmeticError:
        return set()


def _parsed(text: str, day_first: bool) -> str:
    text = re.sub(r"(?:UTC|GMT)(?=[+-]\d)", "", text)  # dateutil reads "GMT+2" as POSIX does, with the other sign
    one, other = (
        parser.parse(text, default=default, dayfirst=day_first, tzinfos=_offset)
        for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
    )
    if one != other:
        raise ValueError("a part of the date is missing")
    return instant_of(one)


def _offset(name: str | None, seconds: int | None) -> int | None:
    """Left alone, dateutil would take a zone's name for this machine's zone, or drop it."""
    if name and seconds is None:
        raise ValueError("names such as CST stand for several zones")
    return seconds
