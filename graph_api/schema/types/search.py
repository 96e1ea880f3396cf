"""Search, and the counts that go beside a filter."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import strawberry

from graph_api.errors import ExpectedError
from graph_api.policy.refs import MOST_RUNS_NAMED
from graph_api.schema.connections import PAGE_ARGUMENTS, connection_type, page_at, page_size, window
from graph_api.schema.execution.context import Context
from graph_api.schema.execution.plan import Step, Values
from graph_api.schema.execution.pricing import MOST_ITEMS
from graph_api.schema.fields import argument, batch, derived, part
from graph_api.schema.loading import load_nodes
from graph_api.schema.scalars import Digest
from graph_api.schema.types.common import Node
from graph_api.schema.types.run_lists import FILTER, filter_of
from graph_api.services.tracing import runs_named
from graph_api.store.read.filter_values import MOST_CHARACTERS
from graph_api.store.read.shapes import Record
from graph_api.store.views.run_counts import divided_by, runs_by_category, runs_by_project
from graph_api.store.views.search import search

MOST_MATCHES = 2000  # a page reads all the matches before it

if TYPE_CHECKING:
    type SearchConnection = Any
else:
    SearchConnection = connection_type("Search", Node, "matches", counted=False)


async def _search(roots: Sequence[Record], step: Step, context: Context) -> Values:
    given = context.arguments(step)
    shown = window(given, "match")
    if shown.stop > MOST_MATCHES:
        message = f"A search can be paged through its first {MOST_MATCHES:,} matches. Add words, or filter `runs`."
        raise ExpectedError("LIMIT_EXCEEDED", message, ["after"])
    matches = await search(context.view, given["text"], shown.stop + 1)
    nodes = await load_nodes(step, context, matches[shown])
    return [page_at([nodes[ref] for ref in matches[shown]], len(matches), shown, "match", context)]


@strawberry.type(description="How many runs have one value.")
class Count:
    value: str | None = part("The value, as `RunFilter` takes it. Null for the runs where it is not known.")
    count: int = part("How many runs have it.")


def _counts(name: str, description: str) -> Any:
    def commonest_first(counts: Counter[str | None]) -> list[dict[str, Any]]:
        ordered = sorted(counts.items(), key=lambda item: (-item[1], item[0] or ""))
        return [{"value": value, "count": count} for value, count in ordered[:MOST_ITEMS]]

    return derived(lambda counts: commonest_first(divided_by(name, counts["categories"])), description, length=50)


async def _projects(counted: Sequence[Record], step: Step, context: Context) -> Values:
    [counts] = counted
    found = await runs_by_project(context.view, counts["filter"], page_size(context.arguments(step)))
    return [[{"value": slug, "count": runs} for slug, runs in found]]


@strawberry.type(
    description=f"How the runs that meet a filter divide. Each list has up to {MOST_ITEMS} values, commonest first."
)
class RunCounts:
    total: int = derived(lambda counts: sum(runs for _, runs in counts["categories"]), "How many runs meet the filter.")
    gpus: list[Count] = _counts("model", "By GPU model.")
    sources: list[Count] = _counts("source", "By the slug of the source that reported them.")
    families: list[Count] = _counts("family", "By the family of the workload's operation.")
    languages: list[Count] = _counts("language", "By the language that the implementation is written in.")
    dtypes: list[Count] = _counts("dtypes", "By the workload's dtypes. A run counts under each that it has.")
    licenses: list[Count] = _counts("license", "By the implementation's licence.")
    projects: list[Count] = batch(
        _projects,
        "By slug. With `leading: true`, these are the standings.",
        arguments=[PAGE_ARGUMENTS[0]],
        cost=200,
        length=50,
    )


async def _run_counts(roots: Sequence[Record], step: Step, context: Context) -> Values:
    wanted = filter_of(context.arguments(step))
    return [{"filter": wanted, "categories": await runs_by_category(context.view, wanted)}]


async def _runs_named(roots: Sequence[Record], step: Step, context: Context) -> Values:
    given = context.arguments(step)
    if not 1 <= given["limit"] <= MOST_RUNS_NAMED:
        raise ExpectedError("LIMIT_EXCEEDED", f"Expected 1 to {MOST_RUNS_NAMED:,}, found {given['limit']}.", ["limit"])
    return [await runs_named(context.view, given["text"], given["limit"])]


@strawberry.type
class SearchQuery:
    runs_named: list[Digest] = batch(
        _runs_named,
        "The run that a ref names, or else the runs of an external id, an upstream URL or a snapshot.",
        arguments=[argument("text", str, "Any of those."), argument("limit", int, "The most runs to give.", 20)],
        cost=10_000,
    )
    search: SearchConnection = batch(
        _search,
        "Digests, run ids, external ids and upstream URLs; then names, titles and aliases, best match first; "
        "then the runs that several words describe. An implementation's title must start with the first word, and a "
        "run is found by its own names only while its implementation or workload is not held. "
        f"The first {MOST_MATCHES:,} matches can be paged through.",
        arguments=[
            argument("text", str, f"Plain text of at most {MOST_CHARACTERS:,} characters. Nothing in it is syntax."),
            *PAGE_ARGUMENTS,
        ],
        cost=200,
    )
    run_counts: RunCounts = batch(
        _run_counts, "The runs that meet a filter, and how they divide.", arguments=[FILTER], cost=200
    )
