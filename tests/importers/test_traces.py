import json

import pytest

from graph_api.importers.native.traces import solutions
from graph_api.importers.native.traces.dialects import FLASHINFER as DIALECT
from graph_api.importers.native.traces.dialects import SOL
from graph_api.ledger.facts import CorrectionFact
from tests.importers.reading_support import read
from tests.importers.samples import (
    DEFINITION,
    FLASHINFER,
    SOL_LOCAL,
    SOLUTION,
    commit,
    git,
    leaderboard,
    submission,
    trace,
    write,
)

TRACES = "traces/scale.jsonl"


def test_flashinfer_gives_kernelindexs_digests(shared_data, monkeypatch):
    folder = shared_data / "flashinfer-bench"
    expected = json.loads((folder / "expected-digests.json").read_text())
    catalogue = read(folder / "catalogue")
    assert set(catalogue.digests("OperationSpec")) == set(expected["operations"].values())
    assert set(expected["workloads"].values()) <= set(catalogue.digests("WorkloadCase"))
    # The sample's source text is removed, so its real hash and size stand in.
    digest = "sha256:02873435d0ae77c2e69f74a8450aac2b4bc93f197ef06afc22060c310eae4958"
    source = {"contentDigest": digest, "fileName": "main.py", "sizeBytes": 411}
    monkeypatch.setattr(solutions.Solution, "_source", lambda self: source)
    golden = read(folder / "golden", commit=DIALECT.upstream.commit)
    assert golden.digests() == expected["golden"]["runs"]
    assert golden.again(golden.runs[2]) == expected["golden"]["runs"][2:]


def test_own_and_older_trace_sets_load(shared_data):
    own = read(shared_data / "flashinfer-bench/own-results-a800")
    assert (own.statuses.count("passed"), own.statuses.count("incorrect_numerical")) == (22, 3)
    assert all("timer" in run.origin.claims for run in own.runs)
    older = read(shared_data / "flashinfer-bench/legacy-2025-08")
    assert older.statuses == ["passed"] * 43
    assert older.specs("ExecutionEnvironment")[0]["hardware"]["product"] == "NVIDIA B200"


def test_sol_execbench_gives_kernelindexs_digests(shared_data):
    outcomes = read(shared_data / "sol-execbench", commit=SOL.upstream.commit)
    assert not outcomes.refused
    assert {
        "sha256:d73447f0fb6dace0a296d5c7ebf1852220042b98f24ffd790ecc396a5dcdfd91",
        "sha256:4085af8bb0b37b6bd8bbcd7517299e97477edac00470529d165d4b36047220c6",
    } <= set(outcomes.digests())
    assert all(outcomes.again(run) == [run.manifest.digest] for run in outcomes.runs)
    assert outcomes.source_of(outcomes.runs[0]).license is None


@pytest.mark.parametrize("files", [FLASHINFER, SOL_LOCAL])
def test_own_solutions_borrow_nothing_and_edits_never_collide(tmp_path, files):
    first = read(write(tmp_path, files))
    assert "Apache" not in first.logged
    assert list(first.specs("ImplementationRevision")[0]["projectRevision"]) == ["treeDigest"]
    name = next(name for name in files if "solution" in name)
    write(tmp_path, {name: json.dumps(files[name]).replace("// first", "// second")})
    assert not set(read(tmp_path).digests()) & set(first.digests())


def test_a_trace_is_converted_as_kernelindex_does(tmp_path):
    errors = {"max_absolute_error": float("nan"), "max_relative_error": "Infinity"}
    outcomes = read(write(tmp_path, FLASHINFER | {TRACES: [trace(correctness=errors, log="NaN")]}))
    [run] = outcomes.specs()
    assert (run["timing"]["latencyNs"], run["observedAt"]) == ({"mean": 3}, "2026-08-01T12:00:00.123Z")
    assert run["correctness"] == {"comparator": "sol_execbench_eval"}
    assert outcomes.specs("WorkloadCase")[0]["tensors"]["x"]["shape"] == [16]
    assert outcomes.specs("ExecutionEnvironment")[0]["hardware"]["vendor"] == "amd"


@pytest.mark.parametrize(("files", "name"), [(FLASHINFER, TRACES), (SOL_LOCAL, "scale/traces.json")])
def test_a_trace_file_named_alone_finds_its_set(tmp_path, files, name):
    assert read(write(tmp_path, files) / name).digests() == read(tmp_path).digests() != []


