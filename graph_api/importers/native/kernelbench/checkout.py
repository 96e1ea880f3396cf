"""Finds the problem that a result was measured on. A timing is never paired with a problem of another commit."""

import re
from collections.abc import Mapping
from functools import cache, cached_property
from importlib.resources import files
from pathlib import Path

from graph_api.errors import ExpectedError
from graph_api.importers.files import UpstreamFile
from graph_api.importers.native.git import Git
from graph_api.importers.native.kernelbench.problems import MAX_PROBLEM_BYTES
from graph_api.importers.native.places import Place, Upstream, fingerprint
from graph_api.importers.options import ImportOptions, option_error
from graph_api.ledger.facts import SourceFact
from graph_api.manifests.validation import shown

_REPOSITORY = "https://github.com/ScalingIntelligence/KernelBench"
_PUBLISHED = [line.split(" ", 1) for line in (files(__package__) / "published.txt").read_text("utf-8").splitlines()]

COMMITTED_AT = "2026-03-05T08:38:15.000Z"
UPSTREAM = Upstream(
    SourceFact(
        "kernelbench",
        name="KernelBench baseline timings",
        url=_REPOSITORY,
        license="MIT",
        attribution="KernelBench, copyright 2023 Anne Ouyang, Simon Guo, Azalia Mirhoseini "
        "(Scaling Intelligence Lab, Stanford University)",
    ),
    _REPOSITORY,
    "423217d9fda91e0c2d67e4a43bf62f96f6d104f1",
    {mark: path for mark, path in _PUBLISHED if path.startswith("results/")},
)
PUBLISHED_PROBLEMS = {path: mark for mark, path in _PUBLISHED if path.startswith("KernelBench/")}

_PROBLEM_PATH = re.compile(r"KernelBench/level\w+/(?!\.)[^/\\\0]{1,200}\.py")


def is_published_problem(path: str, data: bytes) -> bool:
    return PUBLISHED_PROBLEMS.get(path) == fingerprint(data)


def _root_of(file: UpstreamFile, options: ImportOptions) -> Path:
    if options.checkout:
        if not _has_problems(root := Path(options.checkout).expanduser().resolve()):
            raise option_error("checkout", "a folder that holds KernelBench/level1 or the like", options.checkout)
        return root
    for folder in file.path.resolve().parents if file.path else ():
        if _has_problems(folder):
            return folder
    message = "KernelBench results need their problem files, and this file is in no checkout. Give --checkout."
    raise ExpectedError("OPTION_MISSING", message)


def _has_problems(folder: Path) -> bool:
    return any((folder / "KernelBench").glob("level*"))


class Problems:
    """Those of one results file."""

    def __init__(self, results: UpstreamFile, data: bytes, options: ImportOptions) -> None:
        self._around = results.surroundings
        self._published = UPSTREAM.known_place(data) is not None
        self._checkout = cache(lambda: _Checkout(_root_of(results, options), results, data))
        self._around.text("checkout", lambda: self._checkout().commit)  # raises if there is none
        self._found: dict[str, UpstreamFile] = {}

    def at(self, path: str) -> UpstreamFile:
        if not _PROBLEM_PATH.fullmatch(path):
            raise ExpectedError("RECORD_INVALID", f"Expected a level and a problem's file name, found {shown(path)}.")
        if path not in self._found:
            found = self._around.files(path, lambda: self._checkout().at(path))
            if not found:
                raise ExpectedError("PROBLEM_MISSING", f"Expected {shown(path)} in the checkout, found none.")
            file = self._found[path] = found[0]
            if is_published_problem(path, file.content(MAX_PROBLEM_BYTES)):
                UPSTREAM.credit(file, Place(UPSTREAM.commit, path))
            elif self._published:
                message = (
                    f"Expected {path} as it was when these timings were published, found it changed. "
                    f"Use a checkout that has the commit {UPSTREAM.commit[:7]}."
                )
                raise ExpectedError("PROBLEM_CHANGED", message)
        return self._found[path]

    def numbered(self, level: str, number: str) -> str:
        folder = f"KernelBench/level{level}/"
        found = self._around.texts(f"{folder}{number}_*.py", lambda: self._checkout().numbered(folder, number))
        if len(found) != 1:
            raise ExpectedError("PROBLEM_MISSING", f"Expected one file {folder}{number}_*.py, found {len(found)}.")
        return found[0]


class _Checkout:
    """The problems of the commit that a results file belongs to, else of the work tree."""

    def __init__(self, root: Path, results: UpstreamFile, data: bytes) -> None:
        self._root, self._git = root, Git(root)
        self.commit = UPSTREAM.commit if UPSTREAM.known_place(data) else self._commit_of(results, data)

    def at(self, path: str) -> list[UpstreamFile]:
        try:
            if not self._committed and (self._root / path).is_file():
                data = UpstreamFile.from_path(self._root / path).content(MAX_PROBLEM_BYTES)
            else:
                data = self._committed[path]
        except KeyError, OSError:
            return []
        return [UpstreamFile.from_bytes(data, path)]

    def numbered(self, folder: str, number: str) -> list[str]:
        paths = self._committed or [folder + path.name for path in (self._root / folder).glob(f"{number}_*.py")]
        return [path for path in paths if path.startswith(f"{folder}{number}_")]

    def _commit_of(self, results: UpstreamFile, data: bytes) -> str:
        """The commit that last changed the file, unless it has been edited since."""
        if not results.path or not (path := results.path.resolve()).is_relative_to(self._root):
            return ""
        name = path.relative_to(self._root).as_posix()
        commit = self._git.last_change(name)
        committed = self._git.files(commit, name) if commit else {}
        return commit if name in committed and fingerprint(committed[name]) == fingerprint(data) else ""

    @cached_property
    def _committed(self) -> Mapping[str, bytes]:
        return self._git.files(self.commit, "KernelBench") if self.commit else {}
