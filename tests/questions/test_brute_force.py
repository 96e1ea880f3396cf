"""Filters, `fastest`, `speedup` and histories give what looking at every run gives, at earlier positions too."""

from random import Random

import pytest

from tests.questions import kernels
from tests.questions.brute_force import Graph, plain
from tests.support import records as make

pytestmark = pytest.mark.long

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
COMMITS = ({"commit": kernels.NEW[:7]}, {"commit": kernels.OLD[:7]})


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


@pytest.mark.parametrize("earlier", [[2 / 3], [0.999, 1 / 3]])
async def test_a_synthetic_history(api, earlier):
    random = Random(16)
    facts = kernels.history(random, 150)
    for start in range(0, len(facts), 70):
        size = await api.write(*facts[start : start + 70])
    for position in (size, *(int(size * share) for share in earlier)):
        graph = await Graph.read(api, position)
        assert await check(graph, random, QUICK, [QUICK[0], QUICK[4]], [COMMITS]) > 0


async def retract_some(api, random):
    """Leaders and others. A quarter are reinstated afterwards. Returns the log's sizes along the way."""
    start = (await api.store.view()).size
    runs = (await Graph.read(api, start)).runs
    leaders, ranked = [run for run in runs if run.place == 0], [run for run in runs if run.rank]
    chosen = list(dict.fromkeys(run.digest for run in random.sample(leaders, 150) + random.sample(ranked, 150)))
    random.shuffle(chosen)
    retractions = [make.correction("retraction", "Run", digest, f"synthetic {start}") for digest in chosen]
    reinstatements = [make.correction("reinstatement", "Run", digest, f"synthetic {start}") for digest in chosen[::4]]
    return range(start, await api.write(*retractions, *reinstatements) + 1)


async def test_the_export_and_ligers_results(api, export_file, shared_data):
    random = Random(16)
    await api.write(*kernels.history(random, 150))  # neither real file has a rate
    await api.load(export_file)
    first = await retract_some(api, random)
    await api.load(shared_data / "liger" / "all_benchmark_data.csv")
    second = await retract_some(api, random)

    listed = [*QUICK, *([name] for name in FIELDS), *(random.sample(FIELDS, 3) for _ in range(8))]
    libraries = ({"kernel": "liger", "gpu": "A100"}, {"kernel": "huggingface", "gpu": "A100"})
    sides = [libraries, COMMITS, ({"leading": True}, {"setRecord": True}), ({"language": "python"}, {"gpu": "B200"})]
    importing = [first.start * 3 // 5, first.start * 4 // 5, (first.stop + second.start * 3) // 4]
    for position in (*importing, *first[::125], *second[::125], second[-1]):
        graph = await Graph.read(api, position)
        assert await check(graph, random, listed, [(), *QUICK], sides) > 0
    assert await graph.check_speedup(*libraries, "BEST") > 100

    described = [run for run in graph.passing({"gpu": "H100"}) if "rmsnorm" in plain(" ".join(run.has["operation"]))]
    found = await graph.ask('{ search(text: "rmsnorm H100", first: 500) { nodes { ... on Run { digest } } } }')
    assert described and {run.digest for run in described} <= {node.get("digest") for node in found["nodes"]}
