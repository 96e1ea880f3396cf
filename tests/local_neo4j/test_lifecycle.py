import os
import shutil
import signal
import stat
import subprocess
import sys
from contextlib import ExitStack, suppress

import psutil
import pytest
from neo4j.exceptions import AuthError, DriverError, Neo4jError

from graph_api.errors import ExpectedError
from graph_api.local_neo4j.home import Home
from graph_api.local_neo4j.installing import ensure_jars
from graph_api.local_neo4j.locks import is_locked
from graph_api.settings import Settings
from graph_api.store.db.address import BoltAddress, bolt_address, builtin_pid
from tests.support.cypher import run_cypher
from tests.support.waiting import eventually, has_ended

pytestmark = pytest.mark.long

HOLDER = """
import sys
from graph_api.settings import Settings
from graph_api.store.db.address import bolt_address

with bolt_address(Settings(data_dir=sys.argv[1], neo4j_uri=None)) as address:
    print(address.uri, *sorted({"jgo", "httpx", "neo4j", "rich"} & set(sys.modules)), flush=True)
    sys.stdin.read()
"""


def settings_for(data_dir, **others):
    return Settings(data_dir=data_dir, neo4j_uri=None, **others)


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    """One store for the module, since making one is the slow part."""
    return settings_for(tmp_path_factory.mktemp("builtin") / "données 图 #1 (100%)")


@pytest.fixture
def start_holder(settings):
    """Starts a process that holds the server until its input is closed, as if in a terminal of its own."""
    with ExitStack() as stack:

        def start():
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
            command = [sys.executable, "-c", HOLDER, settings.data_dir]
            return stack.enter_context(subprocess.Popen(command, text=True, start_new_session=True, **pipes))

        yield start


def test_processes_starting_at_once_share_one_server_and_the_last_one_out_stops_it(settings, start_holder):
    holders = [start_holder() for _ in range(4)]
    uris = {holder.stdout.readline().split()[0] for holder in holders}
    java = psutil.Process(builtin_pid(settings))
    supervisor = java.parent()
    with bolt_address(settings) as address:
        assert uris == {address.uri}
        for holder, ending in zip(holders, [signal.SIGINT, signal.SIGHUP, signal.SIGKILL, signal.SIGTERM], strict=True):
            os.killpg(holder.pid, ending)
            holder.communicate()
        assert run_cypher(address, "RETURN 1") == [[1]]
        assert builtin_pid(settings) == java.pid
    assert builtin_pid(settings) is None
    assert has_ended(java)
    eventually(lambda: has_ended(supervisor))


class TestWhileHeld:
    @pytest.fixture(scope="class")
    @staticmethod
    def address(settings):
        with bolt_address(settings) as address:
            yield address

    def test_only_bolt_listens_and_only_on_loopback(self, settings, address):
        sockets = psutil.Process(builtin_pid(settings)).net_connections()
        (listening,) = [socket.laddr for socket in sockets if not socket.raddr]
        assert f"bolt://{listening.ip.removeprefix('::ffff:')}:{listening.port}" == address.uri
        assert address.uri.startswith("bolt://127.0.0.1:")

    def test_the_password_is_needed_and_only_its_owner_can_see_it(self, settings, address):
        home = Home.of(settings.data_dir)
        java = psutil.Process(builtin_pid(settings))
        assert stat.S_IMODE(home.password.stat().st_mode) == 0o600
        assert stat.S_IMODE(home.path.stat().st_mode) == 0o700
        assert address.password not in f"{address} {java.cmdline()} {java.environ()} {home.console_log.read_text()}"
        with pytest.raises(AuthError):
            run_cypher(BoltAddress(address.uri, "neo4j", "neo4j", "neo4j"), "RETURN 1")

    def test_nothing_is_reported_or_broadcast(self, address):
        values = dict(run_cypher(address, "SHOW SETTINGS YIELD name, value"))
        switches = ["dbms.usage_report", "dbms.fleet_manager", "server.fleet_discovery"]
        assert {values[f"{name}.enabled"] for name in switches} | {values["client.allow_telemetry"]} == {"false"}

    def test_joining_imports_nothing_heavy(self, address, start_holder):
        assert start_holder().stdout.readline().split() == [address.uri]

    def test_a_killed_server_comes_back_at_its_address_with_its_data(self, settings, address):
        run_cypher(address, "CREATE (:Survivor)")
        killed = builtin_pid(settings)
        os.kill(killed, signal.SIGKILL)
        eventually(lambda: builtin_pid(settings) not in (None, killed))
        with bolt_address(settings) as again:
            assert again == address
        assert run_cypher(address, "MATCH (node:Survivor) RETURN count(node)") == [[1]]

    def test_a_killed_supervisor_does_not_block_the_next_command(self, settings, address):
        orphan = psutil.Process(builtin_pid(settings))
        orphan.parent().kill()
        eventually(lambda: not is_locked(Home.of(settings.data_dir).supervisor_lock))
        with bolt_address(settings) as again:
            assert again == address
        eventually(lambda: has_ended(orphan))
        assert run_cypher(address, "RETURN 1") == [[1]]


