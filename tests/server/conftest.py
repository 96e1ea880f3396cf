import pytest

from graph_api.store.store import open_store
from tests.support.api import Api, wipe
from tests.support.records import PARENTS, facts, run
from tests.support.serving import serving


@pytest.fixture(scope="module")
async def stocked(scratch_server):
    """A store of 30 runs that a module's tests share. They may add to it."""
    await wipe(*scratch_server)
    async with open_store(*scratch_server) as store:
        api = Api(store)
        await api.write(*facts(*PARENTS, *(run(1000 + number) for number in range(30))))
        yield api


@pytest.fixture(scope="module")
def server(stocked):
    listed = {"allowed_hosts": "api.example.org", "allowed_origins": "https://app.example.org/"}
    with serving(stocked.store.settings, **listed) as started:
        yield started
