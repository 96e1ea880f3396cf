"""Places the log's facts in the scratch graph. Every fact in the log was new when it came, so none is a repeat."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from graph_api.ledger.facts import ManifestFact
from graph_api.ledger.leaves import read_leaf
from graph_api.store import graph
from graph_api.store.auditing.damage import Damage
from graph_api.store.auditing.deriving import derive
from graph_api.store.auditing.people import PLACERS
from graph_api.store.auditing.scratch import Scratch
from graph_api.store.graph import Kind
from graph_api.store.projections.projection import Projection
from graph_api.store.writing.change import Change, Entry
from graph_api.store.writing.records import _Batch, _project


async def replay(
    scratch: Scratch, leaves: Sequence[tuple[int, bytes]], origin: str, found: Callable[[Damage], None]
) -> None:
    """A leaf may hold anything that someone has put there, so any exception is a finding."""
    facts: list[tuple[int, Entry[Any], Projection | None]] = []
    keys: dict[Kind, set[str]] = defaultdict(set)
    for at, leaf in leaves:
        try:
            fact, time = read_leaf(leaf)
            if getattr(fact, "audience", None) not in (None, origin):
                found(Damage("Entry", str(at), f"it was signed for another log than {origin!r}"))
            projection = None if type(fact) in PLACERS else _look_ahead(fact, keys)
            facts.append((at, Entry(fact, leaf[len(b'{"fact":') : leaf.rindex(b',"kind":')], time), projection))
        except Exception as error:
            found(Damage("Entry", str(at), f"it is not a fact that this release can read: {error!r}"))
    for kind, wanted in keys.items():
        await scratch.find(kind, wanted)
    records = _Batch(Change(scratch, 0, 0, ""))
    for at, entry, projection in facts:
        try:
            if projection:
                records.change.size = at
                records.apply(entry, projection)
            else:
                await PLACERS[type(entry.fact)](scratch, entry.fact, at, str(entry.time))
        except Exception as error:
            found(Damage("Entry", str(at), f"it should have been refused: {str(error).rstrip('.')}"))
    await derive(scratch, [run for run, _ in records.new_runs.values()])


def _look_ahead(fact: Any, keys: dict[Kind, set[str]]) -> Projection:
    projection = _project(fact)
    keys[projection.kind].add(projection.key)
    for edge in projection.edges:
        keys[edge.end].add(edge.key)
    if isinstance(fact, ManifestFact):
        keys[graph.SNAPSHOT].add(fact.origin.snapshot)
        keys[graph.SOURCE].update(filter(None, [fact.origin.source]))
    return projection
