"""Joining and leaving the built-in server."""

import fcntl
import random
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import BinaryIO

from graph_api.errors import ExpectedError
from graph_api.local_neo4j.home import HOST, Home, Status
from graph_api.local_neo4j.installing import ensure_jars
from graph_api.local_neo4j.locks import is_locked, locked, try_lock
from graph_api.local_neo4j.memory import memory_for
from graph_api.local_neo4j.stopping import POLL_SECONDS, java_pid, kill_java
from graph_api.settings import Settings

# Below the ports that the system hands out, so that no outgoing connection takes ours while Neo4j starts.
PORTS = range(20_000, 32_000)
SUPERVISOR = [sys.executable, "-P", "-m", "graph_api.local_neo4j.supervisor"]


@contextmanager
def hold(home: Home, settings: Settings) -> Iterator[int]:
    """Yields the Bolt port once the server answers on it."""
    with ExitStack() as stack:
        try:
            home.create()
            holders = stack.enter_context(home.holders_lock.open("ab"))
            with locked(home.gate_lock):
                fcntl.flock(holders, fcntl.LOCK_SH)  # waits while a supervisor is stopping its server
                stack.callback(_leave, home, holders)
            port = _port_when_ready(home, settings)
        except OSError as error:
            raise _start_failure(str(error)) from error
        yield port


def _start_supervisor(home: Home, settings: Settings) -> None:
    jars = ensure_jars(settings)
    memory = memory_for(settings)
    kill_java(home)  # one is there only if its supervisor was killed
    home.write_status(Status(port=_free_port(home.read_status().port)))
    home.console_log.unlink(missing_ok=True)
    arguments = [home.path, jars, memory.heap_mb, memory.page_cache_mb, *settings.neo4j_java_options.split()]
    with locked(home.supervisor_lock) as lock, home.console_log.open("ab") as log:
        subprocess.run(
            [*SUPERVISOR, *map(str, [lock.fileno(), *arguments])],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            pass_fds=[lock.fileno()],
            start_new_session=True,  # out of reach of this terminal's Ctrl-C
        )


def _free_port(previous: int) -> int:
    """The previous port comes first: holders that outlived a supervisor still use it."""
    for port in filter(None, [previous, *random.SystemRandom().sample(PORTS, 50)]):
        with suppress(OSError), socket.create_server((HOST, port)):
            return port
    raise _start_failure(f"No port of {HOST} could be opened.")


def _port_when_ready(home: Home, settings: Settings) -> int:
    """Starts a supervisor, once, whenever there is none: another's may be dying as this process arrives."""
    started = False
    while True:
        with locked(home.gate_lock):
            if not started and not is_locked(home.supervisor_lock):
                _start_supervisor(home, settings)
                started = True
            status = home.read_status()
        if status.ready and java_pid(home) == status.pid:
            return status.port
        failure = home.lack_of_space() or status.failure  # on a full disk the supervisor cannot say so
        if failure or (started and not is_locked(home.supervisor_lock)):
            raise _start_failure(f"{failure or 'Its supervisor ended.'}\nThe logs are in {home.logs}")
        time.sleep(POLL_SECONDS)


def _start_failure(cause: str) -> ExpectedError:
    return ExpectedError("NEO4J_START_FAILED", f"The built-in Neo4j did not start: {cause}")


def _leave(home: Home, holders: BinaryIO) -> None:
    """The last one out waits for the stop, so that the folder can be copied or removed afterwards."""
    if not home.run.exists():
        return  # the folder was removed; the supervisor still sees the lock go
    with locked(home.gate_lock):
        last = try_lock(holders)
        fcntl.flock(holders, fcntl.LOCK_UN)
        if last:
            with locked(home.supervisor_lock):
                kill_java(home)
                home.status.unlink(missing_ok=True)
