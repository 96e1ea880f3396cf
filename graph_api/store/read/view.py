"""The graph at one log position."""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Sequence
from typing import Any

from graph_api.errors import ExpectedError
from graph_api.store.db.database import ListAbsentError, Rows
from graph_api.store.db.head import Head
from graph_api.store.db.statements import statement
from graph_api.store.model.graph import Kind
from graph_api.store.model.summary import Summary
from graph_api.store.read.long_texts import are_whole
from graph_api.store.read.reader import Reader
from graph_api.store.read.shapes import SORT_KEY, Record, Seek, Shape, Summaries

_PAUSES_SECONDS = [0.005 * 2**attempt for attempt in range(10)]  # together, longer than a large commit takes


class View:
    """Without a position, it takes the head that its first `fetch` finds, which saves a round trip."""

    def __init__(self, reader: Reader, position: int | None = None) -> None:
        self.reader = reader
        self.head: Head | None = None
        self._position = position
        self.most_bytes: int | None = None  # of long texts in one `fetch`
        self.stored_summaries: Summaries = {}
        self.summaries: dict[str, Summary] = {}  # by group, made right for this position

    @classmethod
    async def open(cls, reader: Reader, position: int | None = None) -> View:
        view = cls(reader, position)
        view._settle(await reader.head())
        return view

    @property
    def size(self) -> int:
        """Facts at this position and later are invisible."""
        assert self.head is not None and self._position is not None, "nothing has been fetched yet"
        return self._position

    @property
    def epoch(self) -> int:
        assert self.head is not None, "nothing has been fetched yet"
        return self.head.epoch

    async def fetch(self, root: Shape, seeks: Sequence[Seek | None]) -> Record:
        return await _patiently(lambda: self._fetch(root, seeks))

    async def _fetch(self, root: Shape, seeks: Sequence[Seek | None]) -> Record:
        compiled = root.compiled(seeks, reworded := self.reader.reworded)
        request: dict[str, Any] = {"at": self._position}
        limits = []
        for number, seek in enumerate(seeks):
            if seek is not None:
                request[f"p{number}"] = seek.parameters
                if seek.limit is not None:
                    limits.append((f"l{number}", seek.limit))
        if self.most_bytes and compiled.texts:
            request["longest"] = self.most_bytes // max(compiled.texts.most(seeks), 1)
        head, row = await self.reader.ask(compiled.text, tuple(limits), request)
        if self.head is None:
            self._settle(head)
        if reworded != self.reader.reworded:
            return await self._fetch(root, seeks)
        if self.most_bytes and compiled.texts and not are_whole(compiled.texts.of([row]), self.most_bytes):
            _, row = await self.reader.ask(compiled.text, tuple(limits), request | {"at": self.size, "longest": None})
        return compiled.root(row, self.stored_summaries)

    async def listed(self, shape: Shape, seek: Seek, seeks: Sequence[Seek | None] = ()) -> list[Record]:
        """One list. `seeks` are those of the lists inside `shape`."""
        records: list[Record] = (await self.fetch(shape.as_root, [seek, *seeks]))[None]
        return records

    async def load(
        self, shape: Shape, keys: Collection[Any], seeks: Sequence[Seek | None] = (), by: str | None = None
    ) -> dict[Any, Record]:
        """The visible nodes with these keys, or with these values of the indexed property `by`."""
        assert shape.kind is not None
        if not keys:
            return {}
        return {record[SORT_KEY]: record for record in await self.listed(shape, by_keys(shape.kind, keys, by), seeks)}

    async def rows(self, text: str, /, **parameters: Any) -> Rows:
        """Any other read. The statement gets the position as `$at`."""
        return await _patiently(lambda: self.reader.rows_below_head(text, parameters | {"at": self.size}))

    def _settle(self, head: Head) -> None:
        if self._position is None:
            self._position = head.size
        elif self._position > head.size:
            message = f"Position {self._position} is in the future: the log holds {head.size} entries."
            raise ExpectedError("POSITION_INVALID", message)
        self.head = head


async def _patiently[Read](read: Callable[[], Awaitable[Read]]) -> Read:
    for pause in _PAUSES_SECONDS:
        try:
            return await read()
        except ListAbsentError:
            await asyncio.sleep(pause)
    message = "A write is replacing what this reads. Send it again, and if this persists run `graph-api audit`."
    raise ExpectedError("DATABASE_UNAVAILABLE", message)


def by_keys(kind: Kind, keys: Collection[Any], by: str | None = None) -> Seek:
    key = by or kind.key
    return Seek(statement("lists/by_keys", label=kind.label, key=key), key, {"keys": list(set(keys))})


async def size_at_time(reader: Reader, micros: int) -> int:
    [[size]] = await reader.rows(statement("reads/size_at_time"), {"micros": micros})
    return int(size)
