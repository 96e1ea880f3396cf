import pytest

from graph_api.importers.native.kernelbench import checkout
from graph_api.importers.native.kernelbench.problems import family_of
from graph_api.importers.native.places import fingerprint
from tests.importers.reading_support import RUN_PAGES, read
from tests.importers.samples import EVALUATIONS, KERNELBENCH, PROBLEM, TIMINGS, WHEN, commit, write

FROBENIUS = "KernelBench/level1/37_FrobeniusNorm_.py"
PUBLISHED = "results/timing/H100_Modal/baseline_time_torch.json"


def test_a_problem_is_parsed_and_never_run(tmp_path):
    write(tmp_path, KERNELBENCH | {"KernelBench/level1/1_Masked_sum.py": "raise SystemExit\n" + PROBLEM})
    workload = read(tmp_path / TIMINGS, observed_at=WHEN, precision="bf16").specs("WorkloadCase")[0]
    assert workload["axes"] == {"rows": 4, "columns": 8}
    assert workload["tensors"] == {
        "x": {"shape": [4, 8, 3], "dtype": "bf16"},
        "mask": {"shape": [4, 8, 3], "dtype": "bool"},
        "input_4": {"shape": [5], "dtype": "bf16"},
    }
    assert workload["scalars"] == {"eps": {"dtype": "fp32", "value": 1e-5}, "stride": {"dtype": "int32", "value": 2}}


@pytest.mark.parametrize(
    ("name", "family"), [("40_LayerNorm.py", "layernorm"), ("9_Max_Pooling.py", "reduction"), ("1_Odd.py", "other")]
)
def test_the_first_word_that_matches_gives_the_family(name, family):
    assert family_of("level1", name) == family


def test_own_baselines_borrow_nothing(tmp_path):
    commit(write(tmp_path, KERNELBENCH))
    [refused] = read(tmp_path).refused
    assert "--observed-at" in refused.message
    outcomes = read(tmp_path, observed_at=WHEN)
    assert outcomes.statuses == ["passed", "runtime_error"]
    assert outcomes.specs()[0]["timing"]["latencyNs"]["confidence95"] == [1_950_000, 2_196_000]
    assert outcomes.specs("WorkloadCase")[0]["tensors"]["x"]["dtype"] == "unspecified"
    assert outcomes.specs("ExecutionEnvironment")[0]["hardware"]["product"] == "Acme Z1"
    for borrowed in ("MIT", "github.com", "Mean of 100", "2026-03-05", str(tmp_path)):
        assert borrowed not in outcomes.logged


def test_committed_timings_keep_the_problems_of_their_commit(tmp_path):
    commit(write(tmp_path, KERNELBENCH))
    before = read(tmp_path, observed_at=WHEN).digests()
    commit(write(tmp_path, {"KernelBench/level1/1_Masked_sum.py": PROBLEM.replace("rows = 4", "rows = 9")}))
    assert read(tmp_path, observed_at=WHEN).digests() == before


def test_results_outside_a_checkout_name_the_option(tmp_path):
    write(tmp_path / "checkout", KERNELBENCH)
    file = write(tmp_path / "someone", {"baseline_time_torch.json": KERNELBENCH[TIMINGS]})
    assert "--checkout" in read(file, observed_at=WHEN).refused[0].message
    outcomes = read(file, observed_at=WHEN, checkout=str(tmp_path / "checkout"))
    assert len(outcomes.runs) == 2
    assert "someone" not in outcomes.logged


def test_a_damaged_results_file_in_a_checkout_is_not_passed_over(tmp_path):
    [refused] = read(write(tmp_path, KERNELBENCH | {TIMINGS: "// from Monday\n{}"}), observed_at=WHEN).refused
    assert (refused.file, refused.code) == (TIMINGS, "JSON_INVALID")


def test_a_problem_name_cannot_lead_out_of_the_checkout(tmp_path):
    write(tmp_path, KERNELBENCH | {"secret.py": PROBLEM, TIMINGS: {"level1": {"../../secret.py": None}}})
    [refused] = read(tmp_path / TIMINGS, observed_at=WHEN)
    assert refused.code == "RECORD_INVALID"


def test_evaluations_load_with_their_failures_and_rank_with_own_baselines(tmp_path):
    outcomes = read(write(tmp_path, KERNELBENCH | EVALUATIONS), observed_at=WHEN)
    baseline, _, kernel, _, _ = outcomes.runs
    assert outcomes.statuses[2:] == ["passed", "compile_error", "incomplete_evidence"]
    for key in ("workloadDigest", "protocolDigest", "environmentDigest"):
        assert kernel.manifest.spec[key] == baseline.manifest.spec[key]
    write(tmp_path, {"runs/try/level_1_problem_1_sample_0_kernel.py": "class ModelNew: pass\n"})
    assert read(tmp_path, observed_at=WHEN).digests()[2] != kernel.manifest.digest


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_published_timings_are_known_by_their_bytes(shared_data, tmp_path, monkeypatch, line_end):
    timings = (shared_data / "kernelbench" / PUBLISHED).read_bytes().replace(b"\n", line_end)
    write(tmp_path, {FROBENIUS: PROBLEM.encode().replace(b"\n", line_end), "copy.json": timings})
    assert "PROBLEM_CHANGED" in {refused.code for refused in read(tmp_path).refused}

    monkeypatch.setitem(checkout.PUBLISHED_PROBLEMS, FROBENIUS, fingerprint(PROBLEM.encode()))  # a stand-in
    outcomes, [page] = read(tmp_path), read(RUN_PAGES / "frobenius-norm.txt").runs
    [run] = outcomes.runs
    differing = {key for key, value in page.manifest.spec.items() if run.manifest.spec[key] != value}
    assert differing == {"implementationDigest", "workloadDigest"}
    assert run.manifest.metadata["name"] == page.manifest.metadata["name"]
    line = timings[: timings.index(b"37_Frob")].count(b"\n") + 1
    assert run.origin.url.endswith(f"/blob/{checkout.UPSTREAM.commit}/{PUBLISHED}#L{line}")
    assert outcomes.source_of(run).license == "MIT"
    assert outcomes.again(run) == [run.manifest.digest]


def test_a_precision_that_contradicts_the_runs_own_is_refused(tmp_path):
    write(tmp_path, EVALUATIONS | {"runs/try/generation_config.yaml": "level: 1\nprecision: 'fp16'\n"})
    assert read(tmp_path, observed_at=WHEN).specs("WorkloadCase")[0]["tensors"]["x"]["dtype"] == "fp16"
    [refused] = read(tmp_path, observed_at=WHEN, precision="fp32").refused
    assert "generation_config.yaml" in refused.message


def test_an_entry_without_a_gpu_gets_its_files_only_one_or_asks(tmp_path):
    assert read(write(tmp_path, KERNELBENCH), observed_at=WHEN).titles("ExecutionEnvironment") == ["Acme Z1"]
    write(tmp_path, {TIMINGS: {"level1": {"2_ReLU.py": None}}})
    assert [refused.code for refused in read(tmp_path, observed_at=WHEN).refused] == ["GPU_MISSING"]
