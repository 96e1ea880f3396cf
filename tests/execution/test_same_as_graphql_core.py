"""On generated operations over resolvers that fail in every way, our executor answers as graphql-core's does."""

import json
import random

import pytest
from graphql import (
    GraphQLList,
    GraphQLNonNull,
    build_schema,
    execute_sync,
    get_introspection_query,
    get_named_type,
    is_abstract_type,
    is_leaf_type,
    parse,
)

from graph_api.schema.execution.budget import Budget
from graph_api.schema.execution.context import Context
from graph_api.schema.execution.documents import Document
from graph_api.schema.execution.executor import TYPE_NAME, execute
from graph_api.schema.execution.plan import Resolver
from graph_api.schema.root import GRAPHQL_SCHEMA

FIELDS = """
  id: ID!  text: String  count(plus: Int! = 0): Int  needed: Int!  ratio: Float  flag: Boolean!  colour: Colour
  numbers: [Int!]  grid: [[Float]!]!  a: A  b: B!  thing: Thing  things: [Thing!]  loose: [Either]!  nested: [[A!]]
"""
SCHEMA = build_schema(f"""
  enum Colour {{ RED GREEN }}
  interface Thing {{ id: ID!  text: String  a: A }}
  union Either = A | B
  type A implements Thing {{ {FIELDS} }}
  type B implements Thing {{ {FIELDS} }}
  type Query {{ {FIELDS} }}
  type Mutation {{ {FIELDS} }}
""")
GOOD = {"ID": ["x", 7], "String": ["text", ""], "Int": [0, -5, 3.0], "Float": [0.5, 2], "Boolean": [True, False, 1]}
GOOD["Colour"] = ["RED", "GREEN"]
BAD = {"ID": [0.5], "String": [()], "Int": [2**31, 0.5, "x"], "Float": [float("nan"), "x"], "Boolean": ["x"]}
BAD["Colour"] = ["BLUE"]


def value_of(declared, generator, trouble):
    """Any value, null, wrong value or exception, fixed by the generator's seed."""
    required = isinstance(declared, GraphQLNonNull)
    declared = declared.of_type if required else declared
    if generator.random() < (trouble if required else 0.15):
        return None
    if generator.random() < trouble:
        return RuntimeError(f"failure {generator.random()}")
    if isinstance(declared, GraphQLList):
        return [value_of(declared.of_type, generator, trouble) for _ in range(generator.randrange(4))]
    if is_leaf_type(declared):
        return generator.choice((BAD if generator.random() < trouble else GOOD)[declared.name])
    name = generator.choice("AB") if is_abstract_type(declared) else declared.name
    return {TYPE_NAME: name, "seed": generator.random(), "trouble": trouble}


def resolve(parent, name, definition, arguments):
    generator = random.Random(f"{parent['seed']} {name} {arguments}")
    return value_of(definition.type, generator, parent["trouble"])


def resolver_of(definition, name):
    def at_once(parents, step, context):
        return [resolve(parent, name, definition, context.arguments(step)) for parent in parents]

    async def later(parents, step, context):
        return at_once(parents, step, context)

    return Resolver(later if len(name) % 2 else at_once)


class Writer:
    def __init__(self, generator):
        self.generator = generator
        self.fragments = []

    def operation(self):
        kind = self.generator.choice(["query", "query", "mutation"])
        body = self.selection(SCHEMA.type_map[kind.title()], 3)
        uses = "always: count(plus: $number) @include(if: $yes) @skip(if: $no)"
        return f"{kind} ($yes: Boolean!, $no: Boolean! = false, $number: Int = 1) {{ {uses} {body} }}" + "".join(
            self.fragments
        )

    def selection(self, parent, depth):
        return " ".join(self.item(parent, depth) for _ in range(self.generator.randint(1, 4)))

    def item(self, parent, depth):
        choose = self.generator.choice
        directive = choose(["", "", "", "", "@include(if: $yes)", "@skip(if: $no)", "@skip(if: true)"])
        if depth and self.generator.random() < (0.6 if is_abstract_type(parent) else 0.15):
            related = parent.name not in ("Query", "Mutation")
            narrower = ["A", "B"] if is_abstract_type(parent) else [parent.name]
            on = SCHEMA.type_map[choose([*narrower, "Thing"] if related else narrower)]
            body = self.selection(on, depth - 1)
            if choose([True, False]):
                return f"... on {on.name} {directive} {{ {body} }}"
            self.fragments.append(f"\nfragment F{len(self.fragments)} on {on.name} {{ {body} }}")
            return f"...F{len(self.fragments) - 1} {directive}"
        fields = {name: get_named_type(field.type) for name, field in getattr(parent, "fields", {}).items()}
        name = choose(["__typename", *(name for name, named in fields.items() if depth or is_leaf_type(named))])
        if name == "count":
            plus = choose(["1", "2", "$number"])
            return f"count{plus.strip('$')}: count(plus: {plus}) {directive}"
        below = "" if name == "__typename" or is_leaf_type(fields[name]) else self.selection(fields[name], depth - 1)
        return f"{choose(['', '', f'other{name}:'])} {name} {directive} {below and f'{{ {below} }}'}"


async def ours(schema, text, variables, root):
    document = Document(schema, text, None, resolver_of)
    values = document.variables(variables)
    return await execute(document.plan(values), root, Context(values, Budget(2**30, 2**30)))


@pytest.mark.parametrize("seed", range(8))
async def test_data_errors_paths_and_nulls_are_the_same(seed):
    generator = random.Random(seed)
    with_errors = with_data = 0
    for _ in range(60):
        text = Writer(generator).operation()
        variables = {"yes": generator.random() < 0.7, "no": generator.random() < 0.3}
        variables |= generator.choice([{}, {}, {"number": 4}, {"number": None}])
        root = {"seed": generator.random(), "trouble": generator.choice([0, 0.02, 0.1])}
        expected = execute_sync(
            SCHEMA,
            parse(text),
            root,
            variable_values=variables,
            field_resolver=lambda parent, info, **arguments: resolve(
                parent, info.field_name, info.parent_type.fields[info.field_name], arguments
            ),
            type_resolver=lambda value, *_: value[TYPE_NAME],
        )
        data, failures = await ours(SCHEMA, text, variables, root)
        assert json.dumps(data) == json.dumps(expected.data), text
        found = [(list(each.path), getattr(each.error, "message", str(each.error))) for each in failures]
        assert sorted(found, key=str) == sorted(((e.path, e.message) for e in expected.errors or ()), key=str), text
        with_errors += bool(failures)
        with_data += data is not None
    assert with_errors > 10
    assert with_data > 10


async def test_introspection_is_the_same():
    text = get_introspection_query(specified_by_url=True, directive_is_repeatable=True, input_value_deprecation=True)
    assert await ours(GRAPHQL_SCHEMA, text, {}, {}) == (execute_sync(GRAPHQL_SCHEMA, parse(text)).data, [])
