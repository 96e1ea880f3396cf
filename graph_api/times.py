"""Instants as whole microseconds since 1970, and as RFC 3339 text in UTC."""

from datetime import UTC, datetime, timedelta

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)


def micros_of(text: str) -> int:
    """Raises ValueError unless `text` is a time with an offset."""
    moment = datetime.fromisoformat(text.upper())
    if moment.tzinfo is None:
        raise ValueError("the time has no offset")
    return (moment - _EPOCH) // _MICROSECOND


def time_of(micros: int) -> str:
    return (_EPOCH + micros * _MICROSECOND).isoformat(timespec="microseconds").replace("+00:00", "Z")
