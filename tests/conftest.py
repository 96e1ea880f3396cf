import asyncio
import os
from contextlib import contextmanager
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from graph_api.cli.main import main
from graph_api.settings import Settings
from graph_api.store.db.address import bolt_address
from graph_api.store.store import open_store
from tests.support import plans
from tests.support.api import Api, wipe
from tests.support.commands import environment

settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: item.path.name == "test_plans.py")  # it reads what all the others sent


@pytest.fixture(scope="session", autouse=True)
def sent_statements():
    with plans.recording() as sent:
        yield sent


@pytest.fixture(scope="session")
def shared_data():
    folder = os.environ.get("GRAPH_API_TEST_DATA")
    if not folder:
        pytest.skip("GRAPH_API_TEST_DATA does not name the folder of real upstream files")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def export_file(shared_data):
    return shared_data / "kernelindex" / "catalog-2026-08-16-0022af0b.jsonl.zst"


@contextmanager
def _server(folder):
    settings = Settings(
        data_dir=folder, neo4j_uri=None, neo4j_heap_mb=1024, neo4j_page_cache_mb=256, deadline_seconds=60
    )
    with bolt_address(settings) as address:
        yield address, settings


@pytest.fixture(scope="session")
def scratch_server(tmp_path_factory):
    """The address and settings of the Neo4j behind `api`. Commands join it by `settings.data_dir`."""
    with _server(tmp_path_factory.mktemp("scratch")) as server:
        yield server


@pytest.fixture
async def api(scratch_server):
    """An empty store. Neo4j Community has one database, so each test starts by wiping it."""
    address, settings = scratch_server
    await wipe(address, settings)
    async with open_store(address, settings) as store:
        yield Api(store)


@pytest.fixture
def cli(api):
    """Runs `graph-api` on `api`'s store, in this process, and checks its exit status."""

    async def run(*arguments, status=0, stdin=None, **variables):
        variables |= {"deadline_seconds": api.store.settings.deadline_seconds}
        env = {"GRAPH_API_NEO4J_URI": None, "GRAPH_API_TOKEN": None} | environment(api.store.settings, **variables)
        result = await asyncio.to_thread(
            CliRunner().invoke, main, list(map(str, arguments)), input=stdin, env=env, catch_exceptions=False
        )
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture(scope="session")
def export_server(tmp_path_factory, export_file):
    with _server(tmp_path_factory.mktemp("export")) as server:
        yield server


@pytest.fixture(scope="session")
async def export_api(export_server, export_file):
    """The real export, with caches off. Tests share it, so they only read."""
    address, settings = export_server
    async with open_store(address, settings.model_copy(update={"cache_mb": 0})) as store:
        api = Api(store)
        api.report = await api.load(export_file)
        yield api
