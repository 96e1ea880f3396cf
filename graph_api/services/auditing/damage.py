"""What an audit finds."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from graph_api.errors import ExpectedError
from graph_api.store.model.projection import Properties

_SHOWN_CHARACTERS = 100


class Damage(NamedTuple):
    label: str  # of a node, or `Log` or `Entry`
    key: str
    problem: str


def failure(label: str, error: ExpectedError, before: str = "") -> Damage:
    return Damage(label, "", f"{before}{error.message.rstrip('.')} [{error.code}]")


def differences(expected: Properties, found: Mapping[str, Any]) -> Iterator[str]:
    """A null value stands for an absent property."""
    for name in sorted(expected.keys() | found.keys()):
        wanted, stored = expected.get(name), found.get(name)
        if stored != wanted and (isinstance(stored or wanted, bytes) or name == "manifest"):
            yield f"`{name}` is not what the log gives"
        elif stored != wanted:
            yield f"`{name}` is {shown(stored)}, and the log gives {shown(wanted)}"


def shown(value: Any) -> str:
    text = "absent" if value is None else repr(value)
    return text if len(text) <= _SHOWN_CHARACTERS else text[: _SHOWN_CHARACTERS - 1] + "…"
