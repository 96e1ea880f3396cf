"""Finding and killing a Java process that another process started."""

import os
import signal
import time
from contextlib import suppress

from graph_api.local_neo4j.home import Home
from graph_api.local_neo4j.locks import is_locked

POLL_SECONDS = 0.02
STOP_SECONDS = 120  # for the last checkpoint; a killed server recovers from its transaction log


def java_pid(home: Home) -> int | None:
    # Java holds this lock for its whole life, so the id cannot have passed to another process.
    return home.read_status().pid if is_locked(home.java_lock) else None


def kill_java(home: Home) -> None:
    """Only a supervisor knows whether a gentle stop is safe: see `Server.stop`."""
    if (pid := java_pid(home)) is None:
        return
    with suppress(ProcessLookupError):
        os.kill(pid, signal.SIGKILL)
    deadline = time.monotonic() + STOP_SECONDS
    while is_locked(home.java_lock) and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS)
