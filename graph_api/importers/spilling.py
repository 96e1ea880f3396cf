"""A map that moves to a temporary file as it grows, so that no file's size decides an import's memory."""

import marshal
import sqlite3

MOST_IN_MEMORY = 750_000


class SpillingMap[Value]:
    def __init__(self) -> None:
        self._recent: dict[bytes | str, Value] = {}
        self._older: sqlite3.Connection | None = None

    def __setitem__(self, key: bytes | str, value: Value) -> None:
        self._recent[key] = value
        if len(self._recent) >= MOST_IN_MEMORY:
            if self._older is None:
                # An empty name is a file that SQLite deletes. Batches are read by one thread after another.
                self._older = sqlite3.connect("", check_same_thread=False)
                self._older.execute("CREATE TABLE entries (key PRIMARY KEY, value) WITHOUT ROWID")
            with self._older:
                entries = ((key, marshal.dumps(self._recent[key])) for key in sorted(self._recent))  # type: ignore[arg-type]
                self._older.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?)", entries)
            self._recent.clear()

    def get(self, key: bytes | str) -> Value | None:
        if key in self._recent or self._older is None:
            return self._recent.get(key)
        row = self._older.execute("SELECT value FROM entries WHERE key = ?", (key,)).fetchone()
        return marshal.loads(row[0]) if row else None
