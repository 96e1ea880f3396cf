"""Keyset pages. A cursor carries its log position, so later pages never shift."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any

import strawberry

from graph_api.errors import ExpectedError
from graph_api.schema.execution.context import Context
from graph_api.schema.execution.plan import Step, Values
from graph_api.schema.execution.pricing import MOST_ITEMS
from graph_api.schema.fields import Arguments, argument, batch, derived, listing
from graph_api.schema.loading import listed, want_selected
from graph_api.schema.positions import Cursor, foreign_cursor, read_cursor
from graph_api.store.model.graph import Kind, Link
from graph_api.store.read import lists
from graph_api.store.read.shapes import SORT_KEY, Record, Seek

PAGE_ARGUMENTS = (
    argument("first", int, f"How many items to return: 0 to {MOST_ITEMS}.", 20),
    argument("after", str | None, "The `endCursor` of the page before. It sets the whole operation's log position."),
)

Totals = Callable[[Sequence[Any]], Awaitable[list[int]]]


@dataclass(slots=True)
class Page:
    nodes: list[Any]
    more: bool
    resumed: bool
    cursor: Callable[[int], Cursor]  # of the node with this index
    total: int | None = None
    # If the total is not known: a function of every page's `parent`, the same for all the pages of a level.
    totals: Totals | None = None
    parent: Any = None


def page_size(given: Arguments) -> int:
    first: int = given["first"]
    if not 0 <= first <= MOST_ITEMS:
        message = f"Expected `first` to be 0 to {MOST_ITEMS}, found {first}. Use `after` to get the rest."
        raise ExpectedError("PAGE_SIZE_INVALID", message, ["first"])
    return first


def key_after(given: Arguments, order: str) -> str | None:
    return None if given.get("after") is None else read_cursor(given["after"], order).key


def number_after(given: Arguments, order: str, start: int = 0) -> int:
    key = key_after(given, order)
    if key is not None and not (key.isdigit() and len(key) <= 15):
        raise foreign_cursor()
    return start if key is None else int(key)


def keyset_page(
    nodes: list[Record], given: Arguments, order: str, position: int, totals: Totals, parent: Any = None
) -> Page:
    """`nodes` were read with a limit of one more than `first`."""
    first, resumed = given["first"], given.get("after") is not None
    more = len(nodes) > first

    def cursor(index: int) -> Cursor:
        return Cursor(position, order, nodes[index][SORT_KEY])

    return Page(nodes[:first], more, resumed, cursor, None if more or resumed else len(nodes), totals, parent)


def keyset_connection(
    kind: Kind,
    order: str,
    seek: Callable[[Arguments, int], Seek],
    totals: Callable[[Sequence[Record], Arguments, Context], Awaitable[list[int]]],
    description: str,
    *,
    needs: Sequence[str] = (),
    arguments: Sequence[Any] = (),
    **price: Any,
) -> Any:
    """A page that the parent's statement brings. `seek` also gets how many nodes to read; `needs` serves `totals`."""

    def resolve(parents: Sequence[Record], step: Step, context: Context) -> Values:
        found, given, position = listed(parents, step, context), context.arguments(step), context.view.size

        def count(counted: Sequence[Record]) -> Awaitable[list[int]]:
            return totals(counted, given, context)

        return [
            keyset_page(nodes, given, order, position, count, parent)
            for parent, nodes in zip(parents, found, strict=True)
        ]

    return listing(
        kind,
        lambda given: seek(given, page_size(given) + 1),
        description,
        resolve=resolve,
        needs=needs,
        arguments=[*arguments, *PAGE_ARGUMENTS],
        **price,
    )


def all_of(kind: Kind, description: str) -> Any:
    async def totals(roots: Sequence[Record], given: Arguments, context: Context) -> list[int]:
        return [await lists.count_of(context.view, kind)]

    def seek(given: Arguments, limit: int) -> Seek:
        return lists.all_of(kind, number_after(given, kind.label.lower()), limit)

    return keyset_connection(kind, kind.label.lower(), seek, totals, f"{description} In order of arrival.")


