"""Checks of what people type."""

import asyncio
import re
from collections.abc import Collection

from graph_api.errors import ExpectedError
from graph_api.ledger.facts import digest_in
from graph_api.ledger.salted import new_salt, salted_hash
from graph_api.store.model import graph
from graph_api.store.model.graph import Kind
from graph_api.store.read.refs import by_ref, copies_of, digest_of_ref
from graph_api.store.read.shapes import Shape
from graph_api.store.read.view import View

MOST_TEXT = 10_000
MOST_REASON = 2000

_COPY = Shape(graph.SNAPSHOT, {"id", "sender"})


def checked_text(text: str, field: str, most: int) -> str:
    if len(text) > most:
        raise ExpectedError("TOO_LARGE", f"Expected at most {most:,} characters, found {len(text):,}.", [field])
    if not text.strip():
        raise ExpectedError("BAD_TEXT", f"Expected some text as `{field}`, found none.", [field])
    if re.search("[\ud800-\udfff]", text):
        raise ExpectedError("BAD_TEXT", "The text holds half of a surrogate pair.", [field])
    return text


def sealed(text: str) -> tuple[str, str]:
    """The hash for the log, and its salt."""
    salt = new_salt()
    return salted_hash(text, salt), salt


async def named(
    view: View, kinds: Collection[Kind], ref: str, field: str, sender: str | None = None
) -> tuple[Kind, str]:
    """The one node of these kinds that a ref or a node's id names, with its key. Of like snapshots, the `sender`'s."""
    label, _, rest = ref.strip().partition(":")
    if labelled := [kind for kind in kinds if kind.label == label]:
        kinds, ref = labelled, rest
    if graph.ACTOR in kinds and re.fullmatch("[!-~]{1,128}", ref) and await view.load(Shape(graph.ACTOR), [ref]):
        return graph.ACTOR, ref
    if labelled == [graph.SNAPSHOT] and await view.load(Shape(graph.SNAPSHOT), [ref]):
        return graph.SNAPSHOT, ref
    tried = [kind for kind in kinds if kind is not graph.ACTOR]
    if graph.RUN in tried and "id" in by_ref(graph.RUN, ref, [field]).parameters:
        tried = [graph.RUN]  # only runs have KernelIndex ids
    keys = await asyncio.gather(*(digest_of_ref(view, kind, ref, [field]) for kind in tried))
    found = [(kind, key) for kind, key in zip(tried, keys, strict=True) if key]
    if len(found) == 1 and found[0][0] is graph.SNAPSHOT:
        copies = await copies_of(view, _COPY, digest_in(found[0][1]))
        meant = [each for each in copies if sender and each["sender"] == sender] or copies
        found = [(graph.SNAPSHOT, each["id"]) for each in meant]
    if len(found) > 1:
        listed = ", ".join(f"{kind.label}:{key}" for kind, key in found)
        raise ExpectedError("REF_AMBIGUOUS", f"{ref!r} matches several records. Give one of: {listed}.", [field])
    if not found:
        labels = " or ".join(kind.label for kind in kinds)
        raise ExpectedError("NOT_FOUND", f"No {labels} that is held here matches {ref[:100]!r}.", [field])
    return found[0]


async def key_named(view: View, kind: Kind, ref: str, field: str) -> str:
    return (await named(view, [kind], ref, field))[1]


async def property_of(view: View, kind: Kind, key: str, name: str) -> str:
    return str((await view.load(Shape(kind, {name}), [key]))[key][name])
