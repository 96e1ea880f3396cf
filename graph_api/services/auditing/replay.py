"""Applies the log's facts to the scratch graph, with the write path's own functions."""

from collections.abc import AsyncIterator, Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from graph_api.ledger.leaves import read_leaf
from graph_api.services.auditing.damage import Damage
from graph_api.services.auditing.scratch import Scratch
from graph_api.services.worker import Worker
from graph_api.store.write.applying import applied, save, work_off
from graph_api.store.write.change import Change, Entry, entry_of
from graph_api.store.write.nodes import Nodes


class Read(NamedTuple):
    entries: list[tuple[int, Entry[Any]]]
    damage: list[Damage]


def read_entries(origin: str, leaves: Sequence[tuple[int, bytes]]) -> Read:
    """A leaf may hold anything that someone has put there, so any exception is a finding."""
    read = Read([], [])
    for at, leaf in leaves:
        try:
            fact, time = read_leaf(leaf)
            if getattr(fact, "audience", None) not in (None, origin):
                read.damage.append(Damage("Entry", str(at), f"it was signed for another log than {origin!r}"))
            read.entries.append((at, entry_of(fact, time, leaf[len(b'{"fact":') : leaf.rindex(b',"kind":')])))
        except Exception as error:
            read.damage.append(Damage("Entry", str(at), f"it is not a fact that this release can read: {error!r}"))
    return read


async def replay_all(
    scratch: Scratch, origin: str, batches: AsyncIterator[list[tuple[int, bytes]]], found: Callable[[Damage], None]
) -> None:
    """Another process reads each batch of leaves while this one applies the one before."""
    with Worker(partial(read_entries, origin)) as worker:
        reading = None
        async for leaves in batches:
            read = reading and await reading
            reading = worker.submit(leaves)
            if read:
                await replay(scratch, read, found)
        if reading:
            await replay(scratch, await reading, found)


async def replay(scratch: Scratch, read: Read, found: Callable[[Damage], None]) -> None:
    for damage in read.damage:
        found(damage)
    positions, done = [at for at, _ in read.entries], 0
    while done < len(positions):
        change = Change(Nodes(scratch, scratch.counts), positions[done])
        async for result in applied(change, [entry for _, entry in read.entries[done:]], Exception):
            if isinstance(result, Exception) or change.size == positions[done]:
                reason = str(result).rstrip(".") if isinstance(result, Exception) else "it says nothing new"
                found(Damage("Entry", str(positions[done]), f"it should have been refused: {reason}"))
            done += 1
            change.size = positions[min(done, len(positions) - 1)]
        await save(change)
        backlog = change.backlog
        while backlog:
            backlog = await work_off(Nodes(scratch, scratch.counts), change.start + 1, backlog)
