"""Has Go's note and tlog packages check a checkpoint and proofs, given as the API serves them."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest


class GoRefusedError(Exception):
    pass


def go_check(verifier_key, checkpoint, entries=(), earlier=(), tiles=""):
    """Returns the origin and size that Go read, or raises GoRefusedError. Skips the test where Go is missing.

    `entries` are (index, leaf text, inclusion proof), and `earlier` are (checkpoint, consistency proof). A proof is a
    list of base64 hashes. Go takes no consistency proof from size 0. Given the URL of `tiles`, it builds the proofs.
    """
    if not shutil.which("go"):
        pytest.skip("Go is not installed")
    request = {
        "key": verifier_key,
        "checkpoint": checkpoint,
        "tiles": tiles,
        "entries": [{"index": index, "leaf": leaf, "proof": proof} for index, leaf, proof in entries],
        "earlier": [{"checkpoint": note, "proof": proof} for note, proof in earlier],
    }
    done = subprocess.run(
        ["go", "run", "."],
        cwd=Path(__file__).with_name("go_verifier"),
        input=json.dumps(request),
        capture_output=True,
        text=True,
        timeout=300,
    )
    if "refused " in done.stderr:
        raise GoRefusedError(done.stderr)
    assert done.returncode == 0, done.stderr
    origin, size = done.stdout.split()
    return origin, int(size)
