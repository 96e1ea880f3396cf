"""Witnesses for a test to start: Filippo Valsorda's litewitness, and a small one that can be made to misbehave."""

import os
import re
import shutil
import socket
import subprocess
import tempfile
import threading
import time
from base64 import b64decode, b64encode
from contextlib import ExitStack, contextmanager
from hashlib import sha256
from pathlib import Path
from types import SimpleNamespace

import pytest
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat, ssh_key_fingerprint

from graph_api.errors import ExpectedError
from graph_api.ledger import merkle
from graph_api.ledger.keys import generate_key
from tests.support.waiting import eventually


class SmallWitness:
    """Serve `respond` with `http_server`. It hangs while `awake` is clear."""

    def __init__(self, name):
        self.name, self._private = name, generate_key()
        typed = b"\x04" + self._private.public_key().public_bytes_raw()
        self._hash = sha256(f"{name}\n".encode() + typed).digest()[:4]
        self.key = f"{name}+{self._hash.hex()}+{b64encode(typed).decode()}"
        self.size, self.root = 0, merkle.EMPTY_ROOT
        self.awake = threading.Event()
        self.awake.set()

    def cosign(self, note, at=None):
        at = int(time.time()) if at is None else at
        text = note.partition("\n\n")[0]
        signature = self._private.sign(f"cosignature/v1\ntime {at}\n{text}\n".encode())
        return f"— {self.name} {b64encode(self._hash + at.to_bytes(8) + signature).decode()}\n"

    def respond(self, request, body):
        self.awake.wait()
        head, _, note = body.decode().partition("\n\n")
        (old, *proof), (_, size, root, *_) = head.split("\n"), note.split("\n")
        if old != f"old {self.size}":
            return 409, b"%d\n" % self.size
        try:
            merkle.verify_consistency(self.size, self.root, int(size), b64decode(root), list(map(b64decode, proof)))
        except ExpectedError:
            return 422, b""
        self.size, self.root = int(size), b64decode(root)
        return 200, self.cosign(note).encode()


@contextmanager
def litewitness(log_key):
    """Its `key` and `url`. Go builds it the first time, which takes a minute or two."""
    if not (shutil.which("go") and shutil.which("ssh-agent")):
        pytest.skip("litewitness needs Go and ssh-agent")
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))  # a socket's path must be short

        def run(*command, **options):
            variables = os.environ | {"GOBIN": str(folder), "SSH_AUTH_SOCK": str(folder / "litewitness.sock")}
            subprocess.run(command, cwd=folder, env=variables, check=True, **options)

        def start(*command):
            process = stack.enter_context(subprocess.Popen(command, cwd=folder, stdout=log, stderr=log))
            stack.callback(process.terminate)

        log = stack.enter_context((folder / "log").open("w"))
        run("go", "install", *(f"filippo.io/torchwood/cmd/{name}@v0.11.0" for name in ("litewitness", "witnessctl")))
        origin, key = log_key.partition("+")[0], generate_key()
        run("./witnessctl", "add-log", "-origin", origin)
        run("./witnessctl", "add-key", "-origin", origin, "-key", log_key)
        start("ssh-agent", "-D", "-a", folder / "litewitness.sock")
        eventually((folder / "litewitness.sock").exists)
        run("ssh-add", "-", input=key.private_bytes(Encoding.PEM, PrivateFormat.OpenSSH, NoEncryption()))
        with socket.create_server(("127.0.0.1", 0)) as free:
            address = f"127.0.0.1:{free.getsockname()[1]}"
        fingerprint = "SHA256:" + b64encode(ssh_key_fingerprint(key.public_key(), SHA256())).decode().rstrip("=")
        start("./litewitness", "-name", "witness.example/lite", "-listen", address, "-key", fingerprint)
        found = eventually(lambda: re.search(r"vkeys=(\S+).*listening", (folder / "log").read_text(), re.DOTALL))
        yield SimpleNamespace(key=found[1].strip('"'), url=f"http://{address}")
