import pytest

from tests.support import records as make
from tests.support.people import person


@pytest.fixture
async def runs(api):
    """The digests of three synthetic runs of one group, fastest first."""
    made = [make.run(value, second=value) for value in (10, 20, 30)]
    await api.write(*make.facts(*make.PARENTS, *made))
    return [run.digest for run in made]


@pytest.fixture
def run(runs):
    return runs[0]


@pytest.fixture
async def author(api):
    return await person(api, "Synthetic author")


@pytest.fixture
async def peer(api):
    return await person(api, "Synthetic peer")


@pytest.fixture
async def maintainer(api):
    return await person(api, "Synthetic maintainer", "maintainer")


@pytest.fixture
async def runner(api):
    made = await person(api, "Synthetic runner", "runner")
    made.key_id = await made.new_key()
    return made


@pytest.fixture
def read(api):
    """Some fields of the node that a root field finds by ref."""

    async def read(root, ref, fields, **options):
        return (
            await api.data(f"query($ref: String!) {{ {root}(ref: $ref) {{ {fields} }} }}", {"ref": ref}, **options)
        )[root]

    return read
