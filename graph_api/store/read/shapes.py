"""What a read wants of each node, and the one statement that brings it all."""

import re
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from operator import itemgetter
from typing import Any, NamedTuple

from cachetools import LRUCache

from graph_api.columns import dicts_of_width
from graph_api.errors import ExpectedError
from graph_api.store.db.database import ListAbsentError
from graph_api.store.db.statements import statement
from graph_api.store.model.graph import Kind, Link
from graph_api.store.read.long_texts import LONG_TEXTS, most_items, text_or_length

# A node as read: its properties by name, each neighbour under its `Link`, each list under its key in `Shape.lists`,
# and, in a list, the value that the list is ordered by under `SORT_KEY`.
Record = dict[Any, Any]
SORT_KEY = "sortKey"

MOST_PARTS = 150  # lists and links; the time that Neo4j takes to plan a statement grows faster than their number

Summaries = dict[str, bytes | None]


class Seek(NamedTuple):
    """How to find one list: Cypher that binds `node`, given `at` and, below the root, `parent`."""

    cypher: str
    order: str  # a property of `node`
    parameters: Mapping[str, Any]
    limit: int | None = None  # `$limit`; Cypher cannot take it from a row, so requests that go together share it
    descending: bool = False


@dataclass(eq=False)
class Shape:
    kind: Kind | None  # None for the root, which has lists only
    properties: set[str] = field(default_factory=set)
    links: dict[Link, Shape] = field(default_factory=dict)
    lists: dict[Hashable, Shape] = field(default_factory=dict)
    ranked: bool = False  # these are runs, and their groups' summaries are wanted

    def linked(self, link: Link) -> Shape:
        return self.links.setdefault(link, Shape(link.end))

    @cached_property
    def list_keys(self) -> list[Hashable]:
        """Of every list at any depth. A read gives a `Seek` for each, in this order, or None to leave it empty."""
        keys = [key for shape in self.links.values() for key in shape.list_keys]
        return keys + [each for key, shape in self.lists.items() for each in (key, *shape.list_keys)]

    @cached_property
    def as_root(self) -> Shape:
        """A root whose only list, under the key None, has this shape."""
        return Shape(None, lists={None: self})

    @cached_property
    def _compiled(self) -> LRUCache[tuple[Hashable, ...], Compiled]:
        return LRUCache(8)

    def compiled(self, seeks: Sequence[Seek | None], reworded: frozenset[str]) -> Compiled:
        """`reworded` has the labels of which some node has a `Wording`."""
        variant = (reworded, *[seek and seek.cypher for seek in seeks])
        found = self._compiled.get(variant)
        if found is None:
            found = self._compiled[variant] = _Compiler(self, seeks, reworded).compiled()
        return found


class Compiled(NamedTuple):
    text: str
    layout: _Layout
    texts: _Texts

    def root(self, row: Sequence[Any], summaries: Summaries) -> Record:
        if not self.layout.names:
            return {}
        root: Record = self.layout.records([[cell] for cell in row], summaries)[0]
        return root


@dataclass
class _Texts:
    """Where the rows of one list hold long texts."""

    columns: list[int] = field(default_factory=list)
    lists: list[tuple[int, _List, _Texts]] = field(default_factory=list)  # each with the number of its seek

    def __bool__(self) -> bool:
        return bool(self.columns or self.lists)

    def most(self, seeks: Sequence[Any]) -> int:
        """In one row, with those of its lists."""
        inner = (most_items(seeks[n].limit, seeks[n].parameters) * texts.most(seeks) for n, _, texts in self.lists)
        return len(self.columns) + sum(inner)

    def of(self, rows: Sequence[Sequence[Any]]) -> Iterator[Any]:
        for column in self.columns:
            yield from map(itemgetter(column), rows)
        for _, listed, texts in self.lists:
            for cell in map(itemgetter(listed.column), rows):
                yield from texts.of(cell[0] if listed.has_summaries else cell)


class _Layout:
    """Which columns of a flat row belong to one node."""

    def __init__(self) -> None:
        self.present: int | None = None
        self.properties: list[int] = []
        self.growing: list[int] = []  # the properties among `Kind.lists`
        self.links: list[_Layout] = []
        self.lists: list[_List] = []
        self.names: list[Hashable] = []

    def records(self, columns: Sequence[Sequence[Any]], summaries: Summaries) -> list[Any]:
        for index in self.growing:
            if False in columns[index]:
                raise ListAbsentError
        own = [columns[index] for index in self.properties]
        for link in self.links:
            own.append(link.records(columns, summaries))
        for nested in self.lists:
            own.append(nested.records(columns[nested.column], summaries))
        records: list[Any] = dicts_of_width(len(own))(self.names, own) if own else [{} for _ in columns[0]]
        if self.present is not None and not all(columns[self.present]):
            return [record if present else None for record, present in zip(records, columns[self.present], strict=True)]
        return records


