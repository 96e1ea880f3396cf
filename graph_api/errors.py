"""Errors that are fit to show to a user. Any other exception is a fault of ours and is masked."""

from collections.abc import Sequence


class ExpectedError(Exception):
    """Carries a stable `code`, and in `field` the path to the input at fault, if there is one."""

    def __init__(self, code: str, message: str, field: Sequence[str | int] = ()) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.field = tuple(str(part) for part in field)
