"""The scalar types of manifests. Validating one also gives its normal form."""

import math
import re
from datetime import datetime
from fractions import Fraction
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator

from graph_api.manifests.canonical import MAX_SAFE_INTEGER, spells_a_double

MAX_KEY_BYTES = 1000  # of text that the database indexes

DIGEST_PATTERN = r"^sha256:[0-9a-f]{64}$"
COMMIT_PATTERN = r"^[0-9a-f]{40}$"
TOKEN_PATTERN = r"^[a-z][a-z0-9_]*$"
NAME_PATTERN = r"^[a-z0-9][a-z0-9._-]*$"
SLUG_PATTERN = r"^[a-z0-9][a-z0-9-]*$"
EXPRESSION_PATTERN = r"^[a-z0-9_+\-*%/() ]+$"
PATTERN_MEANINGS = {
    DIGEST_PATTERN: "a digest: 'sha256:' and 64 lower-case hex digits",
    COMMIT_PATTERN: "a full commit id of 40 lower-case hex digits",
    TOKEN_PATTERN: "lower-case letters, digits and '_', starting with a letter",
    NAME_PATTERN: "lower-case letters, digits, '.', '_' and '-', starting with a letter or digit",
    SLUG_PATTERN: "lower-case letters, digits and '-', starting with a letter or digit",
    EXPRESSION_PATTERN: "arithmetic over axis names",
}

_NANOSECONDS = {"ns": 1, "us": 10**3, "µs": 10**3, "ms": 10**6, "s": 10**9}
_DURATION = re.compile(r"([0-9]{1,100}(?:\.[0-9]{1,100})?)\s?(ns|us|µs|ms|s)")
_INSTANT = re.compile(r"\d{4}-\d\d-\d\dT(?:[01]\d|2[0-3]):\d\d(?::\d\d(?:\.\d+)?)?Z", re.ASCII)
_TOKEN = re.compile(TOKEN_PATTERN)

# Each ValueError below holds what was expected; `validation.py` makes the sentence.


def _whole(value: object) -> object:
    """JSON does not tell 100.0 from 100."""
    return int(value) if type(value) is float and value.is_integer() else value


def _number(value: object) -> float:
    if isinstance(value, float) and math.isfinite(value):
        return int(value) if value.is_integer() and abs(value) <= MAX_SAFE_INTEGER else float(value)
    if type(value) is not int:
        raise ValueError("a finite number")
    if abs(value) <= MAX_SAFE_INTEGER:
        return value
    if spells_a_double(value):
        return float(value)
    raise ValueError("a number that a 64-bit float holds exactly")


def _duration(value: object) -> int:
    if isinstance(value, str) and (match := _DURATION.fullmatch(value)):
        nanoseconds = Fraction(match[1]) * _NANOSECONDS[match[2]]
        if nanoseconds.denominator != 1:
            raise ValueError("a duration that is a whole number of nanoseconds")
        value = nanoseconds.numerator
    value = _whole(value)
    if type(value) is not int or not 0 <= value <= MAX_SAFE_INTEGER:
        raise ValueError("whole nanoseconds from 0 to 2^53 - 1, or a duration such as '0.008 ms' (ns, us, µs, ms, s)")
    return value


def _dimension(value: object) -> int | str:
    value = _whole(value)
    if (type(value) is int and 0 <= value <= MAX_SAFE_INTEGER) or (isinstance(value, str) and _TOKEN.fullmatch(value)):
        return value
    raise ValueError("a size from 0 to 2^53 - 1, or the name of an axis")


def _instant(text: str) -> str:
    if not _INSTANT.fullmatch(text):
        raise ValueError("a UTC time such as '2026-08-01T12:00:00Z'")
    try:
        datetime.fromisoformat(text)
    except ValueError:
        raise ValueError("a date and time that exist") from None
    return text


def _indexable(text: str) -> str:
    if len(text.encode()) > MAX_KEY_BYTES:
        raise ValueError(f"at most {MAX_KEY_BYTES:,} bytes of text")
    return text


def _sorted_set(texts: list[str]) -> list[str]:
    """In the order of UTF-16 code units, as KernelIndex sorts."""
    return sorted(set(texts), key=lambda text: text.encode("utf-16-be"))


Text50 = Annotated[str, Field(max_length=50)]
Text100 = Annotated[str, Field(max_length=100)]
Text200 = Annotated[str, Field(max_length=200)]
Text500 = Annotated[str, Field(max_length=500)]
Text1000 = Annotated[str, Field(max_length=1000)]
Text2000 = Annotated[str, Field(max_length=2000)]
Digest = Annotated[str, Field(pattern=DIGEST_PATTERN)]
Commit = Annotated[str, Field(pattern=COMMIT_PATTERN)]
Token = Annotated[str, Field(pattern=TOKEN_PATTERN, max_length=MAX_KEY_BYTES)]
Name = Annotated[str, Field(pattern=NAME_PATTERN, max_length=200)]
Slug = Annotated[str, Field(pattern=SLUG_PATTERN, max_length=100)]
Expression = Annotated[str, Field(pattern=EXPRESSION_PATTERN, max_length=200)]
ExternalId = Annotated[Text500, AfterValidator(_indexable)]
Instant = Annotated[Text100, AfterValidator(_instant)]

Integer = Annotated[int, Field(ge=-MAX_SAFE_INTEGER, le=MAX_SAFE_INTEGER), BeforeValidator(_whole)]
Natural = Annotated[int, Field(ge=0, le=MAX_SAFE_INTEGER), BeforeValidator(_whole)]
Count = Annotated[int, Field(ge=1, le=MAX_SAFE_INTEGER), BeforeValidator(_whole)]
Number = Annotated[float, PlainValidator(_number)]
NonNegative = Annotated[Number, Field(ge=0)]
Positive = Annotated[Number, Field(gt=0)]
Ratio = Annotated[Number, Field(ge=0, le=1)]
Duration = Annotated[int, PlainValidator(_duration)]
Dimension = Annotated[int | str, PlainValidator(_dimension)]

SORTED_SET = AfterValidator(_sorted_set)
NOT_EMPTY = Field(min_length=1)
