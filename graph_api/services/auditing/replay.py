"""Places the log's facts in the scratch graph. Every fact in the log was new when it came, so none is a repeat."""

from collections.abc import Callable, Sequence
from typing import Any

from graph_api.ledger.leaves import read_leaf
from graph_api.services.auditing.damage import Damage
from graph_api.services.auditing.deriving import derive
from graph_api.services.auditing.people import PLACERS
from graph_api.services.auditing.scratch import Scratch
from graph_api.store.model.records import project_record
from graph_api.store.write.change import Change, Entry
from graph_api.store.write.records import RecordBatch, keys_named


async def replay(
    scratch: Scratch, leaves: Sequence[tuple[int, bytes]], origin: str, found: Callable[[Damage], None]
) -> None:
    """A leaf may hold anything that someone has put there, so any exception is a finding."""
    facts: list[tuple[int, Entry[Any]]] = []
    for at, leaf in leaves:
        try:
            fact, time = read_leaf(leaf)
            if getattr(fact, "audience", None) not in (None, origin):
                found(Damage("Entry", str(at), f"it was signed for another log than {origin!r}"))
            body = leaf[len(b'{"fact":') : leaf.rindex(b',"kind":')]
            facts.append((at, Entry(fact, body, time, projection=project_record(fact))))
        except Exception as error:
            found(Damage("Entry", str(at), f"it is not a fact that this release can read: {error!r}"))
    for kind, wanted in keys_named(entry for _, entry in facts if entry.projection).items():
        await scratch.find(kind, wanted)
    records = RecordBatch(Change(scratch, 0, 0, ""))
    for at, entry in facts:
        try:
            if entry.projection:
                records.change.size = at
                records.apply(entry)
            else:
                await PLACERS[type(entry.fact)](scratch, entry.fact, at, str(entry.time))
        except Exception as error:
            found(Damage("Entry", str(at), f"it should have been refused: {str(error).rstrip('.')}"))
    await derive(scratch, [run for run, _ in records.new_runs.values()])
