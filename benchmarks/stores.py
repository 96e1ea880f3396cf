"""A data folder with its built-in Neo4j running, and the product's commands on it."""

import asyncio
import os
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, AsyncExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from benchmarks.bench import BenchmarkError, Json
from benchmarks.servers import Server, data_of, free_port, resident_mb, started
from graph_api.schema.engine import Engine, Request
from graph_api.settings import Settings
from graph_api.store.db.address import BoltAddress, bolt_address, builtin_pid
from graph_api.store.db.database import Database, Rows
from graph_api.store.store import Store, open_store

GRAPH_API = str(Path(sys.executable).with_name("graph-api"))


def environment_for(folder: Path) -> dict[str, str]:
    """Whatever the caller's settings say, no server but the built-in one is touched."""
    ignored = ("GRAPH_API_NEO4J_URI", "GRAPH_API_URL", "GRAPH_API_TOKEN", "GRAPH_API_CACHE_MB")
    inherited = {name: value for name, value in os.environ.items() if name not in ignored}
    return inherited | {"GRAPH_API_DATA_DIR": str(folder)}


def graph_api(folder: Path, *arguments: object, program: str = GRAPH_API) -> tuple[str, float]:
    """Runs a command to its end. Returns its output and its seconds."""
    command = [program, *map(str, arguments)]
    start = time.perf_counter()
    done = subprocess.run(command, env=environment_for(folder), capture_output=True, text=True, check=False)
    seconds = time.perf_counter() - start
    if done.returncode:
        raise BenchmarkError(
            f"graph-api {arguments[0]} ended with {done.returncode}: {(done.stdout + done.stderr)[-600:]}"
        )
    return done.stdout.strip(), seconds


def serve(folder: Path, settings: Mapping[str, str], *, program: str = GRAPH_API) -> AbstractContextManager[Server]:
    port = free_port()
    log = folder.with_name(f"serve-{'uncached' if 'GRAPH_API_CACHE_MB' in settings else 'cached'}.log")
    return started([program, "serve", "--port", str(port)], environment_for(folder) | dict(settings), port, log)


class Neo4j:
    def __init__(self, settings: Settings, address: BoltAddress, runner: asyncio.Runner, stack: AsyncExitStack) -> None:
        self.folder = settings.data_dir
        self.address = address
        self.run = runner.run
        self._settings = settings
        self._stack = stack
        self._database = Database(address)
        stack.push_async_callback(self._database.close)

    @cached_property
    def store(self) -> Store:
        """Opening it makes this a store of ours, so the peer's Neo4j never does."""
        return self.run(self._stack.enter_async_context(open_store(self.address, self._settings)))

    @cached_property
    def _engine(self) -> Engine:
        return Engine(self.store)

    def cypher(self, statement: str, **parameters: Any) -> Rows:
        return self.run(self._database.rows(statement, parameters))

    def ask(self, query: str, **variables: Any) -> Json:
        """In this process, with caches off."""
        return data_of(self.run(self._engine.answer(Request(query, variables))).body)

    def log_size(self) -> int:
        return self.run(self.store.view()).size

    def serve(self, *, caches: bool) -> AbstractContextManager[Server]:
        return serve(self.folder, {} if caches else {"GRAPH_API_CACHE_MB": "0"})

    def resident_mb(self) -> float:
        pid = builtin_pid(self._settings)
        return resident_mb(pid) if pid else 0


def _settings_of(folder: Path) -> Settings:
    return Settings(data_dir=folder, neo4j_uri=None, cache_mb=0, deadline_seconds=600)


@contextmanager
def neo4j_in(folder: Path) -> Iterator[Neo4j]:
    with bolt_address(_settings_of(folder)) as address, neo4j_at(folder, address) as neo4j:
        yield neo4j


@contextmanager
def neo4j_at(folder: Path, address: BoltAddress) -> Iterator[Neo4j]:
    with asyncio.Runner() as runner:
        stack = AsyncExitStack()
        try:
            yield Neo4j(_settings_of(folder), address, runner, stack)
        finally:
            runner.run(stack.aclose())
