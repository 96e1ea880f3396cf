"""Files that manifests refer to by digest, and their text where a snapshot holds it."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import strawberry

from graph_api.importers.contents import text_with_digest
from graph_api.schema.execution.context import Context
from graph_api.schema.execution.plan import Step, Values
from graph_api.schema.fields import MANIFEST_COST, batch, manifest_of, part
from graph_api.schema.scalars import Digest
from graph_api.schema.types.sources import excerpts_of, want_excerpt
from graph_api.store.model import graph
from graph_api.store.read.lists import FIRST_ORIGINS
from graph_api.store.read.shapes import Record, Shape
from graph_api.store.read.view import by_keys


async def _texts(artifacts: Sequence[Record], step: Step, context: Context) -> Values:
    """The records that its manifest was read from may hold it, and so may a file with its digest."""
    kind, origin = graph.KINDS[artifacts[0]["ownerLabel"]], Shape(graph.ORIGIN)
    want_excerpt(origin, step)
    file = Shape(graph.SNAPSHOT, {"size", *origin.links[graph.ORIGIN_SNAPSHOT].properties})
    owners, files = await asyncio.gather(
        context.view.load(
            Shape(kind, lists={"origins": origin}), [each["owner"] for each in artifacts], [FIRST_ORIGINS]
        ),
        context.view.listed(file, by_keys(graph.SNAPSHOT, [each["digest"] for each in artifacts], "digest")),
    )
    places = [(key, each) for key, owner in owners.items() for each in owner["origins"]]
    places += [
        (each["digest"], {"span": (0, each["size"]), "private": False, graph.ORIGIN_SNAPSHOT: each})
        for each in files
        if not each["compression"]
    ]
    records = defaultdict[str, list[str]](list)
    for (key, _), record in zip(places, await excerpts_of([place for _, place in places], step, context), strict=True):
        records[key] += [record] if record else []
    wanted = [(each["digest"], each["owner"]) for each in artifacts]
    texts = await asyncio.to_thread(
        lambda: {
            (digest, owner): text_with_digest(digest, records[digest] + records[owner]) for digest, owner in set(wanted)
        }
    )
    return [texts[each] for each in wanted]


@strawberry.type(description="A file that a manifest refers to by digest.")
class Artifact:
    digest: Digest = part("The SHA-256 of its content.")
    uri: str | None = part("Where the manifest says that it is.")
    role: str = part("`logs`, `raw_samples`, `source` or `reference`.")
    text: str | None = batch(_texts, "Its text, if a snapshot here holds it and the caller may read that.", cost=200)


def artifact_field(
    listed_in: Callable[[dict[str, Any]], list[dict[str, Any]]], description: str, *, many: bool = False
) -> Any:
    """A field that gives the artifact, or with `many` the list, that `listed_in` finds in a manifest's spec."""

    def resolve(owners: Sequence[Record], step: Step, context: Context) -> Values:
        def of(owner: Record) -> Any:
            manifest, owned = manifest_of(owner), {"ownerLabel": step.parent_type, "owner": owner["digest"]}
            found = [each | owned for each in listed_in(manifest["spec"])] if manifest else []
            return found if many else next(iter(found), None)

        return list(map(of, owners))

    return batch(resolve, description, needs=["digest", "manifest"], cost=MANIFEST_COST, length=2 if many else 1)
