"""Gathers the log's entries about a run's lineage, with their proofs."""

from collections.abc import Iterator

from graph_api.ledger.bundle import bundle_text
from graph_api.services.cosigned import cosigned_checkpoint, cosigned_size
from graph_api.store.model import graph
from graph_api.store.read.lineage import Lineage, lineages_of
from graph_api.store.read.log import inclusion_proofs, leaves_at
from graph_api.store.read.view import View
from graph_api.store.store import Store


async def bundle_of(store: Store, view: View, digest: str) -> str:
    """Under the last cosigned checkpoint, if nothing about the run came after that."""
    lineage = (await lineages_of(view, [digest], all_attestations=True))[digest]
    indexes = sorted({index for index in _positions(lineage) if index is not None and index < view.size})
    size = await cosigned_size(store, indexes[-1] + 1, view.size)
    leaves = await leaves_at(store.database, indexes)
    proofs = await inclusion_proofs(store.database, indexes, size)
    entries = [(index, leaves[index], proofs[index]) for index in indexes]
    return bundle_text(digest, await cosigned_checkpoint(store, size), entries)


def _positions(lineage: Lineage) -> Iterator[int | None]:
    for (label, _), record in lineage.nodes.items():
        if label == graph.ACTOR.label and record["title"]:  # it stands in for a file or the operator, and has no fact
            continue
        yield from (record.get(name) for name in ("at", "heldAt", "saidAt", "publicAt", "retiredAt", "erasedAt"))
        yield from (origin["at"] for origin in record.get("origins", ()))
        yield from (int(each.partition(" ")[0]) for each in record.get("descriptions") or ())
        yield from record.get("hidings") or ()
        yield from (record.get("compromises") or ())[::2]
