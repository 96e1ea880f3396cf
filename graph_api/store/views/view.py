"""What a view declares, and the versioned rows that most views keep."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import NamedTuple

from graph_api.store.model.graph import Kind
from graph_api.store.model.projection import Edge, Properties
from graph_api.store.write.change import Change
from graph_api.store.write.nodes import Node, Nodes, present

_POSITION_DIGITS = 8

History = Mapping[int, Properties | None]  # a row's values from each position on; None where there is no row


class DerivedView(NamedTuple):
    """`update` derives all that happens from `change.start` on.

    Its result must follow from the log alone, however that was cut into transactions. An audit checks a view by
    calling `update` on a graph of its own, and comparing the two.
    """

    update: Callable[[Change], Awaitable[None]]
    kinds: Sequence[Kind] = ()  # of its own nodes
    indexes: Mapping[Kind, Sequence[str]] = {}  # of the properties that it gives other nodes


def add_version(nodes: Nodes, kind: Kind, prefix: str, since: int, values: Properties, edge: Edge | None) -> Node:
    """The rows that follow each other share a prefix of their `id`."""
    row = nodes.create(kind, f"{prefix}{since:0{_POSITION_DIGITS}x}", values | {"since": since})
    if edge:
        nodes.link(row, edge, since)
    return row


async def write_versions(
    change: Change, kind: Kind, histories: Mapping[str, History], edges: Mapping[str, Edge] | None = None
) -> None:
    """Takes a history for each prefix. Positions before `change.start` are stored already, and are left out."""
    nodes, current = change.nodes, dict[str, Node]()
    for row in await nodes.storage.versions(kind, list(histories), change.start) if histories else ():
        if row["since"] < change.start:
            current[row.key[:-_POSITION_DIGITS]] = row
            nodes.set(row, {"until": None})
        else:
            nodes.deleted.append(row)  # an earlier stretch of a backlog wrote it, and no reader has seen it
    for prefix, history in histories.items():
        last = current.get(prefix)
        held = last and {name: value for name, value in last.properties.items() if name not in ("id", "since", "until")}
        for position, values in sorted(history.items()):
            if position >= change.start and present(values or {}) != present(held or {}):
                if last:
                    nodes.set(last, {"until": position})
                edge = edges[prefix] if edges else None
                last, held = (values and add_version(nodes, kind, prefix, position, values, edge)) or None, values
