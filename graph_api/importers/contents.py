"""Finds source code and logs in the records that they were imported with."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from graph_api.importers.native.conversions import as_committed
from graph_api.manifests.canonical import digest_of_bytes


def text_with_digest(digest: str, records: Iterable[str]) -> str | None:
    """A whole record, or a string in its JSON. The digest decides, so no format need say where it keeps them."""
    return next(
        (text for each in records for text in _texts(each) if digest_of_bytes(text.encode(errors="replace")) == digest),
        None,
    )


def _texts(record: str) -> Iterator[str]:
    yield record
    yield as_committed(record.encode()).decode()
    waiting: list[Any] = []
    with suppress(ValueError, RecursionError):
        waiting.append(json.loads(record))  # which, unlike orjson, takes the NaN that Python's harnesses write
    while waiting:
        match waiting.pop():
            case str(text):
                yield text
            case dict(members):
                waiting += members.values()
            case list(items):
                waiting += items
