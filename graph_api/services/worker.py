"""A second process that prepares the next batch of a long job, so that the job uses two cores."""

import asyncio
import gc
import multiprocessing
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Self


def tune_for_batches() -> None:
    # A batch is many small objects that live until it is written, and a thread takes in the next one meanwhile. By
    # default the collector would walk them again and again, and each reply from Neo4j would wait 5 ms for the thread.
    gc.freeze()
    gc.set_threshold(200_000)
    sys.setswitchinterval(0.0002)


class Worker[Given, Made]:
    """Calls `prepare`, one call at a time. The first runs in a thread, so a short job starts no process.

    The process is a fork, so `prepare` carries on from its own state. It ends with its parent, however that ends.
    """

    def __init__(self, prepare: Callable[[Given], Made]) -> None:
        self._prepare = prepare
        self._last: asyncio.Future[Made] | None = None
        self._child: tuple[BaseProcess, Connection] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._last:
            self._last.cancel()
        if self._child:
            self._child[0].kill()
            self._child[0].join()

    def submit(self, given: Given) -> asyncio.Future[Made]:
        """Call it once the call before has been awaited."""
        if self._last and not self._child:
            ours, theirs = multiprocessing.Pipe()
            process = multiprocessing.get_context("fork").Process(target=self._serve, args=(theirs, ours), daemon=True)
            process.start()
            theirs.close()
            self._child = process, ours
        self._last = asyncio.get_running_loop().run_in_executor(
            None, self._ask if self._child else self._prepare, given
        )
        return self._last

    def _ask(self, given: Given) -> Made:
        assert self._child
        self._child[1].send(given)
        made: Made | Exception = self._child[1].recv()
        if isinstance(made, Exception):
            raise made
        return made

    def _serve(self, parent: Connection, own_end: Connection) -> None:
        own_end.close()
        gc.freeze()  # the parent's garbage is the parent's to finalise
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        with suppress(EOFError, ConnectionError):
            while True:
                given = parent.recv()
                try:
                    made: Made | Exception = self._prepare(given)
                except Exception as error:
                    made = error
                parent.send(made)
