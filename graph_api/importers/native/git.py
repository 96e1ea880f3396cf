"""Reads a git checkout with plumbing commands, which run nothing that the checkout configures and fetch nothing."""

import hashlib
import io
import os
import subprocess
from collections.abc import Collection
from functools import cached_property
from pathlib import Path

_TIMEOUT_SECONDS = 30


def blob_id(data: bytes) -> str:
    return hashlib.sha1(b"blob %d\0" % len(data) + data, usedforsecurity=False).hexdigest()


class Git:
    """Where git or the history is absent, every answer is empty. Paths are relative to `folder`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._trees: dict[str, dict[str, str]] = {}

    @cached_property
    def remote(self) -> str:
        return self._text("config", "--get", "remote.origin.url")

    @cached_property
    def pushed_commit(self) -> str:
        """The newest commit of the current branch that the remote has too."""
        ahead = self._text("rev-list", "--boundary", "HEAD", "--not", "--remotes=origin").split()
        if not ahead:
            return self._text("rev-parse", "--verify", "HEAD")
        return next((commit[1:] for commit in ahead if commit.startswith("-")), "")

    def holds(self, commit: str, path: str, blobs: Collection[str]) -> bool:
        if commit not in self._trees:
            self._trees[commit] = self._blob_ids(commit, ".")
        return self._trees[commit].get(path) in blobs

    def last_change(self, path: str) -> str:
        return self._text("rev-list", "-1", "HEAD", "--", path)

    def _blob_ids(self, commit: str, path: str) -> dict[str, str]:
        entries = (entry.partition("\t") for entry in self._text("ls-tree", "-rz", commit, "--", path).split("\0"))
        return {name: about.split()[2] for about, _, name in entries if name}

    def files(self, commit: str, path: str) -> dict[str, bytes]:
        ids = self._blob_ids(commit, path)
        output = io.BytesIO(self._run("cat-file", "--batch", given="\n".join(ids.values()).encode()) if ids else b"")
        blobs = {}
        while header := output.readline().split():
            if len(header) == 3:  # else it is missing
                blobs[header[0].decode()] = output.read(int(header[2]) + 1)[:-1]
        return {name: blobs[blob] for name, blob in ids.items() if blob in blobs}

    def _text(self, *arguments: str) -> str:
        return self._run(*arguments).decode(errors="replace").strip()

    def _run(self, *arguments: str, given: bytes = b"") -> bytes:
        command = ["git", "--literal-pathspecs", "-c", "core.fsmonitor=", "-C", str(self._folder), *arguments]
        environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        environment |= {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}
        try:
            return subprocess.run(
                command, input=given, capture_output=True, check=True, env=environment, timeout=_TIMEOUT_SECONDS
            ).stdout
        except OSError, subprocess.SubprocessError:
            return b""
