from pathlib import Path

from graphql import (
    build_schema,
    find_breaking_changes,
    is_enum_type,
    is_introspection_type,
    is_specified_scalar_type,
)

from graph_api.policy.standing import KINDS, STANDINGS
from graph_api.schema.root import GRAPHQL_SCHEMA, SCHEMA

COMMITTED = Path(__file__).parents[2] / "schema.graphql"


def test_the_committed_schema_is_the_generated_one():
    expected = SCHEMA.as_str() + "\n"
    assert COMMITTED.read_text(encoding="utf-8") == expected, "python -m graph_api.schema.root > schema.graphql"


def test_the_schema_holds_the_whole_contract(shared_data):
    contract = build_schema((shared_data.parent / "contract.graphql").read_text(encoding="utf-8"))
    assert [change.description for change in find_breaking_changes(contract, build_schema(SCHEMA.as_str()))] == []


def test_the_schema_describes_the_kinds_and_standings_that_the_rules_define():
    assert tuple(GRAPHQL_SCHEMA.get_type("AttestationKind").values) == KINDS
    assert tuple(GRAPHQL_SCHEMA.get_type("Standing").values) == STANDINGS


def test_everything_is_described():
    bare = []
    for name, named in GRAPHQL_SCHEMA.type_map.items():
        if is_introspection_type(named) or is_specified_scalar_type(named):
            continue
        members = named.values if is_enum_type(named) else getattr(named, "fields", {})
        parts = {name: named} | {f"{name}.{key}": member for key, member in members.items()}
        for key, member in members.items():
            parts |= {f"{name}.{key}({each})": given for each, given in getattr(member, "args", {}).items()}
        bare += [path for path, part in parts.items() if not part.description]
    assert bare == []
