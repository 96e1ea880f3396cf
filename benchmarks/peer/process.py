"""Installs and starts the peer."""

import os
import shutil
import subprocess
from contextlib import AbstractContextManager
from pathlib import Path

from benchmarks.bench import BenchmarkError, say
from benchmarks.servers import Server, free_port, started
from benchmarks.stores import Neo4j

FOLDER = Path(__file__).parent


class Peer:
    def __init__(self, work: Path) -> None:
        if not shutil.which("npm"):
            raise BenchmarkError("Expected Node.js 26 or later and npm on PATH, to run the peer.")
        self._folder = work / "peer"
        self._environment = os.environ | {"NODE_ENV": "production"}
        self.node_version = subprocess.check_output(["node", "--version"], text=True).strip().removeprefix("v")
        self._install()

    def _install(self) -> None:
        self._folder.mkdir(exist_ok=True)
        for name in ("package.json", "schema.graphql", "server.js"):
            shutil.copy(FOLDER / name, self._folder)
        wanted, installed = (FOLDER / "package.json").read_text(), self._folder / "installed.json"
        if not installed.exists() or installed.read_text() != wanted:
            say("Installing the peer")
            command = ["npm", "install", "--engine-strict", "--no-package-lock", "--no-audit", "--ignore-scripts"]
            subprocess.run(command, cwd=self._folder, env=self._environment, stdout=subprocess.DEVNULL, check=True)
            installed.write_text(wanted)

    def serve(self, neo4j: Neo4j, *, caches: bool) -> AbstractContextManager[Server]:
        port = free_port()
        environment = self._environment | {
            "BOLT_URI": neo4j.address.uri,
            "BOLT_USER": neo4j.address.user,
            "BOLT_PASSWORD": neo4j.address.password,
            "PORT": str(port),
            "RESPONSE_CACHE": "on" if caches else "",
        }
        log = self._folder / f"serve-{'cached' if caches else 'uncached'}.log"
        return started(["node", str(self._folder / "server.js")], environment, port, log)
