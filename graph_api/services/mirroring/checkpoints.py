"""The origin's checkpoints that a mirror has seen. A mirror signs nothing, so these are all that it can give."""

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

from graph_api.errors import ExpectedError
from graph_api.ledger.checkpoint import VerifierKey


class SeenCheckpoints:
    """One SQLite file for each key, since a mirror that follows a busy log sees one a second."""

    def __init__(self, folder: Path, key: VerifierKey) -> None:
        self._key = key
        self._path = folder / f"{key.key_hash.hex()}.mirrored"

    def at(self, size: int) -> str | None:
        return self._note("SELECT note FROM checkpoints WHERE size = ?", size)

    def latest(self) -> str | None:
        return self._note("SELECT note FROM checkpoints ORDER BY size DESC LIMIT 1")

    def add(self, note: str) -> None:
        """It replaces one of its size, which may have had fewer cosignatures."""
        size = self._key.open(note).size
        if self.at(size) != note:
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._run("INSERT OR REPLACE INTO checkpoints VALUES (?, ?)", size, note)

    def _note(self, query: str, *values: int) -> str | None:
        rows = self._run(query, *values) if self._path.exists() else []
        return rows[0][0] if rows else None

    def _run(self, query: str, *values: int | str) -> list[Any]:
        try:
            with closing(sqlite3.connect(self._path, isolation_level=None)) as sql:
                sql.execute("CREATE TABLE IF NOT EXISTS checkpoints (size INTEGER PRIMARY KEY, note)")
                return sql.execute(query, values).fetchall()
        except sqlite3.Error as error:
            raise ExpectedError("STORE_DAMAGED", f"The data folder's {self._path.name} is unusable: {error}.") from None
