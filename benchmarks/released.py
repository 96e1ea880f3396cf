"""The released version as a baseline: its commit, from this repository's history, in an environment of its own."""

import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import orjson

from benchmarks.bench import Bench, BenchmarkError, say
from benchmarks.stores import GRAPH_API, Neo4j, environment_for, neo4j_at, neo4j_in
from graph_api.store.db.address import BoltAddress

COMMIT = "5c3d464"
_REPOSITORY = Path(__file__).parents[1]
# Runs in the released environment, so that its Neo4j has the settings that it was released with.
_HOLD_NEO4J = """
import json, sys
from graph_api.settings import Settings
from graph_api.store.address import bolt_address
with bolt_address(Settings()) as address:
    print(json.dumps(vars(address)), flush=True)
    sys.stdin.read()
"""


@dataclass(frozen=True)
class Version:
    source: Path
    program: str

    @contextmanager
    def neo4j_in(self, folder: Path) -> Iterator[Neo4j]:
        if self.program == GRAPH_API:
            with neo4j_in(folder) as neo4j:
                yield neo4j
            return
        command = [Path(self.program).with_name("python"), "-I", "-c", _HOLD_NEO4J]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen(command, env=environment_for(folder), **pipes) as holder:
            if not (line := holder.stdout.readline()):
                raise BenchmarkError("The released version's Neo4j did not start.")
            with neo4j_at(folder, BoltAddress(**orjson.loads(line))) as neo4j:
                yield neo4j


def versions(bench: Bench) -> dict[str, Version]:
    """Under `ours`, and under `released` if that baseline is wanted."""
    released = {"released": _released(bench.work / f"released-{COMMIT}")} if "released" in bench.baselines else {}
    return released | {"ours": Version(_REPOSITORY, GRAPH_API)}


def _released(folder: Path) -> Version:
    program = folder / ".venv" / "bin" / "graph-api"  # installed last, so a set-up that was cut short starts again
    if not program.exists():
        say(f"Installing {COMMIT}")
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        for command in (
            ["git", "-C", _REPOSITORY, "archive", "--output", folder / "source.tar", COMMIT],
            ["tar", "-xf", "source.tar"],
            ["uv", "venv", "--python", sys.executable, ".venv"],
            ["uv", "pip", "sync", "--python", ".venv", "--require-hashes", "requirements.lock"],
            ["uv", "pip", "install", "--python", ".venv", "--no-deps", "--editable", "."],
        ):
            if not shutil.which(command[0]):
                raise BenchmarkError(f"Expected {command[0]} on PATH, to install the released version.")
            done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
            if done.returncode:
                raise BenchmarkError(f"Could not install {COMMIT}: {done.stderr[-600:]}")
    return Version(folder, str(program))
