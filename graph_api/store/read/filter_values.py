"""From what a user gives a filter to the parameter that its Cypher takes."""

import re
import string
from collections.abc import Mapping, Sequence, Sized
from functools import lru_cache
from typing import Any

from graph_api.errors import ExpectedError
from graph_api.policy.dtypes import dtype_named, is_dtype
from graph_api.policy.gpu import gpu_named, is_model, variant_words
from graph_api.policy.refs import read_ref
from graph_api.policy.search import name_key, words_of

MOST_CHARACTERS = 2000
MOST_ITEMS = 32  # of a list, or words of a text

_LONG = 2**63 - 1
_LIBRARY = re.compile(r"\btorch\.", re.IGNORECASE)
_PUNCTUATION = re.compile(f"[{re.escape(string.punctuation)} ]+")  # all that has a meaning in a pattern is among it


def check_length(given: Sized, what: str, most: int = MOST_ITEMS, field: Sequence[str] = ()) -> None:
    if len(given) > most:
        raise ExpectedError("LIMIT_EXCEEDED", f"Expected at most {most:,} {what}, found {len(given):,}.", field)


def gpu(text: str) -> dict[str, Any]:
    check_length(text, "characters", MOST_CHARACTERS)
    return _gpu(text)


@lru_cache(maxsize=256)
def _gpu(text: str) -> dict[str, Any]:
    named = gpu_named(text)
    return {"model": named.model.casefold(), "name": named.name.casefold(), "words": variant_words(named)}


def gpus(texts: Sequence[str]) -> list[dict[str, Any]]:
    check_length(texts, "GPUs")
    return list(map(gpu, texts))


def digest_start(ref: str) -> str:
    if not (start := read_ref(ref).digest_start):
        message = f"Expected a digest or its first 8 or more hex digits, found {ref[:100]!r}."
        raise ExpectedError("REF_MALFORMED", message)
    return start


def operation(text: str) -> dict[str, str | None]:
    check_length(text, "characters", MOST_CHARACTERS)
    return {"prefix": read_ref(text).digest_start, "name": name_key(text) or None}


def commit(text: str) -> str:
    if not re.fullmatch("[0-9a-f]{7,40}", digits := text.strip().lower()):
        message = f"Expected a commit or its first 7 or more hex digits, found {text[:100]!r}."
        raise ExpectedError("REF_MALFORMED", message)
    return digits


def tag(text: str) -> str:
    """A Java pattern. The export has `model:llama-3-1-8b` where FlashInfer-Bench has `model:llama-3.1-8b`."""
    check_length(text, "characters", MOST_CHARACTERS)
    return "(?iu)" + r"[\p{Punct} ]++".join(_PUNCTUATION.split(text.strip()))


def axis_name(text: str) -> str:
    """As importers spell a column's name. It then holds neither of the signs that part a workload's `sizes`."""
    return re.sub(r"[^a-z0-9_]", "_", text.strip().lower())


def axes(given: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    check_length(given, "axes")

    def bounds(axis: Mapping[str, Any], name: str) -> list[int]:
        return [axis[each] for each in ("equals", name) if axis.get(each) is not None]

    return [
        {
            "name": axis_name(axis["name"]),
            "min": max(bounds(axis, "min"), default=-_LONG),
            "max": min(bounds(axis, "max"), default=_LONG),
        }
        for axis in given
    ]


def _words(text: str) -> list[str]:
    check_length(text, "characters", MOST_CHARACTERS)
    check_length(words := list(dict.fromkeys(words_of(_LIBRARY.sub("", text)))), "words")
    return words


def gpu_words(text: str) -> list[str] | None:
    return [word for word in _words(text) if is_model(word)] or None


def dtype_words(text: str) -> list[dict[str, str]] | None:
    return [{"text": word, "dtype": dtype_named(word)} for word in _words(text) if is_dtype(word)] or None


def other_words(text: str) -> list[str] | None:
    """The longest first, since it is likely to be the rarest."""
    return (
        sorted([word for word in _words(text) if not (is_model(word) or is_dtype(word))], key=len, reverse=True) or None
    )
