"""Recognises KernelBench's two kinds of results, and finds the files that go with them."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path, PurePosixPath

from graph_api.errors import ExpectedError
from graph_api.importers.files import UpstreamFile
from graph_api.importers.importer import Outcomes, Reading, SetImporter
from graph_api.importers.native.kernelbench import checkout
from graph_api.importers.native.kernelbench.baselines import Baselines
from graph_api.importers.native.kernelbench.evaluations import Evaluations, Sample
from graph_api.importers.native.recording import Recorder
from graph_api.importers.options import ImportOptions
from graph_api.importers.syntax.json_nodes import MAX_JSON_BYTES, json_document
from graph_api.ledger.facts import Origin

_START = rb"\A(?:\xef\xbb\xbf)?\s*\{\s*"
_BASELINES = re.compile(_START + rb'(?:"level\w+"\s*:\s*\{\s*\}\s*,\s*)*"level\w+"\s*:\s*\{\s*"[^"]+\.py"')
_EVALUATIONS = re.compile(_START + rb'"\d+"\s*:(?s:.*)"(?:compiled|sample_id)"\s*:')
# By name too, so that a file whose start is damaged is refused, not passed over.
_BASELINES_NAME = re.compile(r"(?:^|/)baseline_time[^/]*\.json$")
_EVALUATIONS_NAME = re.compile(r"(?:^|/)runs/[^/]+/eval_results\.json$")
_USED = re.compile(r"(?:^|/)(?:level\w+/[^/]+|level_\d+_problem_\w+_kernel)\.py$")
_KERNEL = re.compile(r"level_(\d+)_problem_\d+_sample_\d+_kernel\.py")


def _claim(files: Sequence[UpstreamFile], options: ImportOptions) -> Iterator[Reading]:
    recorder = Recorder(IMPORTER.name)
    used = [file for file in files if _USED.search(file.name)]
    for file in files:
        if file.opens_with(_EVALUATIONS) or _EVALUATIONS_NAME.search(file.name):
            yield Reading([file], _evaluations(recorder, file, options), also_claims=used)
        elif file.opens_with(_BASELINES) or _BASELINES_NAME.search(file.name):
            yield Reading([file], _baselines(recorder, file, options), also_claims=used)
        else:
            continue
        used = []


def _baselines(recorder: Recorder, file: UpstreamFile, options: ImportOptions) -> Outcomes:
    data = file.content(MAX_JSON_BYTES)
    json_document(file)  # a fault of syntax is the first thing to say
    problems = checkout.Problems(checkout.root_of(file, options), file, data)
    if place := checkout.UPSTREAM.known_place(data):
        checkout.UPSTREAM.credit(file, place)
        name = place.path.removeprefix("results/timing/")
    else:
        options.require("These are not KernelBench's published timings, and the file holds no time.", "observed_at")
        path = file.path.absolute() if file.path else PurePosixPath(file.name)
        # Elsewhere the folder may be anything, such as a person's home.
        name = f"{path.parent.name}/{path.name}" if path.parent.parent.name == "timing" else path.name
    yield from Baselines(recorder, options, name, place is not None, problems.at).outcomes(file)


def _evaluations(recorder: Recorder, file: UpstreamFile, options: ImportOptions) -> Outcomes:
    problems = checkout.Problems(checkout.root_of(file, options), file, file.content(MAX_JSON_BYTES))
    options.require("KernelBench does not record when it evaluated.", "observed_at")
    folder = file.path.resolve().parent if file.path else None
    level = _level(folder, options)
    name = folder.name if folder and folder.parent.name == "runs" else f"run-{file.digest[7:19]}"
    yield from Evaluations(recorder, options, name, partial(_sample, problems, folder, level)).outcomes(file)


def _level(folder: Path | None, options: ImportOptions) -> str:
    beside = {path.name: path for path in folder.iterdir()} if folder else {}
    levels = {kernel[1] for name in beside if (kernel := _KERNEL.fullmatch(name))}
    if not levels and (config := beside.get("generation_config.yaml")) and config.is_file():
        head = UpstreamFile.from_path(config).head().decode(errors="replace")
        levels = set(re.findall(r"^level: *'?([0-9]+)'?\s*$", head, re.MULTILINE))
    if len(levels) == 1:
        return levels.pop()
    options.require("Neither the file nor the kernels beside it say which level was evaluated.", "level")
    return options.level or ""


def _sample(problems: checkout.Problems, folder: Path | None, level: str, number: str, sample_id: int) -> Sample:
    path = problems.numbered(level, number)
    kernel = folder / f"level_{level}_problem_{number}_sample_{sample_id}_kernel.py" if folder else None
    return Sample(path, problems.at(path), UpstreamFile.from_path(kernel) if kernel and kernel.is_file() else None)


def _again(file: UpstreamFile, origin: Origin, companions: Sequence[UpstreamFile], options: ImportOptions) -> Outcomes:
    reading, recorder = origin.reading or {}, Recorder(IMPORTER.name, origin.locator)
    if "problem" in reading:
        sample = Sample(reading["problem"], companions[0], companions[1] if companions[1:] else None)
        return Evaluations(recorder, options, reading["name"], lambda number, sample_id: sample).outcomes(file)
    if "name" in reading:
        return Baselines(recorder, options, reading["name"], False, lambda path: companions[0]).outcomes(file)
    if not (place := checkout.UPSTREAM.known_place(file.content(MAX_JSON_BYTES))):
        raise ExpectedError("SNAPSHOT_ALTERED", "Expected KernelBench's published timings, found other bytes.")
    name = place.path.removeprefix("results/timing/")
    return Baselines(recorder, options, name, True, lambda path: companions[0]).outcomes(file)


IMPORTER = SetImporter("kernelbench", "1", _claim, _again)
