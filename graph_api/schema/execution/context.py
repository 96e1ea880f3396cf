"""What the resolvers of one request share."""

from collections.abc import Awaitable, Mapping
from datetime import datetime
from typing import Any, Protocol

from graphql import FieldNode, GraphQLField, get_argument_values
from graphql.execution.values import VariableValues

from graph_api.policy.roles import Caller
from graph_api.schema.execution.budget import Budget
from graph_api.store.read.view import View
from graph_api.store.store import Store


class SelectedField(Protocol):
    """A field, and the places where an operation selects it."""

    definition: GraphQLField
    nodes: list[FieldNode]


class Context:
    store: Store
    view: View  # a mutation replaces it, so that its payload shows what it wrote
    caller: Caller | None
    now: datetime  # to the minute; set only if a resolver says that it reads the clock
    cacheable = True  # a resolver clears it if its value can change while the log does not

    def __init__(self, variables: VariableValues, budget: Budget) -> None:
        self.variables = variables
        self.budget = budget
        self.checkpoints: dict[int, Awaitable[str]] = {}  # by size
        self._arguments: dict[SelectedField, Mapping[str, Any]] = {}

    def read_from(self, view: View) -> View:
        view.most_bytes = self.budget.most_bytes
        self.view = view
        return view

    def arguments(self, step: SelectedField) -> Mapping[str, Any]:
        """By GraphQL name. An input object is a dict, and an argument that was left out is absent."""
        found = self._arguments.get(step)
        if found is None:
            found = self._arguments[step] = get_argument_values(step.definition, step.nodes[0], self.variables)
        return found
