"""Every index and uniqueness constraint, from the declarations of the model and the views."""

from collections.abc import Iterator, Sequence

from pydantic.alias_generators import to_snake

from graph_api.store.db.indexes import Index
from graph_api.store.model import graph
from graph_api.store.model.graph import Kind
from graph_api.store.views.registry import DERIVED_KINDS, VIEWS

# The nodes that hold the log and what is kept beside it. No replay makes these.
BOOKKEEPING = [
    Kind("Head", "id"),
    Kind("LogEnd", "id"),
    Kind("LogSegment", "end", ("micros",)),
    Kind("FilePiece", "id"),
    Kind("Token", "hash"),
]


def _range_indexes(kind: Kind, declared: Sequence[str]) -> Iterator[Index]:
    for properties in (tuple(each.split(", ")) for each in declared):
        yield Index(
            to_snake("_".join((kind.label, *properties))),
            kind.label,
            properties,
            entity="RELATIONSHIP" if kind is graph.ORIGIN else "NODE",
        )


def _declared() -> Iterator[Index]:
    for kind in (*BOOKKEEPING, *graph.KINDS.values(), *DERIVED_KINDS):
        yield from _range_indexes(kind, kind.indexes)
        if kind.searched:
            yield Index(f"{kind.label.lower()}_words", kind.label, ("names",), "TEXT")
        if kind is not graph.ORIGIN:
            # Only the holder of the lock writes derived nodes, so they are spared the cost of a constraint.
            [by_key] = _range_indexes(kind, [kind.key])
            yield by_key if kind in DERIVED_KINDS else by_key._replace(type="UNIQUE")
    for view in VIEWS:
        for kind, declared in view.indexes.items():
            yield from _range_indexes(kind, declared)


INDEXES = list(_declared())
