"""The reports that wait for a maintainer."""

from graph_api.store.db.statements import statement
from graph_api.store.read.lists import totals
from graph_api.store.read.shapes import Seek
from graph_api.store.read.view import View

_OPEN = statement("lists/open_reports")


def open_reports(after: int, limit: int) -> Seek:
    return Seek(f"{_OPEN}\nWITH node ORDER BY node.seq LIMIT $limit", "seq", {"after": after}, limit)


async def count_open(view: View) -> int:
    return int((await totals(view, None, [None], _OPEN, {"after": 0}))[None])
