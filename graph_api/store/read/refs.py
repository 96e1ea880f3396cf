"""Finds a node by whatever a person has in hand: a digest, its start, a KernelIndex run id or a permalink."""

from collections.abc import Sequence

from graph_api.errors import ExpectedError
from graph_api.policy.refs import read_ref
from graph_api.store.db.statements import statement
from graph_api.store.model import graph
from graph_api.store.model.graph import Kind
from graph_api.store.read import filter_values
from graph_api.store.read.run_filter import OPERATIONS_CALLED, gpus_meant
from graph_api.store.read.shapes import SORT_KEY, Record, Seek, Shape
from graph_api.store.read.view import View, by_keys

_MOST_LISTED = 10


def by_ref(kind: Kind, ref: str, field: Sequence[str] = ("ref",)) -> Seek:
    digest_start, run_id = read_ref(ref)
    if not (digest_start or (run_id and kind is graph.RUN)):
        also = ", a KernelIndex run id or a permalink" if kind is graph.RUN else ""
        message = f"Expected a digest or its first 8 or more hex digits{also}, found {ref[:100]!r}."
        raise ExpectedError("REF_MALFORMED", message, field)
    if run_id:
        return Seek(statement("lists/run_by_index_id"), "digest", {"id": run_id}, _MOST_LISTED)
    if kind is graph.SNAPSHOT:
        return Seek(statement("lists/snapshots_by_prefix"), kind.key, {"prefix": digest_start}, _MOST_LISTED)
    key, since = ("key", "heldAt") if kind is graph.GROUP else ("digest", "at")
    text = statement("lists/by_prefix", label=kind.label, key=key, since=since)
    return Seek(text, key, {"prefix": digest_start}, _MOST_LISTED)


def operations_called(text: str) -> Seek:
    """By a ref, a name or an alias."""
    found = f"{OPERATIONS_CALLED}\nWITH named AS node LIMIT $limit"
    return Seek(found, "digest", {"operation": filter_values.operation(text)}, _MOST_LISTED)


def gpus_called(text: str) -> Seek:
    return Seek(f"UNWIND {gpus_meant('[$gpu]', 'gpu')} AS node", "seq", {"gpu": filter_values.gpu(text)})


def by_ref_if_any(kind: Kind, text: str) -> Seek | None:
    """For text that need not be a ref."""
    try:
        return by_ref(kind, text)
    except ExpectedError:
        return None


def only_match(matches: Sequence[Record], ref: str, field: Sequence[str] = ("ref",)) -> Record | None:
    if len(matches) > 1:
        listed = ", ".join(match[SORT_KEY] for match in matches)
        raise ExpectedError("REF_AMBIGUOUS", f"{ref!r} matches several records. Give one of: {listed}.", field)
    return matches[0] if matches else None


async def digest_of_ref(view: View, kind: Kind, ref: str, field: Sequence[str] = ("ref",)) -> str | None:
    match = only_match(await view.listed(Shape(kind), by_ref(kind, ref, field)), ref, field)
    return match[SORT_KEY] if match else None


async def copies_of(view: View, shape: Shape, digest: str) -> list[Record]:
    """Every snapshot of these bytes, oldest first."""
    return await view.listed(shape, by_keys(graph.SNAPSHOT, [digest], "digest")._replace(order="at"))
