"""Whatever is asked, the answer is data or an error that the client can act on."""

import json
from collections import Counter
from random import Random

import graphql
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from hypothesis_graphql import from_schema, nodes

from graph_api.schema.root import GRAPHQL_SCHEMA
from tests.faults.traffic import audited_size, knob

pytestmark = pytest.mark.long

TEXTS = [
    *("", " ", "\0", "a\0b", "\ud800", "\uffff", "\u202e\x1b[2J", "😀", "İß²٣", "x" * 9000, "é" * 40_000),
    *("'\"`\\$at {{lists}}", "%*?[(", "9" * 5000, "-1", "sha256:", "sha256:" + "0" * 64, "Run:", "Run:\0", ":"),
    *("ComparisonGroup:0", "http://[", "https://example.org/" + "x" * 9000, "W10", "e30", "{}", "[" * 2000, "a: *b"),
]
TIMES = [
    *("0000-01-01T00:00:00Z", "0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59.999999999-23:59"),
    *("1969-12-31T23:59:60Z", "2026-02-30T00:00:00Z", "2026-01-01T00:00:00+99:99", "2026-01-01T00:00:00Z", "٢٠٢٦"),
]
NUMBERS = [0, 1, 2, 500, 501, -1, 2**31 - 1, -(2**31), 2**53 - 1, -(2**53) + 1, 2**63, 10**400]
FAULTS = {"INTERNAL_ERROR", "DATABASE_UNAVAILABLE", "DEADLINE_EXCEEDED"}


def outcome(site, query, variables=None, **url_parameters):
    """The first error's code. Python's own JSON writes a lone surrogate as an escape, as a browser does."""
    body = json.dumps({"query": query, "variables": variables})
    headers = {"content-type": "application/json", "authorization": f"Bearer {site.token}"}
    answer = site.server.http.post("/graphql", content=body, headers=headers, params=url_parameters).json()
    codes = [error["extensions"]["code"] for error in answer.get("errors", [])]
    assert not FAULTS.intersection(codes), f"{codes} for {body[:1500]} {url_parameters}\n{site.server.log()[-2500:]}"
    return codes[0] if codes else "answered"


def values_of(kind, names):
    """A plausible value of this type, then others that differ from it in one place."""
    kind = graphql.get_nullable_type(kind)
    if graphql.is_list_type(kind):
        plausible, *others = values_of(kind.of_type, names)
        return [[plausible], [], [plausible] * 2000, *([plausible, other] for other in others)]
    if graphql.is_input_object_type(kind):
        return list(objects_of(kind.fields, names))
    if graphql.is_enum_type(kind):
        return list(kind.values)
    by_name = {"Int": [1, *NUMBERS], "Long": [1, *NUMBERS], "DateTime": [*TIMES, 0], "Boolean": [False, True]}
    return by_name.get(kind.name, names + TEXTS)


def objects_of(fields, names):
    choices = {name: values_of(field.type, names) for name, field in fields.items()}
    plausible = {name: choices[name][0] for name, field in fields.items() if graphql.is_non_null_type(field.type)}
    yield plausible
    yield from (plausible | {name: value} for name, values in choices.items() for value in values)


def every_root_argument(names):
    for operation, root in ("query", GRAPHQL_SCHEMA.query_type), ("mutation", GRAPHQL_SCHEMA.mutation_type):
        for name, field in root.fields.items():
            if field.args:
                declared = " ".join(f"${key}: {argument.type}" for key, argument in field.args.items())
                passed = " ".join(f"{key}: ${key}" for key in field.args)
                fields = getattr(graphql.get_named_type(field.type), "fields", ())
                selected = (
                    "{ totalCount nodes { __typename } }" if "nodes" in fields else "{ __typename }" * bool(fields)
                )
                text = f"{operation} ({declared}) {{ {name}({passed}) {selected} }}"
                yield from ((text, variables) for variables in objects_of(field.args, names))


@pytest.mark.parametrize("share", [0.06, 1])
def test_no_value_of_a_root_argument_gives_an_internal_error(site, share):
    cases = list(every_root_argument(site.names))
    outcomes = Counter(outcome(site, *case) for case in Random(1).sample(cases, int(len(cases) * share)))
    print(f"\n{outcomes.total()} requests: {dict(outcomes)}")
    assert outcomes["answered"] > outcomes.total() / 4


def test_no_position_gives_an_internal_error(site):
    positions = [*TIMES, *map(str, NUMBERS), *(text for text in TEXTS if len(text) < 6000 and text != "\ud800")]
    outcomes = {outcome(site, "{ runs { totalCount } }", asOf=position) for position in positions}
    assert outcomes == {"answered", "POSITION_INVALID"}


class _Aimed(graphql.Visitor):
    """Random strings name nothing and random page sizes are refused, so most are replaced."""

    def __init__(self, random, names):
        super().__init__()
        self._random, self._names = random, names

    def enter(self, node, *_):
        if not isinstance(node, graphql.ArgumentNode | graphql.ObjectFieldNode) or self._random.random() < 0.03:
            return None
        if node.name.value == "after":
            return graphql.REMOVE
        if node.name.value == "first":
            value = nodes.Int(self._random.randint(0, 4))
        elif isinstance(node.value, graphql.StringValueNode) and not node.name.value.startswith("observed"):
            value = nodes.String(self._random.choice(self._names if self._random.random() < 0.8 else TEXTS))
        else:
            return None
        return type(node)(name=node.name, value=value)


@pytest.mark.parametrize("examples", [15, knob("OPERATIONS", 1000)])
def test_no_generated_operation_gives_an_internal_error(site, scratch_server, examples):
    scalars = {
        "DateTime": st.sampled_from(TIMES).map(nodes.String),
        "Long": st.sampled_from(NUMBERS).map(nodes.Int),
    }
    operations = from_schema(graphql.print_schema(GRAPHQL_SCHEMA), custom_scalars=scalars, print_ast=lambda ast: ast)
    outcomes = Counter()

    @settings(max_examples=examples, phases=[Phase.generate])  # mutations change the store, so no shrinking
    @given(operations, st.integers())
    def ask(document, seed):
        outcomes[outcome(site, graphql.print_ast(graphql.visit(document, _Aimed(Random(seed), site.names))))] += 1

    ask()
    print(f"\n{outcomes.total()} operations: {dict(outcomes)}")
    assert outcomes["answered"] and audited_size(scratch_server[1])
