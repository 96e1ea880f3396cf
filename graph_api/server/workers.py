"""The listening socket, and the processes that serve it."""

import errno
import logging
import multiprocessing
import os
import socket
import time
from contextlib import suppress
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess

import uvicorn

from graph_api.errors import ExpectedError
from graph_api.server.app import App, Shared
from graph_api.server.protocol import BoundedProtocol

_BACKLOG = 2048
_SPARE_SECONDS = 2

logger = logging.getLogger(__name__)


def listen(host: str, port: int) -> socket.socket:
    """Connections wait on it until a worker is ready."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=_BACKLOG)
    except (OSError, TypeError) as error:
        if isinstance(error, OSError) and error.errno == errno.EADDRINUSE:
            raise ExpectedError("PORT_IN_USE", f"Port {port} is in use on {host}. Pick another with --port.") from None
        raise ExpectedError("LISTEN_FAILED", f"Cannot listen on {host}:{port}: {error}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # accepted connections inherit it
    return listener


class _Worker(uvicorn.Server):
    def __init__(self, shared: Shared, number: int, parent: int | None) -> None:
        self._app = App(shared, number)
        self._parent = parent
        config = uvicorn.Config(
            self._app,
            interface="asgi3",
            lifespan="on",
            http=BoundedProtocol,
            backlog=_BACKLOG,
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=75,  # longer than proxies keep theirs, so that we never close one as it is reused
            timeout_graceful_shutdown=int(shared.settings.deadline_seconds) + _SPARE_SECONDS,
            ws_max_size=shared.settings.max_body_mb * 2**20,
            ws_per_message_deflate=False,
        )
        super().__init__(config)

    async def on_tick(self, counter: int) -> bool:
        if counter % 10 == 0:
            self._app.sample()
        orphaned = self._parent not in (None, os.getppid())
        return await super().on_tick(counter) or orphaned

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._app.service.stopping.set()  # or open event streams would hold up the shutdown
        await super().shutdown(sockets)


def _work(shared: Shared, listener: socket.socket, number: int, parent: int | None) -> None:
    with suppress(KeyboardInterrupt):  # uvicorn raises the signal again once it has shut down
        _Worker(shared, number, parent).run([listener])


def run_workers(shared: Shared, listener: socket.socket, count: int) -> None:
    """Serves until interrupted. One worker runs in this process; several are forked, and replaced if they die."""
    if count == 1:
        _work(shared, listener, 0, None)
        return

    def fork(number: int) -> BaseProcess:
        process = multiprocessing.get_context("fork").Process(
            target=_work, args=(shared, listener, number, os.getpid())
        )
        process.start()
        return process

    workers: list[BaseProcess] = []
    try:
        workers.extend(map(fork, range(count)))
        while True:
            wait([worker.sentinel for worker in workers])
            time.sleep(1)  # one that cannot start must not spin
            for number, worker in enumerate(workers):
                if not worker.is_alive():
                    logger.error("Worker %s ended with status %s. Starting another.", worker.pid, worker.exitcode)
                    workers[number] = fork(number)
    finally:
        listener.close()
        for worker in workers:
            worker.terminate()
        for worker in workers:
            worker.join()
