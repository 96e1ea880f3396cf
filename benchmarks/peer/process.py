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
_OLDEST_NODE = 22


class Peer:
    def __init__(self, work: Path) -> None:
        self._node = _node(work / "node")
        self._folder = work / "peer"
        self._environment = os.environ | {
            "NODE_ENV": "production",
            "PATH": f"{self._node.parent}{os.pathsep}{os.environ['PATH']}",
        }
        self.node_version = _version_of(self._node)
        self._install()

    def _install(self) -> None:
        self._folder.mkdir(exist_ok=True)
        for name in ("package.json", "schema.graphql", "server.js"):
            shutil.copy(FOLDER / name, self._folder)
        wanted, installed = (FOLDER / "package.json").read_text(), self._folder / "installed.json"
        if not installed.exists() or installed.read_text() != wanted:
            say("Installing the peer")
            command = ["npm", "install", "--no-package-lock", "--no-audit", "--no-fund", "--ignore-scripts"]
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
        return started([str(self._node), str(self._folder / "server.js")], environment, port, log)


def _node(prefix: Path) -> Path:
    found = shutil.which("node")
    if found and int(_version_of(Path(found)).partition(".")[0]) >= _OLDEST_NODE:
        return Path(found)
    own = prefix / "bin" / "node"
    if not own.exists():
        if not shutil.which("micromamba"):
            raise BenchmarkError(f"Expected Node.js {_OLDEST_NODE} or later on PATH, or micromamba to install it.")
        say("Installing Node.js")
        options = ["--quiet", "--yes", "--prefix", str(prefix), "--channel", "conda-forge"]
        subprocess.run(
            ["micromamba", "create", *options, f"nodejs={_OLDEST_NODE}"], stdout=subprocess.DEVNULL, check=True
        )
    return own


def _version_of(node: Path) -> str:
    return subprocess.check_output([node, "--version"], text=True).strip().removeprefix("v")
