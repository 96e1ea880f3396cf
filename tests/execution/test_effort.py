"""A short operation cannot make checking and planning it long, and a large honest one passes."""

import pytest

from graph_api.errors import ExpectedError
from graph_api.schema.execution.documents import Document
from graph_api.schema.fields import resolver_of
from graph_api.schema.root import GRAPHQL_SCHEMA


def plan(text):
    document = Document(GRAPHQL_SCHEMA, text, None, resolver_of)
    return document.plan(document.variables({}))


def under_aliases(selections):
    aliases = " ".join(f'a{number}: node(id: "") {{ ...f }}' for number in range(200))
    return f"{{ {aliases} }} fragment f on Node {{ {selections} }} fragment g on Run {{ id }}"


DEAR = {
    "one list again and again": "{ " + "runs(first: 1) { nodes { id } } " * 150 + "}",
    "spreads below an interface": under_aliases("...g " * 1200),
    "inline fragments below an interface": under_aliases("...g " + "... on Run { id } " * 100),
}


@pytest.mark.parametrize("shape", DEAR)
def test_an_operation_that_repeats_itself_without_end_is_refused_with_the_cause(shape):
    with pytest.raises(ExpectedError, match="repeat") as refused:
        plan(DEAR[shape])
    assert refused.value.code == "LIMIT_EXCEEDED"


def test_sixty_components_may_each_bring_a_fragment_with_the_same_fields():
    spreads = " ".join(f"...f{number}" for number in range(60))
    fields = "id __typename title workload { id title operation { id } }"
    fragments = " ".join(f"fragment f{number} on Run {{ {fields} }}" for number in range(60))
    for parent in "runs { nodes { %s } }", 'search(text: "") { nodes { %s } }':
        assert {"workload", "operation"} <= {step.name for step in plan(f"{{ {parent % spreads} }} {fragments}").steps}
