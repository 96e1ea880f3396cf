"""The benchmarks keep up with the schema."""

import pytest
from graphql import parse, validate

from benchmarks.operations import FOLDER, explorer_pages, operations_in
from benchmarks.parts.everything import without_entry
from benchmarks.questions import rows_of
from graph_api.schema.root import GRAPHQL_SCHEMA


@pytest.mark.parametrize("file", sorted(FOLDER.glob("*.graphql")), ids=lambda file: file.stem)
def test_the_benchmarks_send_valid_operations(file):
    errors = {name: validate(GRAPHQL_SCHEMA, parse(each.text)) for name, each in operations_in(file).items()}
    assert errors and {name: found for name, found in errors.items() if found} == {}


def test_the_explorers_pages_are_benchmarked_with_their_fragments():
    errors = {name: validate(GRAPHQL_SCHEMA, parse(page.text)) for name, page in explorer_pages().items()}
    assert "Run" in errors and not any(errors.values())


def test_every_root_field_and_mutation_is_benchmarked():
    assert without_entry() == []


def test_our_answer_and_the_peers_are_equal_only_with_the_same_values():
    ours = {"run": {"rank": 1, "primary": {"value": 2.5}, "implementation": {"title": "a", "project": None}}}
    theirs = {"rank": 1, "value": 2.5, "implementation": [{"title": "a", "project": []}]}
    assert rows_of(ours) == rows_of({"runs": [theirs]}) != rows_of({"runs": [theirs | {"rank": 2}]})
