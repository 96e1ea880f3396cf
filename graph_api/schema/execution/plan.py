"""An operation as a tree of steps, made once and run for every request with the same text."""

from collections.abc import Awaitable, Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from math import isfinite
from types import NoneType, SimpleNamespace
from typing import Any, cast

from graphql import (
    FieldNode,
    FragmentDefinitionNode,
    FragmentSpreadNode,
    GraphQLField,
    GraphQLNamedType,
    GraphQLObjectType,
    GraphQLSchema,
    InlineFragmentNode,
    OperationDefinitionNode,
    get_named_type,
    is_abstract_type,
    is_leaf_type,
    is_non_null_type,
)
from graphql.execution.collect_fields import FragmentDetails, GroupedFieldSet, collect_fields, collect_subfields
from graphql.execution.values import VariableValues

from graph_api.errors import ExpectedError
from graph_api.schema.execution.context import Context
from graph_api.store.read.shapes import Seek, Shape

MOST_FIELDS = 2000
MOST_DEPTH = 20
MOST_SELECTIONS = 100_000  # as written, each time that planning reads them

Values = list[Any]
Resolve = Callable[[Sequence[Any], "Step", Context], Values | Awaitable[Values]]


@dataclass(frozen=True)
class Resolver:
    """How a field is answered for all the objects of a level at once. An exception as a value fails that one."""

    resolve: Resolve | None = None
    column: Hashable = None  # instead of `resolve`: the value is `object[column]`
    want: Callable[[Shape, Step], None] | None = None  # adds what `resolve` needs to what is read of the object
    seek: Callable[[Mapping[str, Any]], Seek] | None = None  # from the arguments, for a list that `want` adds
    cost: int = 1  # for each object
    length: int = 1  # how many objects to expect below each one, where no `first` says
    paged: bool = False  # it gives as many objects as the `first` of the field above
    sparse: bool = False  # its pages are seldom full
    clock: bool = False  # it depends on `Context.now`


@dataclass(eq=False)
class Step:
    key: str
    parent_type: str
    definition: GraphQLField
    nodes: list[FieldNode]
    resolver: Resolver
    selections: dict[str, Selection] = field(default_factory=dict)  # by object type; empty for a leaf
    ready: Callable[[Values], bool] | None = None  # whether a leaf's values can go out as they are
    text: bool = False  # a leaf of any length
    memo: dict[Hashable, Any] = field(default_factory=dict)  # for resolvers: what follows from the plan alone

    @property
    def name(self) -> str:
        return self.nodes[0].name.value


class Selection:
    def __init__(self, steps: list[Step]) -> None:
        self.steps = steps
        self.keys = [step.key for step in steps]
        self.size = sum(len(key) + 4 for key in self.keys)  # of one object's JSON, without its values


