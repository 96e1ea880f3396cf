"""Errors that are fit to show to a user. Any other exception is a fault of ours and is masked."""

from collections.abc import Sequence


class ExpectedError(Exception):
    """Carries a stable `code`, and in `field` the path to the input at fault, if there is one."""

    def __init__(self, code: str, message: str, field: Sequence[str | int] = ()) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.field = tuple(str(part) for part in field)

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.code, self.message, self.field)


class AnswerTooLargeError(ExpectedError):
    """Refuses a whole operation, whichever field meets it."""

    def __init__(self, limit: str) -> None:
        advice = "Lower `first`, select large fields such as `manifest` less often, or page on."
        super().__init__("LIMIT_EXCEEDED", f"The answer, or what is read for it, would pass {limit}. {advice}")

    @classmethod
    def of_bytes(cls, limit: int) -> AnswerTooLargeError:
        return cls(f"{limit / 2**20:g} MiB")
