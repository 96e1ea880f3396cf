"""nvbench's CSV. Its columns stand in the order in which some state first had them, and their names repeat."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import PurePosixPath

from graph_api.errors import ExpectedError
from graph_api.importers.files import UpstreamFile
from graph_api.importers.importer import FileImporter, Outcomes, one_named_record
from graph_api.importers.native.conversions import hardware_of
from graph_api.importers.native.nvbench.states import SOURCE, State, outcomes_of
from graph_api.importers.native.recording import Record, Recorder
from graph_api.importers.native.results import Results, check_variant_axes
from graph_api.importers.native.tables.cells import cell_value, has_header, header_mark, is_missing, row_records
from graph_api.importers.options import ImportOptions
from graph_api.importers.outcomes import Skipped
from graph_api.importers.syntax.csv_rows import Row, Table, folded
from graph_api.manifests.validation import shown

_COLUMNS = ("Benchmark", "Device", "Device Name", "Skipped")
_MARK = header_mark(*_COLUMNS[:3])
_SUMMARY = re.compile(
    r".*_\((?:sec|bytes|\w+/sec)\)|(?:rel_)?iqr|bw(?:util|peak)|hbwpeak|(?:load|store)eff|l[12]hitrate"
    r"|clock_(?:rate|scaling)"
)
_TAGS = {
    "gpu_time_(sec)": "cold/time/gpu/mean",
    "min_gpu_time_(sec)": "cold/time/gpu/min",
    "max_gpu_time_(sec)": "cold/time/gpu/max",
    "median_gpu_time_(sec)": "cold/time/gpu/median",
    "elem/s_(elem/sec)": "cold/bw/item_rate",
    "globalmem_bw_(bytes/sec)": "cold/bw/global/bytes_per_second",
    "batch_gpu_(sec)": "batch/time/gpu/mean",
}
_HOST_TAGS = {
    name.replace("gpu", "cpu"): tag.replace("cold", "cpu_only").replace("gpu", "cpu")
    for name, tag in _TAGS.items()
    if tag.startswith("cold")
}
_UNNAMED = ("base", "bench", "benchmark")  # every program of CCCL's calls its benchmark `base`


def _read(file: UpstreamFile, options: ImportOptions, only: str | None = None, stem: str | None = None) -> Outcomes:
    options.require("nvbench does not record when it ran.", "observed_at")
    table = Table(file, _COLUMNS, options.decimal_mark, mark=_MARK)
    results = Results(Recorder(IMPORTER, only), SOURCE, "nvbench", options)
    reader = _Reader(results, table, stem or re.sub(r"(?i)\.csv(\.\w+)?$", "", PurePosixPath(file.name).name))
    yield from results.recorder.each(reader.states(file), reader.read)


def _first_state(table: Table, its_axes: range) -> Row | None:
    """The table may have been sorted since. A later state that brought new columns ends further right."""
    rows = (row for row in table.rows() if all(map(row.cell, its_axes)))
    return min(
        (row for number, row in enumerate(rows) if not number or row.cell(its_axes.stop).lower() == "no"),
        key=lambda row: max(index for index, cell in enumerate(row.cells) if cell),
        default=None,
    )


class _Reader:
    def __init__(self, results: Results, table: Table, stem: str) -> None:
        self._results, self._table, self._stem = results, table, stem
        self._names = [re.sub(r"\.\d$", "", folded(name)) for name in table.names]  # pandas numbers repeated names
        start, skipped = table.index["Device Name"] + 1, table.index["Skipped"]
        # The first state's axes stand before `Skipped`, so whatever it fills after that is a summary.
        first = _first_state(table, range(start, skipped))
        self._axes = [
            index
            for index, name in enumerate(self._names)
            if index >= start and index != skipped and name and not name.endswith("(pow2)")
            if index < skipped or not (self._is_summary(index) or (first and first.cell(index)))
        ]
        self._summaries = [index for index in range(skipped + 1, len(self._names)) if index not in self._axes]
        table.numeric = self._summaries
        check_variant_axes(results.options, (table.names[index] for index in self._axes))
        self._ordinal = 0

    def _is_summary(self, index: int) -> bool:
        """An axis too may be called `Samples`, `Noise` or `Batch`, but does not stand beside a time."""
        before, name, after = [*self._names, ""][index - 1 : index + 2]
        beside = {"samples": after, "noise": before, "batch": before if before.startswith("batch") else ""}
        return bool(_SUMMARY.fullmatch(name)) or beside.get(name, "").endswith("(sec)")

    def states(self, file: UpstreamFile) -> Iterator[Record]:
        seen: Counter[tuple[str, ...]] = Counter()
        for record in row_records(file, self._table):
            key = tuple(map(record.row.cell, (*self._table.index.values(), *self._axes)))
            seen[key] += 1
            self._ordinal = seen[key]
            yield record

    def read(self, record: Record) -> None:
        table, row, results = self._table, record.row, self._results
        cells = table.cells(row)
        if len(row.cells) != len(table.names):  # nvbench quotes nothing, so a comma in a type's name shifts the row
            message = f"Expected {len(table.names)} cells as in the header, found {len(row.cells)}. Use --json."
            raise ExpectedError("ROW_INVALID", message)
        skipped = cells["Skipped"].lower() != "no"
        if not (outcomes := {} if skipped else outcomes_of(self._numbers(row.cells))):
            results.recorder.note(
                Skipped(f"nvbench states {'that the benchmark skipped' if skipped else 'with no timing'}")
            )
            return
        axes = {table.names[index]: row.cells[index] for index in self._axes if row.cells[index]}
        program = self._stem if cells["Benchmark"] in _UNNAMED else ""
        state = State(
            program=program,
            benchmark=cells["Benchmark"],
            device=cells["Device"].removesuffix(".0"),
            axes={name: cell_value(table, axes, name) for name in axes},
            ordinal=self._ordinal,
            hardware=hardware_of(cells["Device Name"] or results.options.gpu or ""),
            harness={"name": "nvbench"},
            reading={"name": program},
        )
        for result in state.results(outcomes):
            results.add(record, result)

    def _numbers(self, cells: list[str]) -> dict[str, float | None]:
        """By the tags of the JSON. `Noise` belongs to the time before it, and `Samples` to the times after it."""
        filled = [(self._names[index], cells[index]) for index in self._summaries if cells[index]]
        tags = _TAGS if any(name in _TAGS and "gpu" in name for name, _ in filled) else _HOST_TAGS
        texts, samples, last = {}, None, ""
        for name, text in filled:
            if name == "samples":
                samples = text
            elif name == "noise" and last.endswith("/mean"):
                texts[last.removesuffix("mean") + "stdev/relative"] = text
            elif name == "batch":  # until 2022
                texts["batch/sample_size"] = text
            if last := tags.get(name, ""):
                texts[last] = text
            if last.endswith("/mean") and samples:
                texts[last.partition("/")[0] + "/sample_size"], samples = samples, None
        return {f"nv/{tag}": self._number(text, tag) for tag, text in texts.items()}

    def _number(self, text: str, tag: str) -> float | None:
        if (number := self._table.number(text, tag)) is None and not is_missing(text):
            raise ExpectedError("VALUE_INVALID", f"Expected a number, found {shown(text)}.", [tag])
        return number


IMPORTER = FileImporter(
    "nvbench-csv", "1", lambda file, head: has_header(file, head, _MARK), _read, again=one_named_record(_read)
)
