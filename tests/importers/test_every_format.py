import copy
import gzip
import io
import json
import pickle
import random
from dataclasses import fields, replace

import pytest

from graph_api.errors import ExpectedError
from graph_api.importers.files import UpstreamFile
from graph_api.importers.options import ImportOptions, flag
from graph_api.importers.rereading import check_again, read_again
from graph_api.importers.synthetic import write_catalogue
from graph_api.ledger.facts import SnapshotFact
from tests.importers.reading_support import RUN_PAGES, read
from tests.importers.samples import FORMATS, KERNELBENCH, LIGER_HEADER, WHEN, bytes_of, write

every_format = pytest.mark.parametrize(("files", "options"), FORMATS.values(), ids=FORMATS)
ODD_VALUES = [
    None,
    True,
    0,
    -1,
    1e308,
    2**63,
    float("nan"),
    "",
    "é\0/~",
    "x" * 3000,
    "/home/someone/x",
    [],
    [[]],
    {},
    {"": None},
]
ODD_BYTES = [
    b"",
    b'"',
    b",",
    b"\n",
    b"\xff",
    b"\0",
    b"{",
    b"]",
    b"-",
    b"9" * 400,
    b"e999",
    b"(" * 300,
    b"**9",
    b"/home/someone/",
]


@every_format
def test_every_run_is_read_again_from_its_snapshots_alone(tmp_path, files, options):
    outcomes = read(write(tmp_path / "given", files), **options)
    assert outcomes.runs
    assert not outcomes.refused
    for private in (str(tmp_path), "node7", "/someone"):
        assert private not in outcomes.logged
    assert pickle.loads(pickle.dumps(outcomes)).digests() == outcomes.digests()
    for run in outcomes.runs:
        assert run.manifest.digest in outcomes.again(run)
        assert outcomes.source_of(run).name
        assert run.origin.external_id
        assert outcomes.again(replace(run, origin=replace(run.origin, locator="99"))) == []


def test_kernelindexs_formats_are_read_again():
    export = io.BytesIO()
    write_catalogue(export, runs=20, seed=1)
    page = read(RUN_PAGES / "frobenius-norm.txt")
    record = json.loads(page.excerpt(page.runs[0]))
    in_yaml = f"runs:\n- {json.dumps(record)}\n".encode()
    for given in (gzip.compress(export.getvalue()), RUN_PAGES, json.dumps([record["run"], record]).encode(), in_yaml):
        outcomes = read(given)
        assert [outcomes.again(run) for run in outcomes.runs] == [[digest] for digest in outcomes.digests()] != []


def test_an_altered_or_absent_snapshot_is_reported():
    outcomes = read(RUN_PAGES / "frobenius-norm.txt")
    [snapshot], [run] = outcomes.of(SnapshotFact), outcomes.runs
    for snapshots, code in (
        ({}, "MISSING"),
        ({snapshot.digest: (snapshot, UpstreamFile.from_bytes(b"", "x"))}, "ALTERED"),
    ):
        with pytest.raises(ExpectedError) as caught:
            read_again(run.origin, snapshots)
        assert caught.value.code == f"SNAPSHOT_{code}"


@pytest.mark.parametrize(("version", "code"), [(None, "IMPORTER_CHANGED"), ("2", "DIGEST_MISMATCH")])
def test_a_run_that_an_earlier_importer_read_differently_is_no_sign_of_tampering(tmp_path, version, code):
    files, options = FORMATS["nvbench"]
    outcomes = read(write(tmp_path, files), **options)
    [snapshot], [file], origin = outcomes.of(SnapshotFact), outcomes.of(UpstreamFile), outcomes.runs[0].origin
    reading = {key: value for key, value in (origin.reading | {"version": version}).items() if value}
    origin, snapshots = replace(origin, reading=reading), {snapshot.digest: (snapshot, file)}
    check_again(outcomes.digests()[0], origin, snapshots)
    for held, expected in (file, code), (UpstreamFile.from_bytes(b"{}", "x"), "SNAPSHOT_ALTERED"):
        with pytest.raises(ExpectedError) as caught:
            check_again("sha256:" + "0" * 64, origin, {snapshot.digest: (snapshot, held)})
        assert caught.value.code == expected


@pytest.mark.long
def test_a_shared_record_has_one_title_whoever_brings_it(shared_data, export_file):
    folders = ("liger", "sol-execbench", "flashinfer-bench/golden", "flashinfer-bench/catalogue")
    titles, tags = {}, {}
    for fact in read(export_file, RUN_PAGES, *(shared_data / folder for folder in folders)).manifests():
        if fact.manifest.kind.endswith(("Environment", "Protocol", "Case", "Suite", "Spec")):
            titles.setdefault(fact.manifest.digest, set()).add(fact.manifest.metadata["title"])
            tags.setdefault(fact.manifest.metadata["title"], set()).update(fact.tags)
    assert [each for each in titles.values() if len(each) > 1] == []
    assert {"NVIDIA H100 PCIe"} in titles.values()
    assert {"stage-mtp", "stage:mtp", "model:qwen3-next"} <= tags["gdn_mtp_qk4_v8_d128_k_last"]


