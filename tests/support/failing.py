"""Cuts a job short between two of its transactions."""

from contextlib import contextmanager
from itertools import count

import pytest

from graph_api.store.db.database import Database


class FailedHereError(Exception):
    pass


@contextmanager
def failing_after(commits):
    transact, done = Database.transact, count(1)

    async def counted(self, work):
        result = await transact(self, work)
        if next(done) >= commits:
            raise FailedHereError
        return result

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Database, "transact", counted)
        yield
