"""What readers follow."""

from typing import NamedTuple

from graph_api.errors import ExpectedError


class Head(NamedTuple):
    size: int
    epoch: int  # changes when something changes at every position: hiding, erasing, a rebuild


def head_of(size: int | None, epoch: int) -> Head:
    """Every read takes its head from here. A rebuild removes the size until the graph is whole again."""
    if size is None:
        raise being_rebuilt()
    return Head(size, epoch)


def being_rebuilt() -> ExpectedError:
    return ExpectedError("DATABASE_UNAVAILABLE", "The store is being rebuilt or restored. Send this again later.")


def read_only_mirror(origin: str) -> ExpectedError:
    message = f"This is a read-only mirror, with no tokens and nothing private. For this, go to its origin: {origin}"
    return ExpectedError("READ_ONLY_MIRROR", message)
