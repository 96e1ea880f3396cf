"""Where records came from: sources, the files that were read, and the place of a run in them."""

from collections.abc import Sequence
from typing import Any

import orjson
import strawberry

from graph_api.client.api import file_path
from graph_api.policy.access import ACCESS_PROPERTIES, may_read
from graph_api.policy.refs import KERNELINDEX_RUNS
from graph_api.schema.connections import connection_type, linked_back
from graph_api.schema.execution.context import Context
from graph_api.schema.execution.plan import Step, Values
from graph_api.schema.fields import batch, derived, link, stored, stored_json
from graph_api.schema.scalars import JSON, DateTime, Digest, Long
from graph_api.schema.types import names
from graph_api.schema.types.common import Label, Node, entries
from graph_api.schema.types.retractions import Retractable
from graph_api.schema.types.run_lists import runs_of
from graph_api.store.db.files import excerpts
from graph_api.store.model import graph
from graph_api.store.model.descriptions import description_before
from graph_api.store.read.shapes import Record, Shape

PREVIEW_BYTES = 64 * 1024


def _said(name: str, description: str) -> Any:
    def resolve(sources: Sequence[Record], step: Step, context: Context) -> Values:
        said = {source["slug"]: source["descriptions"] for source in sources}
        values = {slug: description_before(each, context.view.size).get(name) for slug, each in said.items()}
        return [values[source["slug"]] or (source["slug"] if name == "name" else None) for source in sources]

    return batch(resolve, description, needs=["slug", "descriptions"])


@strawberry.type(description="Someone who reports runs or publishes files.")
class Source(Node):
    slug: str = stored("slug", "Its short, stable name.")
    name: str = _said("name", "Its display name; the slug while nothing else is known.")
    url: str | None = _said("url", "Where it publishes.")
    license: str | None = _said("license", "The licence of its results; null if it is not known.")
    attribution: str | None = _said("attribution", "The credit that it asks for.")
    terms: str | None = _said("terms", "Its terms of use, in short.")
    runs: names.RunConnection = runs_of(graph.SOURCE, "The runs that it reported.")
    snapshots: names.SnapshotConnection = linked_back(graph.SNAPSHOT_PUBLISHER, "The files that it published.")


def _download_urls(snapshots: Sequence[Record], step: Step, context: Context) -> Values:
    return [file_path(each["digest"]) if may_read(context.caller, each) else None for each in snapshots]


async def _previews(snapshots: Sequence[Record], step: Step, context: Context) -> Values:
    def opening(snapshot: Record) -> Record:
        end = PREVIEW_BYTES if snapshot["compression"] else min(snapshot["size"], PREVIEW_BYTES)
        return {"span": (0, end), "private": False, graph.ORIGIN_SNAPSHOT: snapshot}

    return await excerpts_of(list(map(opening, snapshots)), step, context)


@strawberry.type(description="One upstream file as one sender brought it. Its bytes never change.")
class Snapshot(Retractable, Node):
    digest: Digest = stored("digest", "The SHA-256 of the file as it was given, compressed or not.")
    name: str = stored("name", "The file's name.")
    size: Long = stored("size", "Its size in bytes, as given.")
    url: str | None = stored("url", "Where it was fetched from, or can be.")
    commit: str | None = stored("commit", "The commit that it was read at.")
    importer: str = stored("importer", "The importer that read it.")
    importer_version: str = stored("importerVersion", "That importer's version.")
    imported_at: DateTime = stored("importedAt", "When it entered the log.")
    log_index: Long = stored("at", "The position in the log of its fact.")
    download_url: str | None = batch(
        _download_urls,
        "Where its bytes are served, relative to the server. Null for a caller who may not read them.",
        needs=["digest", *ACCESS_PROPERTIES],
    )
    preview: str | None = batch(
        _previews,
        f"Its first {PREVIEW_BYTES // 1024} KiB as text, unpacked. Null for a caller who may not read it.",
        needs=["digest", "size", "compression", *ACCESS_PROPERTIES],
        cost=100,
    )
    publisher: Source | None = link(graph.SNAPSHOT_PUBLISHER, "Who published the file, which may not be who ran it.")
    sender: names.Actor | None = link(graph.SNAPSHOT_SENDER, "Who sent it through the API. Null for the operator.")
    public: bool = stored(
        "public", "Whether anyone may read its bytes and excerpts. Otherwise only its sender and the maintainers may."
    )
    erased: bool = stored("erased", "Whether its bytes are destroyed. Its runs and their proofs stay.")
    runs: names.RunConnection = runs_of(graph.SNAPSHOT, "The runs that were read from it.")


def want_excerpt(shape: Shape, step: Step) -> None:
    shape.properties.update(("span", "private"))
    shape.linked(graph.ORIGIN_SNAPSHOT).properties.update(("digest", "compression", *ACCESS_PROPERTIES))


async def excerpts_of(origins: Sequence[Record], step: Step, context: Context) -> Values:
    def place(origin: Record) -> tuple[str, bool, Sequence[int]] | None:
        snapshot = origin[graph.ORIGIN_SNAPSHOT]
        shown = origin["span"] and may_read(context.caller, snapshot) and (context.caller or not origin["private"])
        return (snapshot["digest"], bool(snapshot["compression"]), origin["span"]) if shown else None

    places = [place(origin) for origin in origins]
    context.budget.expect(sum(end - start for _, _, (start, end) in filter(None, places)))
    found = iter(await excerpts(context.store.database, [each for each in places if each]))
    return [each and next(found).decode(errors="replace") for each in places]


@strawberry.type(description="One route by which a run arrived.")
class Origin:
    source: Source | None = link(graph.ORIGIN_SOURCE, "Who reported the run. Null when the file names nobody.")
    external_id: str | None = stored("externalId", "The source's own id of the run.")
    snapshot: Snapshot = link(graph.ORIGIN_SNAPSHOT, "The file that it was read from.")
    locator: str = stored("locator", "Where in that file: a line number or a JSON pointer.")
    url: str | None = stored(
        "url",
        "The closest upstream page, pinned to a commit where one is known: the run's own link, else its "
        "implementation's, its source's or its harness's.",
    )
    kernel_index_url: str | None = derived(
        lambda origin: origin["indexId"] and KERNELINDEX_RUNS + origin["indexId"],
        "The run's permalink at KernelIndex, if the file gives its id.",
        needs=["indexId"],
    )
    published_at: DateTime | None = stored("publishedAt", "When the file says that the run was published.")
    claims: list[Label] = derived(
        lambda origin: entries(orjson.loads(origin["claims"] or "{}")),
        "What the file says outside any manifest, such as the names and licence on a saved run page.",
        needs=["claims"],
        length=6,
    )
    restated: JSON | None = stored_json(
        "restated", "The metadata that this file gives the run, if the run was held already."
    )
    excerpt: str | None = batch(
        excerpts_of,
        "The record exactly as the file has it. Null for a caller who may not read the snapshot.",
        want=want_excerpt,
        cost=100,
    )
    log_index: Long = stored("at", "The position in the log of the fact that brought it.")


OriginConnection = connection_type("Origin", Origin, "origins")
