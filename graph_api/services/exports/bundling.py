"""Gathers the log's entries about a run's lineage, with their proofs."""

from collections.abc import Iterator

from graph_api.errors import ExpectedError
from graph_api.ledger.bundle import bundle_text
from graph_api.services.exports.formats import LINEAGE_FORMATS
from graph_api.services.log_key import checkpoint
from graph_api.store.model import graph
from graph_api.store.read.lineage import Lineage, lineages_of
from graph_api.store.read.log import inclusion_proofs, leaves_at
from graph_api.store.read.refs import digest_of_ref
from graph_api.store.store import Store


async def export_run(store: Store, ref: str, form: str = "bundle") -> str:
    """`form` is `bundle` or one of `LINEAGE_FORMATS`."""
    view = await store.view()
    digest = await digest_of_ref(view, graph.RUN, ref)
    if digest is None:
        raise ExpectedError("NOT_FOUND", f"No run that is held here matches {ref!r}.", ["ref"])
    lineage = (await lineages_of(view, [digest], all_attestations=True))[digest]
    if form in LINEAGE_FORMATS:
        return LINEAGE_FORMATS[form](lineage, view.size)
    indexes = sorted({index for index in _positions(lineage) if index is not None and index < view.size})
    leaves = await leaves_at(store.database, indexes)
    proofs = await inclusion_proofs(store.database, indexes, view.size)
    entries = [(index, leaves[index], proofs[index]) for index in indexes]
    return bundle_text(digest, await checkpoint(store, view.size), entries)


def _positions(lineage: Lineage) -> Iterator[int | None]:
    for (label, _), record in lineage.nodes.items():
        if label == graph.ACTOR.label and record["title"]:  # it stands in for a file or the operator, and has no fact
            continue
        yield from (record.get(name) for name in ("at", "heldAt", "retiredAt", "erasedAt"))
        yield from (origin["at"] for origin in record.get("origins", ()))
        yield from (int(each.partition(" ")[0]) for each in record.get("descriptions") or ())
        yield from record.get("hidings") or ()
        yield from (record.get("compromises") or ())[::2]
