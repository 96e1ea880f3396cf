"""Finds the runs to trace, and reads their records again from the stored snapshots."""

from collections.abc import Sequence
from pathlib import Path
from typing import cast

from zstandard import ZstdError

from graph_api.errors import ExpectedError
from graph_api.importers.files import UpstreamFile
from graph_api.importers.rereading import check_again, companions_of
from graph_api.ledger.facts import Fact, ManifestFact, SnapshotFact
from graph_api.ledger.leaves import read_leaf
from graph_api.store.db.files import damaged_file, file_bytes
from graph_api.store.model import graph
from graph_api.store.read.log import leaves_at
from graph_api.store.read.refs import by_ref_if_any, only_match
from graph_api.store.read.run_filter import NO_FILTER
from graph_api.store.read.shapes import SORT_KEY, Shape
from graph_api.store.read.view import View
from graph_api.store.views.run_lists import runs_page
from graph_api.store.views.search import identified

_RUN = Shape(graph.RUN, {"digest"})
_SNAPSHOT_RUNS = Shape(graph.SNAPSHOT, lists={"runs": _RUN})
_SNAPSHOT_POSITION = Shape(graph.SNAPSHOT, {"at"})


async def runs_named(view: View, text: str, limit: int) -> list[str]:
    """The run that a ref names, or else the runs of an external id, an upstream URL or a snapshot."""
    if (seek := by_ref_if_any(graph.RUN, text)) and (run := only_match(await view.listed(_RUN, seek), text)):
        return [run[SORT_KEY]]
    named = await identified(view, text, limit)
    runs = [key for label, key in named if label == graph.RUN.label]
    files = [key for label, key in named if label == graph.SNAPSHOT.label]
    for snapshot in (
        await view.load(_SNAPSHOT_RUNS, files, [runs_page(graph.SNAPSHOT, NO_FILTER, None, limit)])
    ).values():
        runs += [run["digest"] for run in snapshot["runs"]]
    return list(dict.fromkeys(runs))[:limit]


class Rereading:
    """Copies each snapshot that it needs to `folder`, once."""

    def __init__(self, view: View, folder: Path) -> None:
        self._view = view
        self._database = view.reader.database
        self._folder = folder
        self._snapshots: dict[str, tuple[SnapshotFact, UpstreamFile]] = {}

    async def problem(self, run: str, position: int) -> str | None:
        """Why the origin that the log has at `position` does not give this run; None if it does."""
        [fact] = await self._facts([position])
        origin = cast(ManifestFact, fact).origin
        try:
            await self._copy([origin.snapshot, *companions_of(origin)])
            check_again(run, origin, self._snapshots)
        except ExpectedError as error:
            return f"{error.message} [{error.code}]"
        return None

    async def _facts(self, positions: Sequence[int]) -> list[Fact]:
        return [read_leaf(leaf).fact for leaf in (await leaves_at(self._database, positions)).values()]

    async def _copy(self, digests: Sequence[str]) -> None:
        held = await self._view.load(_SNAPSHOT_POSITION, set(digests) - self._snapshots.keys())
        for snapshot in cast(list[SnapshotFact], await self._facts([each["at"] for each in held.values()])):
            path = self._folder / str(len(self._snapshots))
            try:
                with path.open("wb") as copy:
                    async for piece in file_bytes(self._database, snapshot.digest):
                        copy.write(piece)
            except (ZstdError, TypeError):
                raise damaged_file(snapshot.digest) from None
            self._snapshots[snapshot.digest] = snapshot, UpstreamFile.from_path(path)
