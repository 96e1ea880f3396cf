"""Lists of nodes other than runs, in log order, and the lengths of lists."""

from collections.abc import Collection, Mapping
from typing import Any

from graph_api.store.db.statements import statement
from graph_api.store.model.graph import IMPLEMENTATION_PROJECT, Kind, Link
from graph_api.store.read.shapes import Seek
from graph_api.store.read.view import View

ORIGINS = Seek(statement("lists/origins"), "at", {})
CORRECTIONS_OF_RUN = Seek(statement("lists/corrections_of_run"), "at", {})
PROJECTS_OF = Seek(statement("lists/projects_of", holds=IMPLEMENTATION_PROJECT.holds("parent", "node")), "slug", {})

MOST_LISTED = 20  # of a run's origins or corrections, where they are not paged: writers can add more without end


def by_position(whole: Seek, after: int, limit: int, direction: str = "ASC") -> Seek:
    """Part of a list that is in log order."""
    return Seek(statement("lists/by_position", match=whole.cypher, direction=direction), "at", {"after": after}, limit)


FIRST_ORIGINS = by_position(ORIGINS, -1, MOST_LISTED)
LAST_CORRECTIONS = by_position(CORRECTIONS_OF_RUN, -1, MOST_LISTED, "DESC")
LAST_OWN_CORRECTION = by_position(Seek(statement("lists/corrections_of_node"), "at", {}), -1, 1, "DESC")


def all_of(kind: Kind, after: int, limit: int) -> Seek:
    return Seek(statement("lists/all_of_label", label=kind.label), "seq", {"after": after}, limit)


def linked_back(link: Link, after: int, limit: int) -> Seek:
    return Seek(statement("lists/linked_back", match=link.follow_back()), "seq", {"after": after}, limit)


async def count_of(view: View, kind: Kind) -> int:
    match = statement("lists/last_of_label", label=kind.label)
    return int((await totals(view, None, [None], match, {}, "coalesce(max(node.seq), 0)"))[None])


async def totals(
    view: View,
    parent: Kind | None,
    keys: Collection[str | None],
    match: str,
    parameters: Mapping[str, Any],
    total: str = "count(node)",
) -> dict[Any, Any]:
    """An aggregate over the nodes that `match` finds, by parent key; under the key None if there is no parent."""
    found = f"MATCH (parent:{parent.label} {{{parent.key}: key}})" if parent else ""
    text = statement("reads/count", parent=found, match=match, total=total)
    return dict(await view.rows(text, parents=list(set(keys)), **parameters))
