"""The ways to declare a field. Each says what it needs of a node, so that one statement can bring it all."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import orjson
import strawberry
from graphql import GraphQLField
from strawberry.annotation import StrawberryAnnotation
from strawberry.types.arguments import StrawberryArgument

from graph_api.schema.execution.context import Context
from graph_api.schema.execution.plan import Resolve, Resolver, Step, Values
from graph_api.schema.loading import listed, want_selected
from graph_api.store.model.graph import Kind, Link
from graph_api.store.read.refs import by_ref, only_match
from graph_api.store.read.shapes import Record, Seek, Shape

Arguments = Mapping[str, Any]

MANIFEST_COST = 5  # a manifest is read and parsed
_MOST_KEPT_PARSED = 4096  # characters of a manifest; parsed, it takes several times that


def resolver_of(definition: GraphQLField, name: str) -> Resolver:
    resolver: Resolver | None = definition.extensions["strawberry-definition"].metadata.get("resolver")
    return resolver or Resolver(lambda objects, step, context: [each.get(name) for each in objects])


def argument(name: str, declared: Any, description: str, default: Any = strawberry.UNSET) -> StrawberryArgument:
    return StrawberryArgument(name, name, StrawberryAnnotation(declared), description=description, default=default)


def field(
    description: str, resolver: Resolver, arguments: Sequence[StrawberryArgument] = (), name: str | None = None
) -> Any:
    made = strawberry.field(description=description, name=name, metadata={"resolver": resolver})
    made.arguments = list(arguments)
    return made


def part(description: str, name: str | None = None) -> Any:
    """The entry of a plain dict that has the field's GraphQL name; null if there is none."""
    return strawberry.field(description=description, name=name)


def optional_input(description: str) -> Any:
    return strawberry.field(default=strawberry.UNSET, description=description)


def needing(*properties: str) -> Callable[[Shape, Step], None]:
    return lambda shape, step: shape.properties.update(properties)


def stored(name: str, description: str, cost: int = 1) -> Any:
    """A property of the node, as it is."""
    return field(description, Resolver(column=name, want=needing(name), cost=cost))


def derived(value_of: Callable[[Any], Any], description: str, *, needs: Sequence[str] = (), **price: Any) -> Any:
    """A function of one object."""
    return batch(lambda objects, step, context: list(map(value_of, objects)), description, needs=needs, **price)


def batch(
    resolve: Resolve,
    description: str,
    *,
    needs: Sequence[str] = (),
    arguments: Sequence[StrawberryArgument] = (),
    **others: Any,
) -> Any:
    """A function of all the objects of a level. `others` go to `Resolver`."""
    return field(description, replace(Resolver(resolve, want=needing(*needs)), **others), arguments)


def manifest_of(record: Record) -> dict[str, Any] | None:
    parsed: dict[str, Any] | None = record.get("parsed")
    if parsed is None and (text := record["manifest"]):
        parsed = orjson.loads(text)
        if len(text) <= _MOST_KEPT_PARSED:
            record["parsed"] = parsed
    return parsed


def stored_json(name: str, description: str, cost: int = 1) -> Any:
    """A property that holds JSON text, which goes out without being parsed."""
    return derived(lambda record: record[name] and orjson.Fragment(record[name]), description, needs=[name], cost=cost)


def from_manifest(value_of: Callable[[dict[str, Any]], Any], description: str, length: int = 1) -> Any:
    """A function of the manifest; null while only the digest is known."""

    def value(record: Record) -> Any:
        manifest = manifest_of(record)
        return manifest and value_of(manifest)

    return derived(value, description, needs=["manifest"], cost=MANIFEST_COST, length=length)


def from_spec(path: str, description: str, then: Callable[[Any], Any] = lambda value: value, length: int = 1) -> Any:
    """The value at a dotted path of the manifest's `spec`; null where there is none."""
    keys = path.split(".")

    def value_of(manifest: dict[str, Any]) -> Any:
        value = manifest["spec"]
        for key in keys:
            if (value := value.get(key)) is None:
                return None
        return then(value)

    return from_manifest(value_of, description, length)


def link(followed: Link, description: str) -> Any:
    def want(shape: Shape, step: Step) -> None:
        want_selected(shape.linked(followed), step)

    return field(description, Resolver(column=followed, want=want))


def listing(
    kind: Kind,
    seek: Callable[[Arguments], Seek],
    description: str,
    *,
    resolve: Resolve = listed,
    needs: Sequence[str] = (),
    arguments: Sequence[StrawberryArgument] = (),
    **price: Any,
) -> Any:
    """Nodes that the parent's own statement brings. `resolve` gets them from `listed`."""

    def want(shape: Shape, step: Step) -> None:
        shape.properties.update(needs)
        shape.lists[step] = Shape(kind)
        want_selected(shape.lists[step], step)

    return field(description, Resolver(resolve, want=want, seek=seek, **price), arguments)


def found_by_ref(
    kind: Kind,
    description: str,
    ref: str = "A digest, or its first 8 or more hex digits.",
    seek: Callable[[str], Seek] | None = None,
) -> Any:
    find = seek or partial(by_ref, kind)

    def resolve(roots: Sequence[Record], step: Step, context: Context) -> Values:
        return [only_match(matches, context.arguments(step)["ref"]) for matches in listed(roots, step, context)]

    arguments = [argument("ref", str, ref)]
    return listing(kind, lambda given: find(given["ref"]), description, resolve=resolve, arguments=arguments)


def found_by(kind: Kind, key: StrawberryArgument, seek: Callable[[Arguments], Seek], description: str) -> Any:
    def resolve(roots: Sequence[Record], step: Step, context: Context) -> Values:
        return [matches[0] if matches else None for matches in listed(roots, step, context)]

    return listing(kind, seek, description, resolve=resolve, arguments=[key])
