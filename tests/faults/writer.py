"""A process with two writers. Every writer sends the same runs, in an order of its own."""

import asyncio
import sys
from random import Random

from graph_api.cli.session import with_store
from tests.support import records


def runs(count):
    """Each with its parents, in source-native and strict groups."""
    for number in range(count):
        workload, kernel = records.workload(1 + number % 3), records.implementation(str(number % 17))
        source = "synthetic" if number % 2 else None
        run = records.run(1000 + number * 37 % 101, second=number, on=workload, of=kernel, source=source)
        yield run, workload, kernel


async def _write(store, seed, count):
    random = Random(seed)
    waiting = random.sample(list(runs(count)), count)
    while waiting:
        batch = [manifest for each in waiting[:5] for manifest in each] + list(records.PARENTS)
        random.shuffle(batch)
        await store.write(records.facts(*batch, file=f"synthetic-{seed % 4}"))
        del waiting[:5]


if __name__ == "__main__":
    seed, count = map(int, sys.argv[1:])
    with_store(lambda store: asyncio.gather(_write(store, 2 * seed, count), _write(store, 2 * seed + 1, count)))
