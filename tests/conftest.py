import asyncio
import os
import subprocess
from contextlib import contextmanager, nullcontext
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from graph_api.cli.main import main
from graph_api.settings import Settings
from graph_api.store.store import open_store
from tests.support import plans
from tests.support.api import Api, wipe
from tests.support.commands import environment
from tests.support.shared_server import shared_address
from tests.support.stand_ins import STAND_INS, running_its_commands

_WRITING = {"auditing", "released", "remote", "store", "local_neo4j", "senders"}
# A change of indexes makes Neo4j forget every plan, and the test of plans reads what all the others sent.
_LAST = {"test_indexes.py": 1, "test_set_up.py": 1, "test_upgrade.py": 1, "test_plans.py": 2}

settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")


def pytest_configure(config):
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each command that a test runs compiles every module again
    if config.option.markexpr == "not long":
        # These servers never last long enough to repay Java's optimising compiler, which takes a whole core.
        os.environ.setdefault("GRAPH_API_NEO4J_JAVA_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=240m")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    items.sort(key=lambda item: _LAST.get(item.path.name, 0))
    if config.pluginmanager.hasplugin("xdist"):
        for item in items:
            item.add_marker(pytest.mark.xdist_group(_group_of(item)))


def _group_of(item):
    """Tests of one group run in one worker, so that no store or server is made twice."""
    if "sent_statements" in item.fixturenames:
        return "last"
    if "export_server" in item.fixturenames:
        return "export"
    if "scratch_server" in item.fixturenames:
        # Each worker has a server, whose time goes on planning. So tests that send the same statements stay together.
        return "writing" if item.path.parent.name in _WRITING else "reading"
    return item.path.stem


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    test = f"{item.path.parent.name}/{item.path.name}::{item.originalname}"
    with running_its_commands(test) if test in STAND_INS.values() else nullcontext():
        return (yield)


@pytest.fixture(scope="session")
def run_folder(tmp_path_factory, request):
    """One for all workers."""
    own = tmp_path_factory.getbasetemp()
    return own.parent if hasattr(request.config, "workerinput") else own


@pytest.fixture(scope="session", autouse=True)
def own_statements(run_folder):
    with plans.recording() as sent:
        yield sent
    plans.hand_over(sent, run_folder)


@pytest.fixture(scope="session")
def sent_statements(own_statements, run_folder):
    """Those of every worker, once the others have finished."""
    return own_statements | plans.handed_over(run_folder, int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", 1)) - 1)


@pytest.fixture(scope="session")
def shared_data():
    folder = os.environ.get("GRAPH_API_TEST_DATA")
    if not folder:
        pytest.skip("GRAPH_API_TEST_DATA does not name the folder of real upstream files")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def export_file(shared_data):
    return shared_data / "kernelindex" / "catalog-2026-08-16-0022af0b.jsonl.zst"


@pytest.fixture
def small_disk(tmp_path):
    mount = ["mount", "-t", "tmpfs", "-o", "size=200m", "tmpfs", tmp_path]
    if subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("this account may not mount a tmpfs")
    yield tmp_path
    subprocess.run(["umount", "--lazy", tmp_path], check=True)


@contextmanager
def _server(folder, *conf_lines):
    settings = Settings(
        data_dir=folder, neo4j_uri=None, neo4j_heap_mb=1024, neo4j_page_cache_mb=256, deadline_seconds=60
    )
    with shared_address(settings, *conf_lines) as address:
        yield address, settings


@pytest.fixture(scope="session")
def scratch_server(tmp_path_factory):
    """The address and settings of the Neo4j behind `api`. Commands join it by `settings.data_dir`."""
    # Each test fills it anew, and Neo4j would plan every statement again for the new statistics.
    with _server(tmp_path_factory.mktemp("scratch"), "dbms.cypher.min_replan_interval=1h") as server:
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
def export_server(run_folder, export_file):
    with _server(run_folder / "export") as server:
        yield server


@pytest.fixture(scope="session")
async def export_api(export_server, export_file):
    """The real export, with caches off. Tests share it, so they only read."""
    address, settings = export_server
    async with open_store(address, settings.model_copy(update={"cache_mb": 0})) as store:
        api = Api(store)
        if (await store.view()).size == 0:  # or another worker has loaded it
            api.report = await api.load(export_file)
        yield api
