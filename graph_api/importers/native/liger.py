"""Liger-Kernel's `all_benchmark_data.csv`. A run rests on its row alone, so an unchanged row keeps its digest."""

import re
from dataclasses import replace
from functools import partial
from typing import Any

from graph_api.errors import ExpectedError
from graph_api.importers.files import UpstreamFile
from graph_api.importers.importer import FileImporter, Outcomes, one_record
from graph_api.importers.native.conversions import NANOSECONDS, hardware_of, nanoseconds, present, software_of
from graph_api.importers.native.dates import instant
from graph_api.importers.native.parameters import add_problem, described, fitted, named_implementation
from graph_api.importers.native.places import Places, Upstream, own_results
from graph_api.importers.native.recording import Record, Recorder, Spec
from graph_api.importers.native.tables.cells import MISSING, cell_value, is_missing, positive_number, row_records
from graph_api.importers.options import ImportOptions
from graph_api.importers.outcomes import Skipped
from graph_api.importers.syntax.csv_rows import Table
from graph_api.importers.syntax.json_nodes import JsonNode
from graph_api.ledger.facts import SourceFact
from graph_api.manifests.validation import shown
from graph_api.policy.gpu import gpu_named

_REPOSITORY = "https://github.com/linkedin/Liger-Kernel"
UPSTREAM = Upstream(
    SourceFact(
        "liger-kernel-bench",
        name="Liger-Kernel benchmarks",
        url=_REPOSITORY,
        license="BSD-2-Clause",
        attribution="Liger-Kernel, copyright 2024 LinkedIn Corporation",
    ),
    _REPOSITORY,
    "ead96b618e5c67bddc6a6e9bcb99bfe6b5ab661c",
    {
        "96cdaa6881367501589b3a3deef27a0e29892f67": "benchmark/data/all_benchmark_data.csv",
        "ce8fae5dba50c8f3bb8a1534d08e1ab917be9958": "benchmark/data/all_benchmark_data_cutedsl.csv",
    },
)
_OWN = own_results(f"{UPSTREAM.source.slug}-local")

_NAMES = ("kernel_name", "kernel_provider", "x_name", "x_value")
_QUANTILES = ("y_value_50", "y_value_20", "y_value_80")
_CONFIG = "extra_benchmark_config_str"
_COLUMNS = (
    *(*_NAMES, *_QUANTILES, _CONFIG),
    *("kernel_operation_mode", "metric_name", "metric_unit", "gpu_name", "timestamp"),
)
_HEADER = re.compile(rb"""(?:^|[\r\n,;\t|\xbf])[ "]*kernel[_ -]provider[ "]*[,;\t|\r\n]""", re.IGNORECASE)
_PASSES = {
    "forward": "the module forward pass",
    "backward": "the backward pass of the module output given a random upstream gradient",
    "full": "the forward pass plus the backward pass",
    "no-grad-forward": "the module forward pass without gradients",
    "": "a pass that the row does not name",
}


def _recognises(file: UpstreamFile, head: bytes) -> bool:
    return bool(_HEADER.search(head) and re.search(rb"(?i)[,;\t|][ \"]*y[_ -]value[_ -]50", head))


def _read(file: UpstreamFile, options: ImportOptions, only: str | None = None) -> Outcomes:
    table = Table(file, _COLUMNS, options.decimal_mark, optional=["liger_version"])
    table.numeric = [table.index[name] for name in _QUANTILES]
    source = UPSTREAM.source if Places(options).find(file, UPSTREAM) else _OWN
    if source is not _OWN:
        options = replace(options, software=())
    recorder = Recorder(IMPORTER, only)
    yield from recorder.each(row_records(file, table), partial(_row, recorder, table, source, options))