def stops_logged(settings):
    return Home.of(settings.data_dir).console_log.read_text().count("Stopping...")


@pytest.mark.skipif(sys.platform != "linux", reason="it sets another process's limit")
def test_a_server_is_stopped_gently_only_if_it_can_write(settings):
    with bolt_address(settings) as address:
        run_cypher(address, "CREATE (:Kept {text: 'before the failure'})")
    assert stops_logged(settings) == 1

    with bolt_address(settings) as address:
        java = psutil.Process(builtin_pid(settings))
        # As a disk that is full for a moment: the write reaches the transaction log in part.
        logs = Home.of(settings.data_dir).data.glob("transactions/neo4j/neostore.transaction.*")
        limits = java.rlimit(psutil.RLIMIT_FSIZE)
        java.rlimit(psutil.RLIMIT_FSIZE, (max(file.stat().st_size for file in logs) + 1000, limits[1]))
        with pytest.raises((Neo4jError, DriverError)):  # the supervisor may notice first
            run_cypher(address, "UNWIND range(1, 500) AS number CREATE (:Lost {text: randomUUID()})")
        with suppress(psutil.NoSuchProcess):
            java.rlimit(psutil.RLIMIT_FSIZE, limits)
    assert stops_logged(settings) == 0

    with bolt_address(settings) as address:
        assert run_cypher(address, "MATCH (node:Kept|Lost) RETURN node.text") == [["before the failure"]]


def test_a_store_whose_password_file_is_lost_is_left_as_it_is(tmp_path):
    store = tmp_path / "neo4j/data/databases/neo4j"
    store.mkdir(parents=True)
    with pytest.raises(ExpectedError, match=r"password file .* is missing"), bolt_address(settings_for(tmp_path)):
        pass
    assert store.exists()


def test_a_killed_holder_leaves_no_process_behind(settings, start_holder):
    holder = start_holder()
    eventually(lambda: builtin_pid(settings))
    java = psutil.Process(builtin_pid(settings))
    supervisor = java.parent()
    holder.kill()
    eventually(lambda: has_ended(java) and has_ended(supervisor))
    assert builtin_pid(settings) is None


def test_a_failed_start_names_its_cause(settings):
    too_much = settings_for(settings.data_dir, neo4j_page_cache_mb=2**30)
    with pytest.raises(ExpectedError, match="exceeds physical memory") as raised, bolt_address(too_much):
        pass
    assert raised.value.code == "NEO4J_START_FAILED"
    assert builtin_pid(settings) is None


def test_a_data_folder_that_cannot_be_made_is_named(tmp_path):
    (tmp_path / "taken").touch()
    with pytest.raises(ExpectedError, match=r"Not a directory.*taken"), bolt_address(settings_for(tmp_path / "taken")):
        pass


def test_a_damaged_store_is_reported_and_not_served(tmp_path):
    settings = settings_for(tmp_path)
    with bolt_address(settings) as address:
        run_cypher(address, "CREATE (:Kept)")
    (tmp_path / "neo4j/data/databases/neo4j/neostore").write_bytes(b"damaged" * 4096)
    with pytest.raises(ExpectedError, match="Failed to load data") as raised, bolt_address(settings):
        pass
    assert raised.value.code == "NEO4J_START_FAILED"


def test_the_class_archive_is_built_and_used_and_a_damaged_one_is_ignored(tmp_path):
    jars = ensure_jars(settings_for(tmp_path))
    copy = tmp_path / "télé chargé" / jars.name
    shutil.copytree(jars, copy, ignore=shutil.ignore_patterns("classes*"))
    settings = settings_for(tmp_path, download_dir=copy.parent)
    with bolt_address(settings):
        eventually(lambda: any(copy.glob("*.jsa")))
    (archive,) = copy.glob("*.jsa")
    with bolt_address(settings):
        assert f"-XX:SharedArchiveFile={archive}" in psutil.Process(builtin_pid(settings)).cmdline()
        assert "archive" not in Home.of(tmp_path).console_log.read_text()
    archive.chmod(0o600)
    with archive.open("r+b") as file:
        file.seek(archive.stat().st_size // 2)
        file.write(b"damaged" * 100_000)
    with bolt_address(settings) as address:
        assert run_cypher(address, "RETURN 1") == [[1]]


def test_a_named_server_is_used_as_it_is(tmp_path):
    settings = Settings(data_dir=tmp_path, neo4j_uri="neo4j+s://db.example", neo4j_user="u", neo4j_password="secret")
    with bolt_address(settings) as address:
        assert address == BoltAddress("neo4j+s://db.example", "u", "secret", "neo4j")
    assert not any(tmp_path.iterdir())


def test_a_named_server_needs_its_password():
    settings = Settings(neo4j_uri="bolt://db.example", neo4j_password=None)
    with pytest.raises(ExpectedError, match="GRAPH_API_NEO4J_PASSWORD"), bolt_address(settings):
        pass
