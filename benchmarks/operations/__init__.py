"""The GraphQL that the benchmarks send, and the variables that it takes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

from graphql import (
    FieldNode,
    OperationDefinitionNode,
    OperationType,
    VariableNode,
    parse,
    print_ast,
    separate_operations,
    strip_ignored_characters,
)

from benchmarks.bench import Json

FOLDER = Path(__file__).parent

Keys = Mapping[str, Sequence[Any]]  # by the name of the variable that takes them


@dataclass(frozen=True)
class Operation:
    text: str
    definition: OperationDefinitionNode

    @property
    def variables(self) -> list[str]:
        return [each.variable.name.value for each in self.definition.variable_definitions or ()]

    @property
    def root_fields(self) -> set[str]:
        return {field.name.value for field in self._root_fields}

    @property
    def root_variables(self) -> dict[tuple[str, str], str]:
        """The variables that root fields take as whole arguments, by field and argument."""
        return {
            (field.name.value, argument.name.value): argument.value.name.value
            for field in self._root_fields
            for argument in field.arguments or ()
            if isinstance(argument.value, VariableNode)
        }

    @property
    def _root_fields(self) -> list[FieldNode]:
        return [each for each in self.definition.selection_set.selections if isinstance(each, FieldNode)]

    def draw(self, keys: Keys, random: Random) -> Json:
        """A variable that names no kind of key keeps its default."""
        return {name: random.choice(keys[name]) for name in self.variables if name in keys}


def operations_in(*files: Path) -> dict[str, Operation]:
    """By name, each with the fragments that it uses."""
    documents = separate_operations(parse("".join(file.read_text(encoding="utf-8") for file in files)))
    return {
        name: Operation(strip_ignored_characters(print_ast(document)), definition)
        for name, document in documents.items()
        for definition in document.definitions
        if isinstance(definition, OperationDefinitionNode)
    }


def operations(name: str) -> dict[str, Operation]:
    return operations_in(FOLDER / f"{name}.graphql")


def explorer_pages(repository: Path = FOLDER.parents[1]) -> dict[str, Operation]:
    folder = repository / "graph_api" / "server" / "explorer"
    files = sorted((folder / "static").rglob("*.graphql"))
    found = (named for file in files for named in operations_in(file, folder / "fragments.graphql").items())
    return {name: each for name, each in found if each.definition.operation is OperationType.QUERY}
