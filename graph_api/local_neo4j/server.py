"""One run of Neo4j's Java process."""

import json
import subprocess
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

lazy from neo4j import Driver, GraphDatabase
lazy from neo4j.exceptions import AuthError, DatabaseError, DatabaseUnavailable, DriverError, Neo4jError

from graph_api.local_neo4j.class_archive import ClassArchive
from graph_api.local_neo4j.configuration import java_command, java_environment, neo4j_conf
from graph_api.local_neo4j.first_start import finish_first_start, password_for_start
from graph_api.local_neo4j.home import DATABASE, USER, Home, Status, bolt_uri
from graph_api.local_neo4j.locks import locked
from graph_api.local_neo4j.memory import Memory
from graph_api.local_neo4j.stopping import STOP_SECONDS
from graph_api.settings import APPLICATION

MAIN_CLASS = "org.neo4j.server.Neo4jCommunity"
CHECK_SECONDS = 3
WRITE_SECONDS = 15
_COUNT = "MATCH (node) RETURN count(node)"
_ON_A_LINE_OF_INPUT = ["/bin/sh", "-c", 'read -r line && exec "$@"', "sh"]


class StartFailure(Exception):
    pass


class Server:
    """Java inherits the supervisor's output, which is the console log."""

    def __init__(self, home: Home, jars: Path, memory: Memory, java_options: Sequence[str], port: int) -> None:
        self._home = home
        self._port = port
        self._console_start = _size(home.console_log)
        self._debug_start = _size(home.debug_log)
        self._environment = java_environment(jars) | {"NEO4J_HOME": str(home.path), "NEO4J_CONF": str(home.conf)}
        (home.conf / "neo4j.conf").write_text(neo4j_conf(memory, port))
        java = java_command(memory)
        self._password = password_for_start(home)
        self._answered = False
        main = [MAIN_CLASS, "--console-mode", f"--home-dir={home.path}", f"--config-dir={home.conf}"]
        self.archive = ClassArchive(home, jars, java, self._environment)
        command = [*java, *self.archive.java_options(), *java_options, *main]
        with locked(home.java_lock) as lock:
            self.process = subprocess.Popen(
                [*_ON_A_LINE_OF_INPUT, *command], stdin=subprocess.PIPE, env=self._environment, pass_fds=[lock.fileno()]
            )

    def start(self) -> None:
        """Java runs only once its id is on record, or a kill of the supervisor would leave one that nobody can find."""
        assert self.process.stdin
        with self.process.stdin as pipe:
            self._home.write_status(Status(self.process.pid, self._port))
            pipe.write(b"\n")

    def has_started(self) -> bool:
        if self.process.poll() is not None:
            raise StartFailure(cause_in(self._output()) or f"Java ended with status {self.process.returncode}.")
        if "INFO  Started." not in self._output():
            return False
        self._check_database()
        finish_first_start(self._home)
        self._answered = True
        return True

    def stop(self) -> None:
        """Gently only if a write has just succeeded.

        After a failed write, a gentle stop appends to the half-written transaction log, which recovery then refuses.
        A kill loses nothing: the next start recovers from that log.
        """
        if self._answered and self.process.poll() is None and self._can_write():
            self.process.terminate()
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(STOP_SECONDS)
        self.process.kill()
        self.process.wait()

    def _can_write(self) -> bool:
        written = threading.Event()

        def write() -> None:
            with suppress(DriverError, Neo4jError, OSError), self._driver() as driver:
                if _write_without_change(driver) and not self._home.lack_of_space():
                    written.set()

        writing = threading.Thread(target=write, daemon=True)
        writing.start()
        writing.join(WRITE_SECONDS)
        return written.is_set()

    def watch_database(self) -> threading.Event:
        """Set once the database has failed. After a failed write, Java lives on but refuses every transaction."""
        failed, driver = threading.Event(), self._driver()

        def watch() -> None:
            with driver:
                while self.process.returncode is None:
                    time.sleep(CHECK_SECONDS)
                    with suppress(DriverError, Neo4jError):
                        try:
                            _ask(driver)
                        except DatabaseError, DatabaseUnavailable:
                            failed.set()

        threading.Thread(target=watch, daemon=True).start()  # so that a stalled Java does not stall its supervisor
        return failed

    def _driver(self) -> Driver:
        return GraphDatabase.driver(bolt_uri(self._port), auth=(USER, self._password), user_agent=APPLICATION)

    def _check_database(self) -> None:
        """Neo4j says "Started" even when its database could not be opened."""
        try:
            with self._driver() as driver:
                _ask(driver)
        except AuthError:
            raise StartFailure(f"It refuses the password in {self._home.password}.") from None
        except (DriverError, Neo4jError) as error:
            raise StartFailure(cause_in(self._database_stack_trace()) or str(error)) from None

    def _database_stack_trace(self) -> str:
        """Of the last error that this run wrote to the debug log, which has a JSON object on each line."""
        lines = _text_after(self._home.debug_log, self._debug_start).splitlines()
        errors = [json.loads(line) for line in lines if '"level":"ERROR"' in line and line.endswith("}")]
        return next((str(error["stacktrace"]) for error in reversed(errors) if "stacktrace" in error), "")

    def _output(self) -> str:
        return _text_after(self._home.console_log, self._console_start)


def _ask(driver: Driver) -> None:
    with driver.session(database=DATABASE) as session:
        session.run(_COUNT).consume()


def _write_without_change(driver: Driver) -> bool:
    """Whether a transaction reached the log, as a new bookmark shows. Neo4j logs a value that is set to itself."""
    with driver.session(database=DATABASE) as session:
        session.run(_COUNT).consume()
        before = session.last_bookmarks().raw_values
        session.run("MATCH (node) UNWIND keys(node) AS key WITH * LIMIT 1 SET node[key] = node[key]").consume()
        return session.last_bookmarks().raw_values != before


def _size(log: Path) -> int:
    return log.stat().st_size if log.exists() else 0


def _text_after(log: Path, start: int) -> str:
    return log.read_bytes()[start:].decode(errors="replace")


def cause_in(log: str) -> str:
    """The root of the last Java exception, or else the last thing said."""
    lines = [line for line in log.splitlines() if line.strip() and not line[0].isspace()]
    causes = [line.removeprefix("Caused by: ") for line in lines if line.startswith("Caused by: ")]
    errors = [line.partition(" ERROR ")[2] for line in lines if " ERROR " in line]
    return "\n".join(causes[-1:] or errors[-1:] or lines[-3:])
