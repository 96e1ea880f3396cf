"""Tells the files of trace sets apart, and joins them by the names inside them."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path, PurePath
from typing import Literal

from graph_api.errors import ExpectedError
from graph_api.importers.files import UpstreamFile
from graph_api.importers.native.recording import Record
from graph_api.importers.native.traces.definitions import Definition, Entry, check_entry
from graph_api.importers.native.traces.runs import records_of
from graph_api.importers.native.traces.solutions import Solution
from graph_api.importers.syntax.json_nodes import is_named_json, json_document
from graph_api.manifests.validation import shown

Kind = Literal["definition", "solution", "workloads", "traces"]

_START = re.compile(rb'(?:\xef\xbb\xbf)?\s*(?:\[\s*)?\{\s*"')
_KEY = re.compile(rb'"(?<!\\")(\w++)"\s*+:')
_OF_OTHER_FORMATS = {b"apiVersion", b"row", b"manifest", b"specDigest", b"machine_info", b"num_cpus"}
_KINDS: Sequence[tuple[Kind, set[bytes]]] = (
    ("traces", {b"definition", b"workload"}),
    ("solution", {b"definition", b"entry_point"}),
    ("solution", {b"definition", b"sources"}),
    ("definition", {b"axes", b"inputs", b"outputs"}),
    ("workloads", {b"axes", b"inputs"}),
)


def kind_of(file: UpstreamFile) -> Kind | None:
    try:
        head = file.head()
    except ExpectedError, OSError:
        return None
    keys = set(_KEY.findall(head)) if _START.match(head) or is_named_json(file) else set()
    if keys & _OF_OTHER_FORMATS:
        return None
    return next((kind for kind, needed in _KINDS if needed <= keys), None)


def whole(file: UpstreamFile) -> Record:
    return Record.at(file, json_document(file))


def definition_in(file: UpstreamFile) -> Definition:
    record = whole(file)
    return Definition(record, record.json.python_value())


def entries_in(file: UpstreamFile) -> dict[str | None, tuple[Record, Entry]]:
    entries = {}
    for record in records_of(file):
        with suppress(ExpectedError):  # reported when the file itself is read
            entry = check_entry(record.json.python_value())
            entries[entry.get("uuid")] = record, entry
    return entries


class Index:
    """Of several files with one name inside, the one nearest to the file that asks is meant."""

    def __init__(self) -> None:
        self._definitions: dict[str, list[tuple[UpstreamFile, Definition]]] = defaultdict(list)
        self._solutions: dict[tuple[str, str], list[tuple[UpstreamFile, Solution]]] = defaultdict(list)
        self._definitions_in: dict[PurePath, list[Definition]] = defaultdict(list)
        self._entries_in: dict[PurePath, dict[str | None, tuple[Record, Entry]]] = defaultdict(dict)
        self._broken_solution: str | None = None
        self._seen: set[PurePath] = set()
        self._chosen: dict[tuple[UpstreamFile, object], int] = {}

    def add(self, file: UpstreamFile, kind: Kind | None) -> None:
        if file.path:
            self._seen.add(file.location)
        folder = file.location.parent
        try:
            if kind == "definition":
                definition = definition_in(file)
                self._definitions[definition.name].append((file, definition))
                self._definitions_in[folder].append(definition)
            elif kind == "solution":
                solution = Solution(whole(file))
                self._solutions[solution.definition, solution.name].append((file, solution))
            elif kind == "workloads":
                self._entries_in[folder] |= entries_in(file)
        except ExpectedError, OSError:  # reported when the file itself is read
            if kind == "solution":
                self._broken_solution = file.name

    def look_around(self, file: UpstreamFile) -> None:
        """A file that is named alone still belongs to its trace set, or to its problem's folder."""
        for neighbour in file.surroundings.files("neighbours", lambda: list(self._unseen_around(file))):
            self.add(neighbour, kind_of(neighbour))

    def _unseen_around(self, file: UpstreamFile) -> Iterator[UpstreamFile]:
        for path, name in self._neighbours(Path(file.location)) if file.path else ():
            with suppress(OSError):
                if path not in self._seen and path.is_file():
                    self._seen.add(path)
                    if kind_of(neighbour := UpstreamFile.from_path(path, name)):
                        yield neighbour

    def _neighbours(self, path: Path) -> Iterator[tuple[Path, str]]:
        if path.parent in self._seen:
            return
        self._seen.add(path.parent)
        for pattern in ("definition.json", "solution*.json", "workload.jsonl"):
            yield from ((each, each.name) for each in sorted(path.parent.glob(pattern)))
        parts = ("traces", "workloads", "solutions")
        root = next((folder.parent for folder in path.parents if folder.name in parts and _is_set(folder.parent)), None)
        if root and root / "definitions" not in self._seen:
            self._seen.add(root / "definitions")
            for part in ("definitions", "solutions"):
                yield from ((each, each.relative_to(root).as_posix()) for each in sorted((root / part).rglob("*.json")))

    def definition(self, name: str, asking: UpstreamFile) -> Definition:
        if found := self._nearest(self._definitions.get(name, []), name, asking):
            return found
        message = f"Expected a valid definition named {shown(name)}, found none. Import its file along with this one."
        raise ExpectedError("DEFINITION_MISSING", message, ["definition"])

    def definition_beside(self, file: UpstreamFile) -> Definition:
        found = self._definitions_in[file.location.parent]
        if len(found) != 1:
            message = f"Expected one valid definition in the folder of these workloads, found {len(found)}."
            raise ExpectedError("DEFINITION_MISSING", message)
        return found[0]

    def solution(self, definition: str, name: str, asking: UpstreamFile) -> Solution | None:
        found = self._nearest(self._solutions.get((definition, name), []), (definition, name), asking)
        if found is None and self._broken_solution:  # loading it by name now would give a second run later
            message = f"Expected the solution {shown(name)}, which may be the invalid file {self._broken_solution}."
            raise ExpectedError("SOLUTION_MISSING", message, ["solution"])
        return found

    def listed(self, definition: Definition, uuid: str | None) -> tuple[Record, Entry] | None:
        return self._entries_in[definition.record.file.location.parent].get(uuid) if uuid else None

    def _nearest[T](self, found: Sequence[tuple[UpstreamFile, T]], name: object, asking: UpstreamFile) -> T | None:
        if len(found) > 1 and (asking, name) not in self._chosen:
            nearness = [_shared_depth(file.location, asking.location) for file, _ in found]
            most = max(nearness)
            nearest = [file for (file, _), near in zip(found, nearness, strict=True) if near == most]
            if other := next((file for file in nearest if file.digest != nearest[0].digest), None):
                message = (
                    f"Expected one file for {shown(name)}, found {nearest[0].name} and {other.name}, which differ."
                )
                raise ExpectedError("NAME_AMBIGUOUS", message)
            self._chosen[asking, name] = nearness.index(most)
        return found[self._chosen.get((asking, name), 0)][1] if found else None


def _shared_depth(one: PurePath, other: PurePath) -> int:
    return next((len(folder.parts) for folder in one.parents if other.is_relative_to(folder)), 0)


def _is_set(folder: Path) -> bool:
    return os.path.isdir(folder / "definitions")  # noqa: PTH112 (Path.is_dir can raise)