class Plan:
    """Of `variables`, only those in `@skip` and `@include` matter."""

    def __init__(
        self,
        schema: GraphQLSchema,
        operation: OperationDefinitionNode,
        fragments: Sequence[FragmentDefinitionNode],
        variables: VariableValues,
        resolver_of: Callable[[GraphQLField, str], Resolver],
    ) -> None:
        self._schema, self._operation, self._resolver_of = schema, operation, resolver_of
        self._fragments = {fragment.name.value: FragmentDetails(fragment) for fragment in fragments}
        self._variables = variables
        self._selections_read = 0
        self.kind = operation.operation
        self.steps: list[Step] = []
        self.memo: dict[Hashable, Any] = {}
        root = schema.get_root_type(self.kind)
        if root is None:
            raise ExpectedError("GRAPHQL_VALIDATION_FAILED", f"The schema has no {self.kind.value} operations.")
        fields = collect_fields(schema, self._fragments, variables, root, operation).grouped_field_set
        self.root = self._selection(root, fields, 1)
        self.reads_clock = any(step.resolver.clock for step in self.steps)

    def _selection(self, parent: GraphQLObjectType, fields: GroupedFieldSet, depth: int) -> Selection:
        if depth > MOST_DEPTH:
            raise ExpectedError("LIMIT_EXCEEDED", f"Expected fields nested at most {MOST_DEPTH} deep, found more.")
        steps = []
        for key, details in fields.items():
            name = details[0].node.name.value
            definition = cast(GraphQLField, self._schema.get_field(parent, name))
            built_in = name.startswith("__") or parent.name.startswith("__")
            resolver = self._built_in(parent, definition, name) if built_in else self._resolver_of(definition, name)
            step = Step(key, parent.name, definition, [detail.node for detail in details], resolver)
            steps.append(step)
            self.steps.append(step)
            if len(self.steps) > MOST_FIELDS:
                message = f"Expected at most {MOST_FIELDS} fields once fragments are spread, found more."
                raise ExpectedError("LIMIT_EXCEEDED", message)
            named = get_named_type(definition.type)
            if is_leaf_type(named):
                step.ready = _readiness(definition.type, named)
                step.text = named.name in ("String", "ID")
                continue
            types = self._schema.get_possible_types(named) if is_abstract_type(named) else [named]
            self._count_selections(step.nodes, len(types))
            for possible in types:
                possible = cast(GraphQLObjectType, possible)
                below = collect_subfields(
                    self._schema, self._fragments, self._variables, self._operation, possible, details
                )
                step.selections[possible.name] = self._selection(possible, below.grouped_field_set, depth + 1)
        return Selection(steps)

    def _count_selections(self, nodes: Sequence[FieldNode], times: int) -> None:
        """Repeats merge into few fields, so `MOST_FIELDS` does not bound the work of reading them."""
        selection_sets, spread = [node.selection_set for node in nodes], set()
        for selection_set in selection_sets:
            for selection in selection_set.selections if selection_set else ():
                self._selections_read += times
                if isinstance(selection, InlineFragmentNode):
                    selection_sets.append(selection.selection_set)
                elif isinstance(selection, FragmentSpreadNode) and (name := selection.name.value) not in spread:
                    spread.add(name)
                    selection_sets.append(self._fragments[name].definition.selection_set)
        if self._selections_read > MOST_SELECTIONS:
            message = f"Expected at most {MOST_SELECTIONS:,} selections once fragments are spread, counting repeats."
            raise ExpectedError("LIMIT_EXCEEDED", message)

    def _built_in(self, parent: GraphQLObjectType, definition: GraphQLField, name: str) -> Resolver:
        """Introspection runs on graphql-core's own resolvers."""
        if name == "__typename":
            return Resolver(lambda objects, step, context: [step.parent_type] * len(objects))
        info, resolve = SimpleNamespace(schema=self._schema, parent_type=parent), definition.resolve
        assert resolve is not None

        def introspect(objects: Sequence[Any], step: Step, context: Context) -> Values:
            arguments = context.arguments(step)
            return [resolve(each, info, **arguments) for each in objects]

        lists = name in ("types", "fields", "inputFields", "possibleTypes")
        return Resolver(introspect, length=15 if lists else 1)


_PLAIN_TYPES: dict[str, type] = {
    "String": str,
    "ID": str,
    "Digest": str,
    "DateTime": str,
    "Boolean": bool,
    "Long": int,
    "Int": int,
    "Float": float,
}


def _readiness(declared: Any, named: GraphQLNamedType) -> Callable[[Values], bool] | None:
    required = is_non_null_type(declared)
    if (declared.of_type if required else declared) is not named or named.name not in _PLAIN_TYPES:
        return None
    within = frozenset({_PLAIN_TYPES[named.name]} if required else {_PLAIN_TYPES[named.name], NoneType}).issuperset
    if named.name == "Int":
        return lambda values: within(map(type, values)) and max(map(abs, filter(None, values)), default=0) < 2**31
    if named.name == "Float":
        return lambda values: within(map(type, values)) and isfinite(sum(filter(None, values)))
    return lambda values: within(map(type, values))