def linked_back(link: Link, description: str, **price: Any) -> Any:
    order = link.start.label.lower()

    async def totals(parents: Sequence[Record], given: Arguments, context: Context) -> list[int]:
        keys = [parent[link.end.key] for parent in parents]
        counts = await lists.totals(context.view, link.end, keys, link.follow_back(), {})
        return [counts[key] for key in keys]

    def seek(given: Arguments, limit: int) -> Seek:
        return lists.linked_back(link, number_after(given, order), limit)

    description = f"{description} In order of arrival."
    return keyset_connection(link.start, order, seek, totals, description, needs=[link.end.key], **price)


def in_log_order(parent: Kind, kind: Kind, whole: Seek, description: str) -> Any:
    """The pages of a list whose items each have a position of their own."""
    order = "position"

    async def totals(parents: Sequence[Record], given: Arguments, context: Context) -> list[int]:
        keys = [each[parent.key] for each in parents]
        counts = await lists.totals(context.view, parent, keys, whole.cypher, {})
        return [counts[key] for key in keys]

    def seek(given: Arguments, limit: int) -> Seek:
        return lists.by_position(whole, number_after(given, order, -1), limit)

    return keyset_connection(kind, order, seek, totals, f"{description} Oldest first.", needs=[parent.key])


def window(given: Arguments, order: str) -> slice:
    """For a list that is fixed at a position, so that a place in it is as good as a key."""
    start = number_after(given, order)
    return slice(start, start + page_size(given))


def page_at(nodes: list[Any], total: int, shown: slice, order: str, context: Context) -> Page:
    position = context.view.size
    return Page(
        nodes,
        total > shown.stop,
        shown.start > 0,
        lambda index: Cursor(position, order, str(shown.start + index + 1)),
        total,
    )


@strawberry.type(description="Where a page stands in its list. Lists are paged forwards only.")
class PageInfo:
    has_next_page: bool = derived(lambda page: page.more, "Whether there are items after this page.")
    has_previous_page: bool = derived(lambda page: page.resumed, "Whether this page was asked for with `after`.")
    start_cursor: str | None = derived(
        lambda page: str(page.cursor(0)) if page.nodes else None, "The cursor of the first item; null if there is none."
    )
    end_cursor: str | None = derived(
        lambda page: str(page.cursor(len(page.nodes) - 1)) if page.nodes else None,
        "The cursor of the last item; null if there is none. Pass it as `after` for the next page.",
    )


def _edges(page: Page) -> list[dict[str, Any]]:
    return [{"node": node, "page": page, "index": index} for index, node in enumerate(page.nodes)]


async def _total_counts(pages: Sequence[Page], step: Step, context: Context) -> Values:
    unknown = [page for page in pages if page.total is None]
    if unknown and unknown[0].totals:
        for page, total in zip(unknown, await unknown[0].totals([page.parent for page in unknown]), strict=True):
            page.total = total
    return [page.total for page in pages]


def connection_type(name: str, item: Any, items: str, *, counted: bool = True) -> Any:
    """`{name}Connection` and `{name}Edge`. `items` says what they hold, in the plural."""
    edge = _object_type(
        f"{name}Edge",
        f"One of the {items} in a page.",
        cursor=(
            str,
            derived(lambda edge: str(edge["page"].cursor(edge["index"])), "Pass it as `after` to go on from here."),
        ),
        node=(item, derived(lambda edge: edge["node"], "The item.", want=want_selected)),
    )
    total = batch(_total_counts, "How many items the whole list holds.", cost=10)
    return _object_type(
        f"{name}Connection",
        f"A page of {items}.",
        edges=(list[edge], derived(_edges, "The items, each with its cursor.", want=want_selected, paged=True)),  # type: ignore[valid-type]
        nodes=(list[item], derived(lambda page: page.nodes, "The items.", want=want_selected, paged=True)),
        page_info=(PageInfo, derived(lambda page: page, "How to get the next page.")),
        **({"total_count": (int, total)} if counted else {}),
    )


def _object_type(name: str, description: str, **fields: tuple[Any, Any]) -> Any:
    namespace = {key: declared for key, (_, declared) in fields.items()}
    namespace["__annotations__"] = {key: annotation for key, (annotation, _) in fields.items()}
    return strawberry.type(type(name, (), namespace), description=description)