def test_the_listed_workload_counts_over_the_embedded_one(tmp_path):
    outcomes = read(write(tmp_path, SOL_LOCAL))
    assert [case["correctness"].get("maxAbsoluteError") for case in outcomes.specs("WorkloadCase")] == [0.5]
    assert outcomes.statuses == ["passed", "suspected_reward_hack"]


def test_of_two_solutions_with_one_name_the_nearest_is_meant(tmp_path):
    other = {"solutions/mine.json": SOLUTION | {"sources": []}}
    alone = [
        read(write(tmp_path / name, files)).digests()[0]
        for name, files in (("a", FLASHINFER), ("b", FLASHINFER | other))
    ]
    assert read(tmp_path).digests() == alone
    write(tmp_path / "a", {"solutions/twin.json": other["solutions/mine.json"]})
    assert [refused.code for refused in read(tmp_path / "a").refused] == ["NAME_AMBIGUOUS"]


def test_a_broken_solution_does_not_load_its_runs_by_name(tmp_path):
    write(tmp_path, FLASHINFER | {"solutions/mine.json": json.dumps(SOLUTION)[:-5]})
    assert [refused.code for refused in read(tmp_path / TRACES)] == ["SOLUTION_MISSING"]


def test_only_files_that_the_dataset_has_are_credited_to_it(tmp_path):
    pushed = commit(write(tmp_path, FLASHINFER))
    git(tmp_path, "remote", "add", "origin", "git@hf.co:datasets/flashinfer-ai/flashinfer-trace")
    git(tmp_path, "update-ref", "refs/remotes/origin/main", pushed)
    commit(write(tmp_path, {"traces/later.jsonl": [trace(status="TIMEOUT")]}))
    outcomes = read(tmp_path)
    own, published = outcomes.runs
    assert published.origin.url == f"{DIALECT.upstream.repository}/blob/{pushed}/{TRACES}#L1"
    assert (outcomes.source_of(published).license, outcomes.source_of(own).license, own.origin.url) == (
        "Apache-2.0",
        None,
        None,
    )
    assert outcomes.again(published) == [published.manifest.digest]


@pytest.mark.parametrize(
    "path", ["/home/someone/k.cu", "C:\\Users\\someone\\k.cu", "error\n/data1/workspace/someone/k.cu"]
)
def test_no_fact_gives_away_a_local_path(tmp_path, path):
    solution = SOLUTION | {"author": "me", "description": f"Built in {path}"}
    write(tmp_path, FLASHINFER | {TRACES: [trace(log=path), trace()], "solutions/mine.json": solution})
    outcomes = read(tmp_path)
    assert len(outcomes.runs) == 2
    assert "k.cu" not in outcomes.logged


def test_every_finished_submission_loads_and_only_sound_ones_rank(tmp_path):
    submissions = [
        submission(1),
        submission(2, is_correct=False),
        submission(3, status="FAILED", latency_ms=None),
        submission(4, latency_ms=0.001),
        submission(5, is_disqualified=True),
        submission(6, status="PENDING"),
        submission(7, kernel_id=9),
    ]
    outcomes = read(write(tmp_path, leaderboard(*submissions)))
    assert outcomes.statuses == ["passed", "incorrect_numerical", "runtime_error", "suspected_reward_hack", "passed"]
    assert [correction.target for correction in outcomes.of(CorrectionFact)] == outcomes.digests()[-1:]
    assert outcomes.skipped["submissions that are 'PENDING'"] == 1
    assert "api/kernels/9" in outcomes.refused[0].message


def test_a_copy_of_a_published_definition_is_that_operation_until_its_code_is_edited(shared_data, tmp_path):
    published = shared_data / "sol-execbench/examples/cuda_cpp/rmsnorm/definition.json"
    definition = json.loads(published.read_text())
    assert read(write(tmp_path, {"a.json": definition})).digests("OperationSpec")[0].startswith("sha256:2871390f")
    edited = definition | {"reference": "def run(hidden_states, weight): return -hidden_states"}
    assert not read(write(tmp_path, {"a.json": edited})).digests("OperationSpec")[0].startswith("sha256:2871390f")


def test_without_reference_code_the_name_tells_operations_apart_and_tags_are_kept(tmp_path):
    files = {f"{name}.json": DEFINITION | {"name": name, "reference": None, "tags": ["model:z"]} for name in "ab"}
    outcomes = read(write(tmp_path, files))
    assert len(set(outcomes.digests("OperationSpec"))) == 2
    assert outcomes.manifests()[0].tags == ("model:z",)
