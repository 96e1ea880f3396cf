"""The stored format. Only the log, the files and the private rows have one: a rebuild makes all else from them."""

import secrets
import time

from graph_api.errors import ExpectedError
from graph_api.settings import APPLICATION
from graph_api.store.db.database import Database
from graph_api.store.db.indexes import Index, ensure_indexes
from graph_api.store.db.statements import statement
from graph_api.store.model.indexes import GRAPH_INDEXES

FORMAT = 2

INDEXES_OUTSIDE_THE_GRAPH = [
    Index("head_id", "Head", ("id",), "UNIQUE"),
    Index("log_end_id", "LogEnd", ("id",), "UNIQUE"),
    Index("log_segment_end", "LogSegment", ("end",), "UNIQUE"),
    Index("log_segment_time", "LogSegment", ("micros",)),
    Index("file_piece_id", "FilePiece", ("id",), "UNIQUE"),
    Index("token_hash", "Token", ("hash",), "UNIQUE"),
]
INDEXES = [*INDEXES_OUTSIDE_THE_GRAPH, *GRAPH_INDEXES]


async def set_up(database: Database) -> None:
    """Makes an empty store if there is none. The head comes last, so a set-up that was interrupted is run again."""
    [[stored]] = await database.rows(statement("log/format"), {})
    check_format("store", stored)
    if not stored:
        await ensure_indexes(database, INDEXES)
        # The epoch counts on from the clock, so that caches never take a new store for the one it replaces.
        epoch, origin = time.time_ns() // 1000, f"{APPLICATION}/{secrets.token_hex(16)}"
        text = statement("log/create")
        await database.transact(lambda transaction: transaction.rows(text, format=FORMAT, epoch=epoch, origin=origin))


def check_format(of: str, found: int) -> None:
    if found > FORMAT:
        raise ExpectedError(
            "FORMAT_TOO_NEW",
            f"This {of} has format {found}, and this release reads up to {FORMAT}. Nothing was changed. "
            "Upgrade kernel-provenance-graph.",
        )