_FIRST = itemgetter(0)


class _List(NamedTuple):
    column: int
    layout: _Layout
    descending: bool
    has_summaries: bool

    def records(self, cells: Sequence[Any], summaries: Summaries) -> list[list[Record]]:
        if self.has_summaries:
            for _, found in cells:
                summaries.update(found)
            cells = [rows for rows, _ in cells]
        for rows in cells:
            # Cypher promises no order once neighbours are joined. Sorting what is in order already costs little.
            rows.sort(key=_FIRST, reverse=self.descending)
        columns = list(zip(*chain.from_iterable(cells), strict=True))
        records = self.layout.records(columns, summaries) if columns else []
        if len(cells) == 1:
            return [records]
        rest = iter(records)
        return [[next(rest) for _ in rows] for rows in cells]


@dataclass
class _Row:
    columns: list[str]
    clauses: list[str] = field(default_factory=list)
    ranked: list[str] = field(default_factory=list)
    texts: _Texts = field(default_factory=_Texts)

    def add(self, expression: str) -> int:
        self.columns.append(expression)
        return len(self.columns) - 1


class _Compiler:
    def __init__(self, root: Shape, seeks: Sequence[Seek | None], reworded: frozenset[str]) -> None:
        self.root = root
        self.reworded = reworded
        self.seeks = {key: (number, seek) for number, (key, seek) in enumerate(zip(root.list_keys, seeks, strict=True))}
        self.parts = 0

    def _name(self) -> str:
        self.parts += 1
        if self.parts > MOST_PARTS:
            message = f"Expected at most {MOST_PARTS} lists and links to other nodes, found more. Split the operation."
            raise ExpectedError("LIMIT_EXCEEDED", message)
        return f"n{self.parts}"

    def compiled(self) -> Compiled:
        row = _Row(["request.number"])
        layout = self._flatten(self.root, "", row)
        columns = "".join(f", {column}" for column in row.columns[1:])
        return Compiled(statement("reads/operation", lists="\n".join(row.clauses), columns=columns), layout, row.texts)

    def _flatten(self, shape: Shape, name: str, row: _Row) -> _Layout:
        layout, reworded = _Layout(), shape.kind is not None and shape.kind.label in self.reworded
        for wanted in sorted(shape.properties):
            assert shape.kind is not None
            layout.names.append(wanted)
            expression = _renamed(shape.kind.expression(wanted, reworded=reworded), node=name)
            if wanted in LONG_TEXTS:
                expression = text_or_length(expression)
                row.texts.columns.append(len(row.columns))
            layout.properties.append(row.add(expression))
            if wanted in shape.kind.lists:
                layout.growing.append(layout.properties[-1])
        if shape.ranked:
            row.ranked.append(name)
        for link, linked in shape.links.items():
            neighbour = self._name()
            row.clauses.append(_renamed(link.follow(reworded=reworded), parent=name, node=neighbour))
            layout.names.append(link)
            layout.links.append(self._flatten(linked, neighbour, row))
            if link.optional:
                layout.links[-1].present = row.add(f"{neighbour} IS NOT NULL")
        for key, listed in shape.lists.items():
            number, seek = self.seeks[key]
            if seek is not None:
                layout.names.append(key)
                layout.lists.append(self._list(listed, number, seek, name, row))
        return layout

    def _list(self, shape: Shape, number: int, seek: Seek, parent: str, outer: _Row) -> _List:
        name = self._name()
        row = _Row([f"{name}.{seek.order}"])
        layout = self._flatten(shape, name, row)
        layout.names.insert(0, SORT_KEY)
        layout.properties.insert(0, 0)
        cells = f"[{', '.join(row.columns)}]"
        groups = " + ".join(f"collect(DISTINCT {run}.group)" for run in row.ranked)
        result = statement("reads/list_with_summaries", row=cells, groups=groups) if groups else None
        match = seek.cypher.replace("$limit", "\0").replace("$", f"request.p{number}.").replace("\0", f"$l{number}")
        outer.clauses.append(
            statement(
                "reads/list",
                scope=", ".join(filter(None, (parent, "at", "request"))),
                match=_renamed(match, parent=parent),
                name=name,
                neighbours="\n".join(row.clauses),
                result=result or f"RETURN collect({cells})",
            )
        )
        listed = _List(outer.add(f"{name}s"), layout, seek.descending, bool(groups))
        if row.texts:
            outer.texts.lists.append((number, listed, row.texts))
        return listed


def _renamed(cypher: str, **variables: str) -> str:
    return re.sub(rf"(?<![.\w])({'|'.join(variables)})\b", lambda found: variables[found[1]], cypher)
