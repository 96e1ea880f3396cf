"""Parses and validates an operation's text, once."""

from collections.abc import Callable
from typing import Any

from cachetools import LRUCache
from graphql import (
    DirectiveNode,
    DocumentNode,
    FragmentDefinitionNode,
    GraphQLError,
    GraphQLField,
    GraphQLSchema,
    VariableNode,
    Visitor,
    get_operation_ast,
    get_variable_values,
    parse,
    validate,
    visit,
)
from graphql.execution.values import VariableValues
from graphql.validation.rules import overlapping_fields_can_be_merged
from graphql.validation.validate import ValidationAbortedError

from graph_api.errors import ExpectedError
from graph_api.schema.execution.plan import Plan, Resolver

MOST_CHARACTERS = 100_000
MOST_TOKENS = 5000
_MOST_ERRORS = 20

# This rule compares fields of one name pair by pair, and by default gives up only after a second's work. Sixty sibling
# fragments that all select the same nested fields fit in this.
overlapping_fields_can_be_merged.MAX_COMPLEXITY_BUDGET = 50_000


class RequestError(Exception):
    """The request is refused whole, for reasons that graphql-core found."""

    def __init__(self, code: str, errors: list[GraphQLError]) -> None:
        self.code = code
        self.errors = errors


class Document:
    def __init__(
        self, schema: GraphQLSchema, text: str, name: str | None, resolver_of: Callable[[GraphQLField, str], Resolver]
    ) -> None:
        document = _valid(schema, text)
        operation = get_operation_ast(document, name)
        if operation is None:
            problem = f"has no operation named {name[:100]!r}" if name else "has several operations: give operationName"
            raise ExpectedError("OPERATION_NOT_FOUND", f"The document {problem}.")
        self._characters = len(text)
        self.kind = operation.operation
        self._schema, self._operation, self._resolver_of = schema, operation, resolver_of
        self._fragments = [each for each in document.definitions if isinstance(each, FragmentDefinitionNode)]
        self._switches = _switches(document)
        self.planned_steps = 0
        self._plans: LRUCache[tuple[Any, ...], Plan] = LRUCache(4)

    @property
    def size(self) -> int:
        """Roughly the bytes that it holds. Fragments can make a short text a large plan."""
        return 5000 + 100 * self._characters + 2500 * self.planned_steps

    def variables(self, given: dict[str, Any]) -> VariableValues:
        values = get_variable_values(self._schema, self._operation.variable_definitions or (), given, _MOST_ERRORS)
        if isinstance(values, list):
            raise RequestError("BAD_USER_INPUT", values)
        return values

    def plan(self, variables: VariableValues) -> Plan:
        variant = tuple([variables.coerced.get(name) for name in self._switches])
        plan = self._plans.get(variant)
        if plan is None:
            try:
                plan = Plan(self._schema, self._operation, self._fragments, variables, self._resolver_of)
            except GraphQLError as error:
                raise RequestError("BAD_USER_INPUT", [error]) from None
            self._plans[variant] = plan
            self.planned_steps = sum(len(each.steps) for each in list(self._plans.values()))
        return plan


def _valid(schema: GraphQLSchema, text: str) -> DocumentNode:
    if len(text) > MOST_CHARACTERS:
        message = f"Expected an operation of at most {MOST_CHARACTERS:,} characters. Put large values in variables."
        raise ExpectedError("LIMIT_EXCEEDED", message)
    try:
        document = parse(text, max_tokens=MOST_TOKENS)
        errors = validate(schema, document, max_errors=_MOST_ERRORS)
    except GraphQLError as error:
        raise RequestError("GRAPHQL_PARSE_FAILED", [error]) from None
    except RecursionError:
        raise ExpectedError("LIMIT_EXCEEDED", "The operation is nested too deeply.") from None
    if errors and isinstance(errors[0], ValidationAbortedError):
        message = "The operation repeats fields or nests fragments too much to be checked. Select each field once."
        raise ExpectedError("LIMIT_EXCEEDED", message)
    if errors:
        raise RequestError("GRAPHQL_VALIDATION_FAILED", errors)
    return document


def _switches(document: DocumentNode) -> list[str]:
    """The variables that decide which fields are selected."""
    names: set[str] = set()

    class Directives(Visitor):
        def enter_directive(self, node: DirectiveNode, *_: object) -> None:
            names.update(each.value.name.value for each in node.arguments or () if isinstance(each.value, VariableNode))

    visit(document, Directives())
    return sorted(names)
