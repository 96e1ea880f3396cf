"""Runs release 0.1, the one that wrote stored format 1, from this repository's history."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.commands import environment

COMMIT = "5c3d464"
HERE = Path(__file__).parent


class Release:
    def __init__(self, folder):
        archive = subprocess.run(["git", "archive", COMMIT], cwd=HERE.parents[1], capture_output=True, check=False)
        if archive.returncode:
            pytest.skip(f"this copy of the repository lacks commit {COMMIT}")
        subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
        self.folder = folder

    def start(self, data_dir, *arguments, **options):
        """Python, which finds the release's `graph_api` and `tests` in place of ours."""
        env = environment(data_dir=data_dir, neo4j_heap_mb=1024, deadline_seconds=600)
        env["PYTHONPATH"] = os.pathsep.join([str(self.folder), str(HERE)])
        return subprocess.Popen([sys.executable, *map(str, arguments)], cwd=self.folder, env=env, text=True, **options)

    def script(self, name, data_dir, *arguments):
        assert self.start(data_dir, HERE / "scripts" / name, *arguments).wait() == 0

    def command(self, data_dir, *arguments, **options):
        return self.start(data_dir, "-c", "from graph_api.cli.main import main; main()", *arguments, **options)


if __name__ == "__main__":  # remakes `kept/`, which only a change to what it should hold calls for
    import tempfile

    with tempfile.TemporaryDirectory() as code, tempfile.TemporaryDirectory() as data:
        release, kept = Release(Path(code)), HERE.resolve() / "kept"
        release.script("write_kept.py", Path(data, "first"), kept)
        release.script("write_senders.py", Path(data, "second"), kept / "senders.tar.zst")