@every_format
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_on_windows_give_the_same_digests(tmp_path, files, options, encoding):
    saved = {name: bytes_of(name, each).decode().replace("\n", "\r\n").encode(encoding) for name, each in files.items()}
    clean = read(write(tmp_path, files), **options).digests()
    outcomes = read(write(tmp_path, saved), **options)
    assert outcomes.digests() == clean
    assert all(run.manifest.digest in outcomes.again(run) for run in outcomes.runs)


@pytest.mark.parametrize("name", ["nvbench", "kernelbench-baselines", "flashinfer", "sol-leaderboard"])
def test_a_comment_above_json_is_named_as_the_cause(tmp_path, name):
    files, options = FORMATS[name]
    last = list(files)[-1]
    write(tmp_path, files | {last: b"// from Monday\n" + bytes_of(last, files[last])})
    [refused] = read(tmp_path / last, **options).refused
    assert (refused.code, refused.place) == ("JSON_INVALID", "line 1")


def mutated(name, content, chance):
    if isinstance(content, str) or chance.random() < 0.25:
        data = bytes_of(name, content)
        at = chance.randrange(len(data))
        return data[:at] + chance.choice(ODD_BYTES) + data[at + chance.choice([0, 1, 5, len(data)]) :]
    content = copy.deepcopy(content)
    places, waiting = [], [content]
    for node in waiting:
        for key in node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
            places.append((node, key))
            waiting.append(node[key])
    node, key = chance.choice(places)
    value = node.pop(key) if chance.random() < 0.3 else None
    if value is None and (isinstance(node, dict) or key < len(node)):
        node[key] = chance.choice(ODD_VALUES)
    elif isinstance(node, dict) and chance.random() < 0.5:
        node[chance.choice([odd for odd in ODD_VALUES if isinstance(odd, str)])] = value
    return content


@every_format
@pytest.mark.parametrize("rounds", [40, pytest.param(1000, marks=pytest.mark.long)])
def test_a_mutated_file_is_read_or_refused_and_leaks_no_path(tmp_path, files, options, rounds):
    chance, refusals = random.Random(rounds), 0
    for _ in range(rounds):
        name = chance.choice(list(files))
        outcomes = read(write(tmp_path, files | {name: mutated(name, files[name], chance)}), **options)
        refusals += len(outcomes.refused)
        assert "/home/someone" not in outcomes.logged
        assert all(run.manifest.digest in outcomes.again(run) for run in outcomes.runs[:1])
    assert refusals


@pytest.mark.parametrize(
    "problem",
    ["a = 9\n" + "a = a * a\n" * 200, "a = (1, 1)\n" + "a = (*a, *a)\n" * 200, "a = " + "1+" * 50_000 + "1\n"],
    ids=len,
)
def test_a_problem_that_would_never_end_is_refused(tmp_path, problem):
    source = problem + "def get_inputs():\n    return [torch.rand(a)]\n"
    write(tmp_path, KERNELBENCH | {"KernelBench/level1/1_Masked_sum.py": source})
    assert [refused.code for refused in read(tmp_path, observed_at=WHEN).refused] == ["PROBLEM_UNREADABLE"]


def test_a_compressed_table_is_limited_by_what_it_unpacks_to():
    [refused] = read(gzip.compress(LIGER_HEADER.encode()) + gzip.compress(b"\n" * 2**20) * 65)
    assert refused.code == "FILE_TOO_LARGE"


@pytest.mark.parametrize(
    "options",
    [
        {"observed_at": "2026-08-01T12:00:00"},
        {"observed_at": "yesterday"},
        {"commit": "abc1234"},
        {"repository": "file:///srv/code"},
        {"repository": "https://example.invalid/code"},
        {"precision": "fp8"},
        {"gpu": " "},
        {"software": ("cuda",)},
        {"software": ("cuda=12", "CUDA=13")},
        {"project": "/home/someone/code"},
    ],
)
def test_a_wrong_option_is_named(options):
    with pytest.raises(ExpectedError, match=flag(*options)):
        ImportOptions(**options)


def test_options_are_normalised_and_explained():
    options = ImportOptions("2026-08-01T14:00+02:00", "https://someone:secret@example.invalid/code.git?key=1", "A" * 40)
    assert (options.observed_at, options.repository, options.commit) == (WHEN, "https://example.invalid/code", "a" * 40)
    assert all(field.metadata["help"] for field in fields(ImportOptions))
