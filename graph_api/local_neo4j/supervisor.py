"""The detached process that keeps Neo4j running for as long as any process holds it."""

import os
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from graph_api.local_neo4j.home import Home, Status
from graph_api.local_neo4j.locks import try_lock
from graph_api.local_neo4j.memory import Memory
from graph_api.local_neo4j.server import Server, StartFailure

WATCH_SECONDS = 0.05
RETRY_SECONDS = 3


class Supervisor:
    def __init__(self, home: Home, jars: Path, memory: Memory, java_options: Sequence[str], holders: BinaryIO) -> None:
        self._home = home
        self._jars = jars
        self._memory = memory
        self._java_options = java_options
        self._holders = holders
        self._port = home.read_status().port

    def run(self) -> None:
        while self._held_after(0):
            try:
                self._run_server()
            except (StartFailure, OSError) as failure:
                with suppress(OSError):  # a full disk
                    self._home.write_status(Status(port=self._port, failure=str(failure)))
                self._held_after(RETRY_SECONDS)
        self._home.status.unlink(missing_ok=True)

    def _run_server(self) -> None:
        """Returns when Java has died or the last holder has left."""
        if lack := self._home.lack_of_space():
            raise StartFailure(lack)
        self._home.write_status(Status(port=self._port))
        server = Server(self._home, self._jars, self._memory, self._java_options, self._port)
        try:
            server.start()
            while not server.has_started():
                if not self._held_after(WATCH_SECONDS):
                    return
            self._home.write_status(Status(server.process.pid, self._port, ready=True))
            failed = server.watch_database()
            while server.process.poll() is None and self._held_after(WATCH_SECONDS):
                server.archive.advance()
                if failed.is_set():
                    server.process.kill()
        finally:
            server.archive.close()
            server.stop()

    def _held_after(self, seconds: float) -> bool:
        """Once nobody holds the server the lock is ours, and newcomers wait until this process has ended."""
        deadline = time.monotonic() + seconds
        while not try_lock(self._holders):
            if time.monotonic() >= deadline:
                return True
            time.sleep(WATCH_SECONDS)
        return False


def main(own_lock: str, home_path: str, jars: str, heap_mb: str, page_cache_mb: str, *java_options: str) -> None:
    if os.fork():
        os._exit(0)  # the child belongs to no holder, so none has to reap it or can take it down with its tree
    home = Home(Path(home_path))
    os.chdir(home.path)
    # Closed in this order, so that a newcomer let in by the holders' lock finds no supervisor.
    with home.holders_lock.open("ab") as holders, os.fdopen(int(own_lock), "ab"):
        Supervisor(home, Path(jars), Memory(int(heap_mb), int(page_cache_mb)), java_options, holders).run()


if __name__ == "__main__":
    main(*sys.argv[1:])
