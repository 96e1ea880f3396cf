"""Filters, `fastest`, `speedup` and histories give what looking at every run gives, at earlier positions too."""

from random import Random

import pytest

from tests.questions import kernels
from tests.questions.brute_force import Graph
from tests.support import records as make

# Neo4j plans each set of fields anew, so the quick test has one for each way of finding runs.
QUICK = [
    ("operation", "axes", "dtype", "gpu"),
    ("kernel", "license", "gpus"),
    ("commit", "snapshot", "language"),
    ("implementation", "workload"),
    ("leading", "gpu"),
    ("setRecord",),
]
FIELDS = sorted({"project", "tag", *(name for names in QUICK for name in names)})


async def check(graph, random, listed, counted, sides):
    for names in listed:
        await graph.check_list(graph.filter_like(random, names))
    for names in counted:
        await graph.check_counts(wanted := graph.filter_like(random, names))
        near = dict(list(random.choice(graph.passing(wanted)).axes.items())[:2])
        await graph.check_fastest(
            wanted, {name: size * random.choice([1, 1, 2]) for name, size in near.items() if size}
        )
    for run in random.sample(graph.runs, 5):
        await graph.check_history(run)
    return sum([await graph.check_speedup(*each, pairing) for each in sides for pairing in ("BEST", "SAME_KERNEL")])


async def test_a_synthetic_history(api):
    random = Random(16)
    facts = kernels.history(random, 150)
    for start in range(0, len(facts), 70):
        size = await api.write(*facts[start : start + 70])
    sides = [({"commit": kernels.NEW[:7]}, {"commit": kernels.OLD[:7]})]
    for position in (size, size - 1, size * 2 // 3, size // 3):
        graph = await Graph.read(api, position)
        assert await check(graph, random, QUICK, [QUICK[0], QUICK[4]], sides) > 0


@pytest.mark.long
async def test_the_export_and_ligers_results(api, export_file, shared_data):
    await api.load(export_file)
    await api.load(shared_data / "liger" / "all_benchmark_data.csv")
    random, loaded = Random(16), (await api.store.view()).size
    runs = (await Graph.read(api, loaded)).runs
    leaders = [run for run in runs if run.place == 0]
    retracted = dict.fromkeys(run.digest for run in random.sample(leaders, 200) + random.sample(runs, 200))
    size = await api.write(*(make.correction("retraction", "Run", digest) for digest in retracted))
    listed = [*QUICK, *([name] for name in FIELDS), *(random.sample(FIELDS, 3) for _ in range(8))]
    sides = [
        ({"kernel": "liger", "gpu": "A100"}, {"kernel": "huggingface", "gpu": "A100"}),
        ({"leading": True}, {"setRecord": True}),
    ]
    for position in (size, size - 150, loaded, max(run.at for run in runs) * 3 // 5):
        graph = await Graph.read(api, position)
        assert await check(graph, random, listed, [(), *QUICK], sides) > 0