def _row(recorder: Recorder, table: Table, source: SourceFact, options: ImportOptions, record: Record) -> None:
    row = table.cells(record.row)
    metric, unit, mode = (row[name].lower() for name in ("metric_name", "metric_unit", "kernel_operation_mode"))
    if metric == "memory":
        recorder.note(Skipped("Liger-Kernel memory rows"))
        return
    if metric != "speed" or unit not in NANOSECONDS:
        message = f"Expected speed in a unit of time, or memory; found {shown(metric)} in {shown(unit)}."
        raise ExpectedError("ROW_INVALID", message, ["metric_name"])
    if empty := [name for name in _NAMES if not row[name]]:
        raise ExpectedError("ROW_INVALID", "Expected a value, found an empty cell.", empty[:1])
    if is_missing(row[_QUANTILES[0]]):
        recorder.note(MISSING)
        return
    median, p20, p80 = (
        None if is_missing(row[name]) else nanoseconds(positive_number(table, row, name), unit) for name in _QUANTILES
    )
    kernel, provider = row["kernel_name"].lower(), row["kernel_provider"].lower()
    version = row.get("liger_version") or None
    parameters = _config(row[_CONFIG]) | {row["x_name"]: cell_value(table, row, "x_value")}
    problem = add_problem(recorder, record, "Liger-Kernel", kernel, parameters)
    is_liger = provider.startswith("liger")  # the version is written on other providers' rows too
    code = named_implementation(problem.operation, provider, present(version=version) if is_liger else {}, "python")
    project = "Liger-Kernel" if is_liger else provider
    gpu = row["gpu_name"] or options.gpu or ""
    external_id = fitted("/".join([kernel, provider, mode, ",".join(described(parameters)), gpu_named(gpu).name]), 500)
    run = {
        "implementationDigest": recorder.add(
            "ImplementationRevision", code, record, f"{kernel} · {provider}", project=project
        ),
        "workloadDigest": problem.workload,
        "protocolDigest": recorder.protocol(_protocol(mode), record),
        "environmentDigest": recorder.environment(hardware_of(gpu), record, software_of({}, options.versions)),
        "status": "passed",
        "observedAt": instant(row["timestamp"], "timestamp"),
        "timing": {"primaryStatistic": "median", "latencyNs": {"median": median}},
        "measurements": [
            {"metric": "latency", "unit": "ns", "statistic": statistic, "value": value}
            for statistic, value in (("p20", p20), ("p80", p80))
            if value is not None
        ],
        "sourceNative": {"source": UPSTREAM.source.slug, "benchmark": kernel, "externalId": external_id},
    }
    reading = {"options": options.given("gpu", "decimal_mark", "software")}
    swept_first = sorted(problem.settings, key=lambda setting: not setting.startswith(row["x_name"] + "="))
    title = " · ".join(filter(None, (kernel, provider, mode, *swept_first)))
    recorder.run(run, record, title, source, reading=reading, labels={"liger_version": version})


def _config(text: str) -> dict[str, Any]:
    try:
        config = JsonNode(text.encode() or b"{}", 0, 1).python_value()
    except ExpectedError:
        config = None
    if not isinstance(config, dict):
        raise ExpectedError("ROW_INVALID", f"Expected a JSON object, found {shown(text)}.", [_CONFIG])
    return config


def _protocol(mode: str) -> Spec:
    return {
        "harness": {"name": "Liger-Kernel benchmark scripts", "repository": _REPOSITORY},
        "measurement": {"timer": "cuda_events", "primaryStatistic": "median"},
        "comparability": {
            "family": "liger_kernel_bench",
            # Part of KernelIndex's digest, word for word.
            "notes": f"Timed: {_PASSES.get(mode) or f'the pass {mode!r}'}, via triton.testing.do_bench with quantiles "
            "0.5/0.2/0.8 (median with p20/p80 spread). The upstream CSV records no CUDA, driver, or torch version; the "
            "Liger release rides each run's labels. Comparable only within one kernel, workload, timed pass, and GPU.",
        },
    }


IMPORTER = FileImporter("liger-kernel", "1", _recognises, _read, again=one_record(_read))
