"""How a long job says how far it has come."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]  # a stage, how much of it is done, and of how much


def silent(stage: str, done: int, total: int) -> None:
    pass
