"""Neo4j hides a list for a moment when a commit has to move it. Here that moment lasts until the reader has met it."""

from graph_api.store.read import view
from graph_api.store.read.shapes import ListAbsentError
from tests.support import records as make
from tests.support.people import person

CODE = make.implementation("open", source=True)
RUNS = [make.run(value, second=value, of=CODE, logs=True) for value in (1, 200, 300)]
LEVELS = "{ runs { nodes { evidenceLevel } } }"
CONTESTS = "{ findings(kind: CONTESTED_LEADER) { totalCount } }"
READS = [
    ("Run", "states", LEVELS),
    ("Run", "states", "{ runs { nodes { rank } } }"),
    ("Source", "descriptions", "{ sources { nodes { name } } }"),
    ("Attestation", "standings", "{ attestations { nodes { standing } } }"),
    ("Attestation", "hidings", CONTESTS),
    ("SigningKey", "compromises", CONTESTS),
    ("SigningKey", "compromises", "{ attestations { nodes { signature } } }"),
]


async def rename(api, label, old, new):
    text = f"MATCH (node:{label}) WHERE node.{old} IS NOT NULL SET node.{new} = node.{old} REMOVE node.{old}"
    await api.store.database.transact(lambda transaction: transaction.rows(text))


async def test_a_reader_waits_for_a_list_that_a_commit_is_moving(api, monkeypatch):
    await api.write(*make.facts(*make.PARENTS, CODE, *RUNS))
    runner = await person(api, "Synthetic runner", "runner")
    await runner.new_key()
    await runner.rerun(RUNS[0].digest, "FAILED")
    size = (await api.store.view()).size
    await api.write(make.correction("retraction", "Run", RUNS[2].digest))
    rows, fetch = api.store.database.rows, view.View._fetch
    for number, (label, name, query) in enumerate(READS, 1):

        async def end_the_commit(*arguments, label=label, name=name):
            try:
                return await fetch(*arguments)
            except ListAbsentError:
                await rename(api, label, "moving", name)
                raise

        right = await api.data(query, as_of=size)
        api.store.reader.past_rankings.clear()
        await rename(api, label, name, "moving")
        monkeypatch.setattr(view.View, "_fetch", end_the_commit)
        uncached = query + " " * number
        assert await api.data(uncached, as_of=size) == right, query
        assert await rows("MATCH (node) WHERE node.moving IS NOT NULL RETURN node", {}) == [], query


async def test_a_list_that_stays_absent_is_a_coded_error(api, monkeypatch):
    monkeypatch.setattr(view, "_PAUSES_SECONDS", [0])
    await api.write(*make.facts(*make.PARENTS, CODE, *RUNS))
    await rename(api, "Run", "states", "lost")
    assert (await api.error(LEVELS))["code"] == "DATABASE_UNAVAILABLE"
