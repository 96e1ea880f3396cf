"""Asks every field of every record, from the schema itself, and leaves out only what says when something came."""

import json

from graphql import build_schema, get_named_type, is_abstract_type, is_leaf_type, is_required_argument

from graph_api.store.store import Store
from tests.support.api import Api
from tests.support.manual import ROOT

SCHEMA = build_schema((ROOT / "schema.graphql").read_text())
LISTS = "runs workloads implementations operations projects protocols environments gpus comparisonGroups sources"
# Positions and times, and what holds them. `restated` says which origin came first.
OF_THE_LOG = {"logIndex", "logEntry", "importedAt", "createdAt", "citation", "bundle", "provenance", "restated"}
IN_ORDER = {"ranking", "recordHistory", "aliases", "tags", "projects"}  # other lists go by arrival


def selection(type_, depth=3):
    fields = [
        f"{name} {_inner(name, get_named_type(field.type), depth - 1)}"
        for name, field in type_.fields.items()
        if name not in OF_THE_LOG and not any(map(is_required_argument, field.args.values()))
    ]
    return f"{{ {' '.join(fields)} }}"


def _inner(name, type_, depth):
    if is_leaf_type(type_):
        return ""
    if is_abstract_type(type_) or "id" in type_.fields:
        return "{ id }"
    if "pageInfo" in type_.fields:
        return "{ totalCount nodes { id } }" if name in IN_ORDER else "{ totalCount }"
    return selection(type_, depth) if depth else "{ __typename }"


def unordered(value):
    if isinstance(value, dict):
        return {key: each if key in IN_ORDER else unordered(each) for key, each in value.items()}
    return sorted(map(unordered, value), key=json.dumps) if isinstance(value, list) else value


async def every_answer(api):
    """By list, and then by id."""
    api = Api(Store(api.store.database, api.store.settings.model_copy(update={"max_cost": 10**9})))
    answers = {"counts": await api.data(f"{{ runCounts {selection(SCHEMA.type_map['RunCounts'])} }}")}
    for name in (*LISTS.split(), "snapshots", "leaders", "findings"):
        node = get_named_type(get_named_type(SCHEMA.query_type.fields[name].type).fields["nodes"].type)
        wanted = "{ id }" if name == "leaders" else selection(node)
        page = f"{name}(first: 100, after: $after) {{ pageInfo {{ hasNextPage endCursor }} nodes {wanted} }}"
        nodes = map(unordered, await api.pages(f"query($after: String) {{ {page} }}", name))
        answers[name] = {each.get("id") or json.dumps(each): each for each in nodes}
    return answers
