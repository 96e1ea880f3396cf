"""Finds nodes by an identifier or by their names, in an order that the log position alone decides."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import orjson

from graph_api.policy.dtypes import is_dtype
from graph_api.policy.gpu import is_model
from graph_api.policy.search import search_names, words_of
from graph_api.store.db.statements import statement
from graph_api.store.model import graph
from graph_api.store.model.descriptions import description_before
from graph_api.store.model.graph import Kind
from graph_api.store.model.records import url_key
from graph_api.store.read.filter_values import MOST_CHARACTERS, MOST_ITEMS, check_length
from graph_api.store.read.lineage import NodeRef
from graph_api.store.read.refs import by_ref_if_any
from graph_api.store.read.run_filter import run_filter
from graph_api.store.read.shapes import SORT_KEY, Record, Seek, Shape
from graph_api.store.read.view import View
from graph_api.store.views.run_lists import runs_page
from graph_api.store.views.view import DerivedView
from graph_api.store.write.change import Change
from graph_api.store.write.runs import NEVER, changed_runs
from graph_api.store.write.wordings import wordings_of

_BY_DIGEST = (
    *(kind for kind in graph.CORRECTABLE.values() if kind is not graph.ACTOR),
    graph.WORKLOAD,
    graph.OPERATION,
    graph.GROUP,
)
_NAMED = (graph.OPERATION, graph.PROJECT, graph.GPU, graph.RUN, graph.IMPLEMENTATION)
_HOLDS_WORDS = (
    "all(word IN $words WHERE node.names CONTAINS word) AND ($words = [] OR NOT node.names STARTS WITH $phrase) "
    "AND coalesce(node.namedUntil, at) >= at"
)
_LATER = statement("search/by_later_names", conditions=f"{graph.is_current('node')} AND {_HOLDS_WORDS}")
_SUBMISSION = "submission/"  # run pages put it before an id that the manifest may have bare


async def _update(change: Change) -> None:
    """Names a run while its implementation or workload is missing. Any other is found through those."""
    for run in await changed_runs(change):
        if (complete := run.complete_at(run.implementation, run.workload)) > run.at:
            for node in (run.node, *wordings_of(change.nodes, run.node)):
                if node.id is None:
                    change.nodes.set(node, {"names": _names_of_run(orjson.loads(node["manifest"]))})
                change.nodes.set(node, {"namedUntil": complete if complete < NEVER else None})


def _names_of_run(manifest: dict[str, Any]) -> str:
    metadata, native = manifest["metadata"], manifest["spec"].get("sourceNative", {})
    names = [metadata.get("title"), metadata["name"], native.get("externalId"), native.get("benchmark")]
    return search_names(*names, *(author.get("name") for author in metadata.get("authors", ())))


VIEW = DerivedView(_update, indexes={graph.RUN: ["names"]})


def _root(kinds: Sequence[Kind], *properties: str) -> Shape:
    return Shape(None, lists={number: Shape(kind, {kind.key, *properties}) for number, kind in enumerate(kinds)})


_IDENTIFIED = _root((*_BY_DIGEST, graph.RUN, graph.RUN, graph.RUN, graph.SNAPSHOT))
_BY_NAMES = _root((*_NAMED, graph.WORDING), "names")
_BY_NAMES.lists[len(_NAMED)].properties.update(("label", "key"))
_RUNS = _root([graph.RUN])
_SOURCES = Shape(graph.SOURCE, {"slug", "descriptions"})


async def search(view: View, text: str, limit: int) -> list[NodeRef]:
    """The first `limit` matches. A shorter list is always the start of a longer one."""
    found = dict.fromkeys(await identified(view, text, limit))
    if len(found) < limit and (words := words_of(text)):
        # A match may be in `found` already, but no more of them than `found` holds.
        found |= dict.fromkeys(await _named(view, words, limit))
        # One word leads to its runs through what it names, and so do several that name one thing.
        narrowing = any(is_model(word) or is_dtype(word) for word in words)
        if len(found) < limit and 1 < len(words) <= MOST_ITEMS and (narrowing or not found):
            runs = await _fetch(view, _RUNS, [runs_page(None, run_filter(text=text.strip()), None, limit)])
            found |= dict.fromkeys(ref for ref, _ in runs)
    return list(found)[:limit]


async def identified(view: View, text: str, limit: int) -> list[NodeRef]:
    """What `text` is the digest, run id, permalink, external id or upstream URL of. Each kind gives `limit` at most."""
    text = text.strip()
    check_length(text, "characters", MOST_CHARACTERS, ["text"])
    other_id = text.removeprefix(_SUBMISSION) if text.startswith(_SUBMISSION) else _SUBMISSION + text
    is_url = "://" in text
    seeks = [
        *(by_ref_if_any(kind, text) for kind in _BY_DIGEST),
        runs_page(None, run_filter(externalId=text), None, limit),
        runs_page(None, run_filter(externalId=other_id), None, limit),
        runs_page(None, run_filter(upstreamUrl=text), None, limit) if is_url else None,
        Seek(statement("search/snapshots_by_url"), "at", {"urlKey": url_key(text)}) if is_url else None,
    ]
    return list(dict.fromkeys(ref for ref, _ in await _fetch(view, _IDENTIFIED, seeks)))


async def _named(view: View, words: list[str], limit: int) -> list[NodeRef]:
    """A main name that is the text, then one that starts with it, then any names that hold all its words."""
    phrase = "".join(words)
    sources = await _sources(view, words)
    starting = [each for each in sources if each[1].startswith(phrase)]
    starting += await _by_names(view, [phrase] * len(_NAMED), [], phrase, limit)
    starting.sort(key=lambda match: not match[1].startswith(f"{phrase} "))
    holding = []
    if len(starting) < limit:
        # Implementations are too many to read through, so their name has to start with the first word.
        starts = [words[0] if kind is graph.IMPLEMENTATION else "" for kind in _NAMED]
        holding = sources + await _by_names(view, starts, words, phrase, limit)
    return [ref for ref, _ in chain(starting, holding)]


async def _by_names(
    view: View, starts: list[str], words: list[str], phrase: str, limit: int
) -> list[tuple[NodeRef, str]]:
    seeks = [
        Seek(_matching(kind, by_words=bool(words)), "at", {"start": start, "words": words, "phrase": phrase}, limit)
        for kind, start in zip(_NAMED, starts, strict=True)
    ]
    labels = [kind.label for kind in _NAMED]
    later = {
        "held": max(words or [phrase], key=len),
        "starts": dict(zip(labels, starts, strict=True)),
        "places": {label: place for place, label in enumerate(labels)},
        "words": words,
        "phrase": phrase,
    }
    found = [
        ((record["label"], record["key"]) if "label" in record else ref, record)
        for ref, record in await _fetch(view, _BY_NAMES, [*seeks, Seek(_LATER, "at", later, limit)])
    ]
    # Neo4j orders text by code point, as Python does.
    found.sort(key=lambda match: (labels.index(match[0][0]), match[1]["names"], match[1][SORT_KEY]))
    return [(ref, record["names"]) for ref, record in found]


def _matching(kind: Kind, *, by_words: bool) -> str:
    conditions = f"node.{'heldAt' if kind.late else 'at'} < at AND {_HOLDS_WORDS}"
    if kind is not graph.GPU:  # whose names follow from its key
        conditions += " AND coalesce(node.rewordedAt, at) >= at"
    walked = statement("search/by_names", label=kind.label, conditions=conditions)
    if by_words and kind.searched:
        return statement("search/by_rare_word", label=kind.label, conditions=conditions, walked=walked)
    return walked


async def _sources(view: View, words: list[str]) -> list[tuple[NodeRef, str]]:
    """A source's name can arrive after its slug, so it is read at the position."""
    found = []
    for source in await view.listed(_SOURCES, Seek(statement("search/sources"), "seq", {})):
        names = search_names(description_before(source["descriptions"], view.size).get("name"), source["slug"])
        if all(word in names for word in words):
            found.append(((graph.SOURCE.label, source["slug"]), names))
    return found


async def _fetch(view: View, root: Shape, seeks: Sequence[Seek | None]) -> list[tuple[NodeRef, Record]]:
    lists = await view.fetch(root, seeks)
    return [
        ((shape.kind.label, record[shape.kind.key]), record)
        for number, shape in root.lists.items()
        for record in lists.get(number, ())
        if shape.kind
    ]
