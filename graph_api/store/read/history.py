"""A kernel over its revisions. A kernel is a name, within one project and operation."""

from collections.abc import Collection

from graph_api.store.db.statements import statement
from graph_api.store.model import graph
from graph_api.store.model.graph import worded
from graph_api.store.read.lists import totals
from graph_api.store.read.run_filter import FEW, is_ranked
from graph_api.store.read.shapes import Seek
from graph_api.store.read.view import View


def kernel_of(implementation: str) -> str:
    """Cypher: what tells its kernel from the others of its operation."""
    return f"(coalesce({worded(implementation, 'project')}, '') + ':' + {worded(implementation, 'kernel')})"


_SAME = statement("questions/same_kernel", ours=kernel_of("own"), theirs=kernel_of("revision"))
_REVISIONS = statement(
    "questions/revisions",
    kernel=worded("own", "kernel"),
    kernels=statement("filters/kernels", kernel="called", operation="= own.operation", found="revision"),
    same=_SAME,
)
_HISTORY = statement("questions/history", few=str(FEW), same=_SAME, revisions=_REVISIONS, ranked=is_ranked())


async def revisions_of(view: View, digests: Collection[str], shown: slice) -> dict[str, tuple[list[str], int]]:
    """For each implementation, the digests at these places among its revisions, and how many there are."""
    match = statement("questions/revisions_in_order", revisions=_REVISIONS)
    returned = "[collect(revision.digest)[$start..$end], count(*)]"
    return await totals(view, graph.IMPLEMENTATION, digests, match, {"start": shown.start, "end": shown.stop}, returned)


def history_page(after: str | None, limit: int) -> Seek:
    return Seek(statement("questions/history_page", history=_HISTORY), "order", {"after": after or ""}, limit)


async def history_lengths(view: View, runs: Collection[str]) -> dict[str, int]:
    return await totals(view, graph.RUN, runs, _HISTORY, {})
