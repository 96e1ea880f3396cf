"""The API of a store that this process has opened."""

from collections.abc import AsyncGenerator, Mapping
from typing import Any, Self

import orjson

from graph_api.client.api import Api
from graph_api.ledger.bundle import MAX_BUNDLE_BYTES
from graph_api.policy.roles import Caller, Role
from graph_api.schema.engine import Engine, Request
from graph_api.services.downloads import readable_snapshot, snapshot_bytes
from graph_api.services.tokens import caller_of
from graph_api.store.read.log import identity_of_log
from graph_api.store.store import Store


class LocalApi(Api):
    def __init__(self, store: Store, caller: Caller | None) -> None:
        self._engine = Engine(store)
        self._caller = caller

    @classmethod
    async def of(cls, store: Store, token: str | None) -> Self:
        return cls(store, await caller_of(store, token) if token else None)

    @classmethod
    async def of_operator(cls, store: Store) -> Self:
        """Whoever can open the database reads everything, and takes no memory from other readers.

        A mirror holds only what anyone may read.
        """
        mirror_of = (await identity_of_log(store.database)).mirror_of
        api = cls(store, None if mirror_of else Caller("operator", Role.MAINTAINER))
        api._engine.settings = store.settings.model_copy(update={"max_answer_mb": MAX_BUNDLE_BYTES // 2**20})
        return api

    async def answer(
        self, query: str, variables: Mapping[str, Any], operation_name: str | None = None, as_of: str | None = None
    ) -> Any:
        request = Request(query, variables, operation_name, as_of, self._caller)
        return orjson.loads((await self._engine.answer(request)).body)

    async def file_bytes(self, digest: str) -> AsyncGenerator[bytes]:
        store = self._engine.store
        async for piece in snapshot_bytes(store, await readable_snapshot(store, self._caller, digest)):
            yield piece
