"""Runs a plan breadth first: each field is resolved once, for every object at its level.

A failure stays in the result as the exception itself. Only if there was one does a second pass walk the result to give
errors their paths and spread nulls, in the order in which the specification's executor would have met them.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, islice
from types import NoneType
from typing import Any, NamedTuple

from graphql import GraphQLEnumType, GraphQLList, GraphQLNonNull, GraphQLObjectType, OperationType, Undefined

from graph_api.columns import dicts_of_width
from graph_api.errors import AnswerTooLargeError
from graph_api.schema.execution.context import Context
from graph_api.schema.execution.plan import Plan, Selection, Step, Values

# Where a field's type is an interface, each object names its own type under this key.
TYPE_NAME = "typeName"

Path = tuple[str | int, ...]

_SOLID = frozenset({dict, list}).issuperset


class Failure(NamedTuple):
    error: Exception
    step: Step
    path: Path


class Result(NamedTuple):
    data: dict[str, Any] | None
    failures: list[Failure]


class _NulledError(Exception):
    """A null has met a type that forbids it."""


async def execute(plan: Plan, root: Any, context: Context) -> Result:
    execution = _Execution(context)
    serial = plan.kind is OperationType.MUTATION
    data: dict[str, Any] = {}
    # A mutation that nulls the whole answer is the last one to run.
    for selection in [Selection([step]) for step in plan.root.steps] if serial else [plan.root]:
        [part] = await execution.select(selection, [root])
        try:
            data |= execution.settle_object(part, selection, ()) if execution.failed else part
        except _NulledError:
            return Result(None, execution.failures)
    return Result(data, execution.failures)


class _Execution:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.budget = context.budget
        self.failed = False
        self.failures: list[Failure] = []
        self.chosen: dict[int, Selection] = {}  # for objects of an interface, by the id of their result

    async def select(self, selection: Selection, objects: Sequence[Any]) -> Values:
        self.budget.spend(selection.size * len(objects), len(selection.keys) * len(objects))
        columns = []
        for step in selection.steps:
            resolver = step.resolver
            if resolver.resolve is None:
                column = resolver.column
                values: Any = [each[column] for each in objects]
            else:
                try:
                    values = resolver.resolve(objects, step, self.context)
                    if type(values) is not list:
                        values = await values
                except AnswerTooLargeError:
                    raise
                except Exception as error:
                    values = [error] * len(objects)
            if step.ready is None or not step.ready(values):
                values = await self.complete(step, step.definition.type, values)
            elif step.text:
                self.budget.spend_texts(values)
            columns.append(values)
        return dicts_of_width(len(columns))(selection.keys, columns) if columns else [{} for _ in objects]

    async def complete(self, step: Step, declared: Any, values: Values) -> Values:
        required = type(declared) is GraphQLNonNull
        if required:
            declared = declared.of_type
        if not _SOLID(map(type, values)):
            kinds = set(map(type, values))
            broken = any(issubclass(kind, Exception) for kind in kinds)
            if broken or NoneType in kinds:
                self.failed |= broken or required
                present = [value for value in values if value is not None and not isinstance(value, Exception)]
                done = iter(await self.complete(step, declared, present))
                return [value if value is None or isinstance(value, Exception) else next(done) for value in values]
        if not values:
            return values
        if type(declared) is GraphQLObjectType:
            return await self.select(step.selections[declared.name], values)
        if type(declared) is GraphQLList:
            self.budget.spend(0, sum(map(len, values)))
            if len(values) == 1:
                return [await self.complete(step, declared.of_type, list(values[0]))]
            items = iter(await self.complete(step, declared.of_type, list(chain.from_iterable(values))))
            return [list(islice(items, len(value))) for value in values]
        if step.selections:
            return await self.select_by_type(step, values)
        coerced = [self.coerce(declared, value) for value in values]
        if type(declared) is not GraphQLEnumType:
            self.budget.spend_json(value for value in coerced if not isinstance(value, Exception))
        return coerced

    async def select_by_type(self, step: Step, values: Values) -> Values:
        indexes: dict[str, list[int]] = defaultdict(list)
        for index, value in enumerate(values):
            indexes[value[TYPE_NAME]].append(index)
        results: Values = [None] * len(values)
        for name, alike in indexes.items():
            selection = step.selections[name]
            for index, result in zip(alike, await self.select(selection, [values[n] for n in alike]), strict=True):
                results[index] = result
                self.chosen[id(result)] = selection
        return results

    def coerce(self, leaf_type: Any, value: Any) -> Any:
        try:
            coerced = leaf_type.coerce_output_value(value)
            if coerced is None or coerced is Undefined:
                raise TypeError(f"{leaf_type} cannot represent {value!r}")
        except Exception as error:
            self.failed = True
            return error
        return coerced

    def settle_object(self, result: dict[str, Any], selection: Selection, path: Path) -> dict[str, Any]:
        return {
            step.key: self.settle(result[step.key], step, step.definition.type, (*path, step.key))
            for step in selection.steps
        }

    def settle(self, value: Any, step: Step, declared: Any, path: Path) -> Any:
        required = type(declared) is GraphQLNonNull
        if required:
            declared = declared.of_type
            if value is None:
                value = TypeError(f"Cannot return null for non-nullable field {step.parent_type}.{step.name}.")
        try:
            if isinstance(value, Exception):
                self.failures.append(Failure(value, step, path))
                raise _NulledError
            if value is not None and type(declared) is GraphQLList:
                return [self.settle(item, step, declared.of_type, (*path, index)) for index, item in enumerate(value)]
            if value is not None and step.selections:
                return self.settle_object(value, step.selections.get(declared.name) or self.chosen[id(value)], path)
        except _NulledError:
            if required:
                raise
            return None
        return value
