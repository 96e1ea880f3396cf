"""FlashInfer-Bench's trace sets and SOL-ExecBench's problem folders."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import PurePosixPath

from graph_api.importers.files import UpstreamFile
from graph_api.importers.importer import Outcomes, Reading, SetImporter
from graph_api.importers.native.places import Place, Places
from graph_api.importers.native.recording import Record, Recorder
from graph_api.importers.native.traces.definitions import Definition, check_entry
from graph_api.importers.native.traces.dialects import DIALECTS, FLASHINFER, SOL, Dialect
from graph_api.importers.native.traces.index import Index, Kind, definition_in, entries_in, kind_of, whole
from graph_api.importers.native.traces.runs import TIMER_FALLBACK, Joined, add_run, check_trace, records_of
from graph_api.importers.native.traces.solutions import Solution
from graph_api.importers.options import ImportOptions
from graph_api.importers.outcomes import Skipped
from graph_api.ledger.facts import Origin

_ORDER: Sequence[Kind] = ("definition", "solution", "workloads", "traces")


def _claim(files: Sequence[UpstreamFile], options: ImportOptions) -> Iterator[Reading]:
    kinds = {file: kind for file in files if (kind := kind_of(file))}
    reader = _Reader(options)
    for file, kind in kinds.items():
        reader.index.add(file, kind)
    for file in sorted(kinds, key=lambda file: _ORDER.index(kinds[file])):
        yield Reading([file], reader.outcomes(file, kinds[file]))


class _Reader:
    def __init__(self, options: ImportOptions) -> None:
        self.index = Index()
        self._options = options
        self._places = Places(options)
        self._recorder = Recorder(IMPORTER)

    def outcomes(self, file: UpstreamFile, kind: Kind) -> Outcomes:
        if kind == "definition":
            yield from self._recorder.each([whole(file)], self._definition)
            return
        self.index.look_around(file)
        if kind == "solution":
            yield from self._recorder.each([whole(file)], self._solution)
        elif kind == "workloads":
            yield from self._recorder.each(records_of(file), partial(self._entry, self.index.definition_beside(file)))
        else:
            # Only some lines' logs say so, but it holds for the whole file.
            fell_back = any(TIMER_FALLBACK in record.node.written for record in records_of(file))
            yield from self._recorder.each(records_of(file), partial(self._trace, fell_back))

    def _definition(self, record: Record) -> None:
        definition = Definition(record, record.json.python_value())
        self._settled(definition, _dialect_of(definition)).add_operation(self._recorder)

    def _solution(self, record: Record) -> None:
        solution = Solution(record)
        definition = self._settled(self.index.definition(solution.definition, record.file), solution.dialect)
        solution.add(self._recorder, definition, self._place(solution.dialect, record.file), self._options)

    def _entry(self, definition: Definition, record: Record) -> None:
        self._place(SOL, record.file)
        definition = self._settled(definition, SOL)
        definition.add_case(self._recorder, record, check_entry(record.json.python_value()), own=definition.own)

    def _trace(self, fell_back: bool, record: Record) -> None:
        trace = check_trace(record.json.python_value())
        definition = self.index.definition(trace["definition"], record.file)
        name = trace.get("solution")
        solution = self.index.solution(definition.name, name, record.file) if name else None
        dialect = solution.dialect if solution else _dialect_of(definition)
        published = self._place(dialect, record.file) is not None
        definition = self._settled(definition, dialect, published)
        if name and trace.get("evaluation"):
            listed = self.index.listed(definition, trace["workload"].get("uuid"))
            place = self._place(dialect, solution.record.file) if solution else None
            entry_published = published or (listed and self._place(dialect, listed[0].file))
            parts = {
                "definition": definition.own,
                "workload": not entry_published,
                "timer": fell_back and not published,
            }
            own = [part for part, is_own in parts.items() if is_own]
            joined = Joined(dialect, definition, solution, listed, place, published, fell_back, own)
            add_run(self._recorder, record, trace, joined, self._options)
        else:
            definition.add_case(self._recorder, record, trace["workload"], own=definition.own)
            if name or trace.get("evaluation"):
                self._recorder.note(Skipped("traces that lack a solution or an evaluation"))

    def _settled(self, definition: Definition, dialect: Dialect, published: bool = False) -> Definition:
        """As a user's own, unless it is a published one or a copy of one."""
        places = (self._place(each, definition.record.file) for each in (dialect, *DIALECTS.values()))
        return definition if any(places) or published or definition.is_known else definition.as_own

    def _place(self, dialect: Dialect, file: UpstreamFile) -> Place | None:
        return self._places.find(file, dialect.upstream)


def _dialect_of(definition: Definition) -> Dialect:
    """Where no solution gives it away, the layout does."""
    return SOL if PurePosixPath(definition.record.file.name).name.lower().startswith("definition.") else FLASHINFER


def _again(file: UpstreamFile, origin: Origin, companions: Sequence[UpstreamFile], options: ImportOptions) -> Outcomes:
    reading, recorder = origin.reading or {}, Recorder(IMPORTER, origin.locator)
    others = {kind_of(companion): companion for companion in companions[1:]}
    solution = Solution(whole(others["solution"])) if "solution" in others else None
    entries = entries_in(others["workloads"]) if "workloads" in others else {}
    place, own = Place(*reading["place"]) if "place" in reading else None, reading.get("own", ())
    definition = definition_in(companions[0])
    definition = definition.as_own if "definition" in own else definition

    def read(record: Record) -> None:
        trace = check_trace(record.json.python_value())
        if not trace.get("evaluation") or (solution and trace.get("solution") != solution.name):
            return
        listed = entries.get(trace["workload"].get("uuid"))
        joined = Joined(DIALECTS[reading["dialect"]], definition, solution, listed, place, own=own)
        add_run(recorder, record, trace, joined, options)

    return recorder.each(records_of(file), read)


IMPORTER = SetImporter("trace-set", "2", _claim, _again)
