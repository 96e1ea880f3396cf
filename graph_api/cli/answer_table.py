"""An answer's one list as CSV. The columns come from the operation, so every page and an empty list have the same."""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

import click
import graphql
import orjson

from graph_api.cli.terminal import printable
from graph_api.client.api import Api, data_of
from graph_api.errors import ExpectedError

Path = tuple[str, ...]

_PAGE = "csvPageInfo"
_FORMULA_STARTS = tuple("=+-@＝＋－＠")


async def write_table(api: Api, text: str, variables: Mapping[str, Any], name: str | None, as_of: str | None) -> None:
    paged = _with_page_info(text, name)
    answer = await api.answer(paged, variables, name, as_of)
    data, fields = data_of(answer), _fields(text, name)
    path = _only_list(data, fields)
    columns = [field[len(path) :] for field in fields if field[: len(path)] == path]
    _write([[".".join(column or path[-1:]) for column in columns]])
    while True:
        _write([_cell(_at(row, column)) for column in columns] for row in _at(data, path))
        page = _at(data, (*path[:-1], _PAGE))
        if not (page and page["hasNextPage"]):
            return
        if page["endCursor"] == variables.get("after"):
            raise ExpectedError("SERVER_ERROR", "The server gave the same page twice.")
        variables = {**variables, "after": page["endCursor"]}  # a cursor names its position
        data = data_of(await api.answer(paged, variables, name))


def _with_page_info(text: str, name: str | None) -> str:
    """Adds it to the list that takes `$after`. The API reports whatever is wrong with the text."""
    starts = []

    class Lists(graphql.Visitor):
        def enter_field(self, field: graphql.FieldNode, *_: object) -> None:
            takes_after = "after: $after" in map(graphql.print_ast, field.arguments or ())
            if takes_after and field.selection_set and field.selection_set.loc:
                starts.append(field.selection_set.loc.start + 1)

    with suppress(graphql.GraphQLError, RecursionError):
        operation = graphql.get_operation_ast(document := graphql.parse(text), name)
        if operation and operation.operation is graphql.OperationType.QUERY:
            graphql.visit(document, Lists())
    for start in sorted(starts, reverse=True):
        text = f"{text[:start]} {_PAGE}: pageInfo {{ hasNextPage endCursor }} {text[start:]}"
    return text


def _fields(text: str, name: str | None) -> list[Path]:
    """The way to each value that a valid operation selects."""
    document = graphql.parse(text)
    fragments = {each.name.value: each for each in document.definitions if type(each) is graphql.FragmentDefinitionNode}

    def below(node: Any, path: Path) -> Iterator[Path]:
        if node.selection_set is None:
            yield path
            return
        for each in node.selection_set.selections:
            if isinstance(each, graphql.FieldNode):
                yield from below(each, (*path, (each.alias or each.name).value))
            else:
                yield from below(fragments[each.name.value] if type(each) is graphql.FragmentSpreadNode else each, path)

    return list(dict.fromkeys(below(graphql.get_operation_ast(document, name), ())))


def _only_list(data: Any, fields: list[Path]) -> Path:
    def outermost(field: Path) -> Path | None:
        return next((field[:end] for end in range(1, len(field) + 1) if type(_at(data, field[:end])) is list), None)

    lists = list(dict.fromkeys(filter(None, map(outermost, fields))))
    if len(lists) != 1:
        found = ", ".join(map(".".join, lists)) or "none"
        raise ExpectedError("NOT_A_TABLE", f"Expected one list in the answer to make a table of, found {found}.")
    return lists[0]


def _at(value: Any, path: Path) -> Any:
    if not path or value is None:
        return value
    return [_at(each, path) for each in value] if type(value) is list else _at(value.get(path[0]), path[1:])


def _cell(value: Any) -> str:
    if not isinstance(value, str):
        return "" if value is None else printable(orjson.dumps(value).decode())
    return printable(f"'{value}" if value.lstrip().startswith(_FORMULA_STARTS) else value)


def _write(rows: Iterable[list[str]]) -> None:
    csv.writer(table := io.StringIO(), lineterminator="\n").writerows(rows)
    click.echo(table.getvalue(), nl=False)
