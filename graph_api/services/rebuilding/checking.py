"""Checks the store's own log before its graph is given up for it."""

from collections.abc import Sequence

from graph_api.errors import ExpectedError
from graph_api.ledger.checkpoint import Checkpoint
from graph_api.progress import Progress
from graph_api.services.auditing.damage import Damage
from graph_api.services.auditing.tree import Tree
from graph_api.services.rebuilding.sources import entry_in
from graph_api.store.db.database import Database


class LogCheck:
    """Each call goes on from the last, so that writers need only wait for the final few entries."""

    def __init__(self, database: Database, checkpoints: Sequence[Checkpoint]) -> None:
        self._checkpoints = checkpoints
        self._tree = Tree(database, checkpoints, _refuse)

    async def read_to(self, size: int, progress: Progress) -> None:
        async for leaves in self._tree.read_to(size):
            for index, leaf in leaves:
                try:
                    entry_in(leaf)
                except ValueError as error:
                    _refuse(Damage("Entry", str(index), str(error)))
            progress("Checking the log", self._tree.size, size)

    def check_end(self, frontier: bytes | None, head: int) -> None:
        tree = self._tree
        if head > tree.size or frontier not in (None, tree.frontier.packed):
            _refuse(Damage("Log", "", "its entries are not those that were written"))
        if any(tree.roots[checkpoint.size] != checkpoint.root for checkpoint in self._checkpoints):
            _refuse(Damage("Log", "", "it contradicts the data folder's last checkpoint"))


def _refuse(damage: Damage) -> None:
    place = f"{damage.label} {damage.key}".strip()
    message = f"The graph cannot be made from this log. {place}: {damage.problem}. Nothing was changed."
    raise ExpectedError("LOG_DAMAGED", f"{message} Restore a backup into an empty store.")
