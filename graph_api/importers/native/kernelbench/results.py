"""Recognises KernelBench's two kinds of results, and finds the files that go with them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath

from graph_api.errors import ExpectedError
from graph_api.importers.files import UpstreamFile
from graph_api.importers.importer import Outcomes, Reading, SetImporter
from graph_api.importers.native.kernelbench import checkout
from graph_api.importers.native.kernelbench.baselines import Baselines
from graph_api.importers.native.kernelbench.evaluations import Evaluations, Sample
from graph_api.importers.native.recording import Recorder
from graph_api.importers.options import ImportOptions, option_error
from graph_api.importers.surroundings import Surroundings
from graph_api.importers.syntax.json_nodes import MAX_JSON_BYTES, json_document
from graph_api.ledger.facts import Origin
from graph_api.manifests.validation import shown

_START = rb"\A(?:\xef\xbb\xbf)?\s*\{\s*"
_BASELINES = re.compile(_START + rb'(?:"level\w+"\s*:\s*\{\s*\}\s*,\s*)*"level\w+"\s*:\s*\{\s*"[^"]+\.py"')
_EVALUATIONS = re.compile(_START + rb'"\d+"\s*:(?s:.*)"(?:compiled|sample_id)"\s*:')
# By name too, so that a file whose start is damaged is refused, not passed over.
_BASELINES_NAME = re.compile(r"(?:^|/)baseline_time[^/]*\.json$")
_EVALUATIONS_NAME = re.compile(r"(?:^|/)runs/[^/]+/eval_results\.json$")
_USED = re.compile(r"(?:^|/)(?:level\w+/[^/]+|level_\d+_problem_\w+_kernel)\.py$")
_CONFIG = "generation_config.yaml"
_KERNEL = re.compile(r"level_(\d+)_problem_\d+_sample_\d+_kernel\.py")


def _claim(files: Sequence[UpstreamFile], options: ImportOptions) -> Iterator[Reading]:
    recorder = Recorder(IMPORTER)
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
    problems = checkout.Problems(file, data, options)
    if place := checkout.UPSTREAM.known_place(data):
        checkout.UPSTREAM.credit(file, place)
        name = place.path.removeprefix("results/timing/")
    else:
        options.require("These are not KernelBench's published timings, and the file holds no time.", "observed_at")
        name = file.surroundings.text("name", partial(_timings_name, file)) or PurePosixPath(file.name).name
    yield from Baselines(recorder, options, name, place is not None, problems.at).outcomes(file)


def _timings_name(file: UpstreamFile) -> str:
    path = file.path.absolute() if file.path else PurePosixPath(file.name)
    # Elsewhere the folder may be anything, such as a person's home.
    return f"{path.parent.name}/{path.name}" if path.parent.parent.name == "timing" else path.name


def _evaluations(recorder: Recorder, file: UpstreamFile, options: ImportOptions) -> Outcomes:
    problems = checkout.Problems(file, file.content(MAX_JSON_BYTES), options)
    options.require("KernelBench does not record when it evaluated.", "observed_at")
    folder, around = file.path.resolve().parent if file.path else None, file.surroundings
    if not (level := around.text("level", partial(_level, folder))):
        options.require("Neither the file nor the kernels beside it say which level was evaluated.", "level")
    if precision := around.text("precision", partial(_configured, folder, "precision")):
        if options.precision not in (None, precision):
            raise option_error("precision", f"{shown(precision)}, as in {_CONFIG}", options.precision or "")
        options = replace(options, precision=precision)
    name = around.text("name", lambda: folder.name if folder and folder.parent.name == "runs" else None)
    sample = partial(_sample, problems, around, folder, level or options.level or "")
    yield from Evaluations(recorder, options, name or f"run-{file.digest[7:19]}", sample).outcomes(file)


def _level(folder: Path | None) -> str | None:
    levels = {kernel[1] for path in (folder.iterdir() if folder else ()) if (kernel := _KERNEL.fullmatch(path.name))}
    if not levels and (level := _configured(folder, "level")) and level.isdecimal():
        return level
    return levels.pop() if len(levels) == 1 else None


def _configured(folder: Path | None, key: str) -> str | None:
    """A plain setting of the run. The file is not parsed, as it may hold Python's own tags."""
    if not folder or not (folder / _CONFIG).is_file():
        return None
    text = UpstreamFile.from_path(folder / _CONFIG).head().decode("utf-8-sig", errors="replace")
    found = re.search(rf"""^{key}: *['"]?(\w+)['"]?\s*(?:#.*)?$""", text, re.MULTILINE | re.ASCII)
    return found[1].lower() if found and found[1] != "null" else None


def _sample(
    problems: checkout.Problems, around: Surroundings, folder: Path | None, level: str, number: str, sample_id: int
) -> Sample:
    path, name = problems.numbered(level, number), f"level_{level}_problem_{number}_sample_{sample_id}_kernel.py"
    kernels = around.files(
        name, lambda: [UpstreamFile.from_path(folder / name)] if folder and (folder / name).is_file() else []
    )
    return Sample(path, problems.at(path), kernels[0] if kernels else None)


def _again(file: UpstreamFile, origin: Origin, companions: Sequence[UpstreamFile], options: ImportOptions) -> Outcomes:
    reading, recorder = origin.reading or {}, Recorder(IMPORTER, origin.locator)
    if "problem" in reading:
        sample = Sample(reading["problem"], companions[0], companions[1] if companions[1:] else None)
        return Evaluations(recorder, options, reading["name"], lambda number, sample_id: sample).outcomes(file)
    if "name" in reading:
        return Baselines(recorder, options, reading["name"], False, lambda path: companions[0]).outcomes(file)
    if not (place := checkout.UPSTREAM.downloaded(file) or checkout.UPSTREAM.known_place(file.content(MAX_JSON_BYTES))):
        raise ExpectedError("SNAPSHOT_ALTERED", "Expected KernelBench's published timings, found other bytes.")
    name = place.path.removeprefix("results/timing/")
    return Baselines(recorder, options, name, True, lambda path: companions[0]).outcomes(file)


IMPORTER = SetImporter("kernelbench", "2", _claim, _again)
