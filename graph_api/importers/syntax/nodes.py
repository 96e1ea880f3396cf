"""What JSON and YAML have in common: values that know where they stand in their file."""

from collections.abc import Iterator
from typing import Any, Literal, Protocol

from graph_api.importers.importer import LineError
from graph_api.manifests.validation import shown

Shape = Literal["object", "list", "scalar"]


class Node(Protocol):
    """A fault inside a node is raised only when its value is asked for, so one bad record spoils no other."""

    @property
    def shape(self) -> Shape: ...

    @property
    def line(self) -> int: ...

    @property
    def span(self) -> tuple[int, int]:
        """Its first and past-the-last byte in the unpacked file."""

    @property
    def written(self) -> bytes:
        """The bytes of `span`."""

    def value(self) -> Any: ...

    def children(self) -> Iterator[tuple[str, Node]]:
        """An object's members by key, or a list's items by index."""


def duplicate_key(key: str) -> str:
    return f"Expected each key once, found the duplicate key {shown(key)}."


def decoded(data: bytes, first_line: int = 1) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        message = f"Expected UTF-8 text, found the byte 0x{data[error.start]:02x}. Save the file as UTF-8."
        raise LineError("ENCODING_INVALID", message, first_line + data.count(b"\n", 0, error.start)) from None
