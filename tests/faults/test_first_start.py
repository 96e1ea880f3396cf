"""SIGKILL at any moment of a first start: of the download, of Neo4j making its files, and of the store's set-up."""

import subprocess
import threading
import time
from collections import Counter
from contextlib import suppress
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import cycle
from random import Random

import psutil
import pytest

from graph_api.local_neo4j.home import Home
from graph_api.local_neo4j.installing import ensure_jars
from graph_api.local_neo4j.jars import pinned_jars
from graph_api.settings import Settings
from graph_api.store.db.address import bolt_address, builtin_pid
from tests.faults.traffic import audited_size, knob
from tests.support.commands import GRAPH_API, environment, graph_api
from tests.support.cypher import run_cypher
from tests.support.records import PARENTS, run
from tests.support.waiting import eventually

KILLS_PER_FOLDER = 4
SCHEMA = "SHOW INDEXES YIELD type, labelsOrTypes, properties, state, owningConstraint"


@pytest.fixture
def mirror():
    """A Maven mirror on loopback, which serves the jars that this machine has."""
    folder = ensure_jars(Settings())
    files = {f"/{jar.maven_path}": str(folder / jar.name) for jar in pinned_jars()}

    class Handler(SimpleHTTPRequestHandler):
        def translate_path(self, path):
            return files[path]

        def log_message(self, *_):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 64

        def handle_error(self, *_):
            pass  # its clients are killed

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


class FirstImport:
    """Each kill is followed by the same command, so a folder also meets kills while it recovers from the last."""

    def __init__(self, folder, file, **variables):
        self.settings = Settings(data_dir=folder, neo4j_uri=None, neo4j_heap_mb=1024)
        self._file, self._variables = file, variables | {"neo4j_heap_mb": 1024}

    def kill_when(self, reached, victims):
        command, env = [GRAPH_API, "import", self._file], environment(self.settings, **self._variables)
        with subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as importer:
            eventually(lambda: importer.poll() is not None or reached(), 600)
            assert importer.poll() is None, importer.stderr.read()
            with suppress(psutil.NoSuchProcess):
                if pid := builtin_pid(self.settings):
                    java = psutil.Process(pid)
                    supervisor = java.parent()
                    # Once its supervisor is killed, Java passes to a process that is not ours.
                    if "supervisor" in victims and "graph_api.local_neo4j.supervisor" in supervisor.cmdline():
                        supervisor.kill()
                    if "Java" in victims:
                        java.kill()
            importer.kill()

    def finish(self):
        """Returns the size of the audited log, and the indexes."""
        with bolt_address(self.settings) as address:
            done = graph_api(self.settings, "import", self._file, **self._variables)
            assert done.returncode == 0, done.stdout + done.stderr
            return audited_size(self.settings), sorted(run_cypher(address, SCHEMA), key=str)


def holds(folder, pattern, count):
    def reached():
        with suppress(OSError):  # an unfinished folder is being cleared
            return len(list(folder.glob(pattern))) >= count

    return reached


def creating(folder, count):
    """Counts only the files of a Neo4j that starts from now on."""
    since, data = time.time(), Home.of(folder).data
    made = holds(data, "databases/*/neostore*", count)

    def reached():
        with suppress(OSError):
            return (data / "dbms/auth.ini").stat().st_mtime > since and made()

    return reached


@pytest.mark.long
def test_a_first_start_that_is_killed_at_any_moment_is_finished_by_the_same_command(tmp_path, mirror):
    random, file = Random(knob("SEED", 1)), tmp_path / "synthetic.json"
    file.write_text(f"[{', '.join(manifest.text for manifest in (*PARENTS, run(100)))}]")
    victims = cycle([("command",), ("command", "supervisor", "Java"), ("command", "supervisor")])
    kills = Counter()

    def kill(stage, command, reached):
        command.kill_when(reached, next(victims))
        kills[stage] += 1

    downloads, data = tmp_path / "downloads", tmp_path / "downloaded"
    command = FirstImport(data, file, download_dir=downloads, maven_url=mirror)
    for count in sorted(random.sample(range(1, len(pinned_jars())), 2 * KILLS_PER_FOLDER)):
        kill("download", command, holds(downloads, "*/*.jar", count))
    assert graph_api(command.settings, "import", file, download_dir=downloads, maven_url=mirror).returncode == 0
    whole = command.finish()  # no kill has touched this store
    files, indexes = len(list(Home.of(data).data.glob("databases/*/neostore*"))), len(whole[1])

    for number in range(knob("KILLS", 40) // KILLS_PER_FOLDER - 2):
        command = FirstImport(folder := tmp_path / str(number), file)
        for _ in range(2):
            kill("Neo4j's files", command, creating(folder, random.randrange(files)))
        made = 2  # Neo4j's own
        for _ in range(2):
            made += random.randint(1, indexes // 2 - 1)
            kill("indexes", command, holds(Home.of(folder).data, "databases/neo4j/schema/index/*/*", made))
        assert command.finish() == whole
    print(f"\nKills: {dict(kills)}; every folder ended with {whole[0]} audited log entries and {indexes} indexes")
