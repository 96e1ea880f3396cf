from tests.importers.reading_support import read
from tests.importers.samples import WHEN, nvbench, state, write


def test_each_timed_state_gives_a_cold_and_a_batch_run(shared_data):
    outcomes = read(shared_data / "nvbench", observed_at=WHEN)
    kinds = ("BenchmarkRun", "BenchmarkProtocol", "WorkloadCase", "OperationSpec", "ExecutionEnvironment")
    assert [len(set(outcomes.digests(kind))) for kind in kinds] == [2 * 88, 2, 44, 5, 2]
    assert outcomes.skipped["nvbench states that the benchmark skipped"] == 38
    assert [refused.code for refused in outcomes.refused] == ["FORMAT_OUTDATED"]
    assert "/home/" not in outcomes.logged


def test_the_time_must_be_given(tmp_path):
    [refused] = read(write(tmp_path, nvbench(state())))
    assert "--observed-at" in refused.message


def test_errors_load_as_failed_runs_and_skips_do_not(tmp_path):
    states = [state(is_skipped=True, skip_reason=reason) for reason in ("Unexpected error: no memory", "Too small")]
    outcomes = read(write(tmp_path, nvbench(*states)), observed_at=WHEN)
    assert (outcomes.statuses, outcomes.skipped.total()) == (["runtime_error"], 1)


def test_every_axis_value_and_repeat_reaches_the_digest(tmp_path):
    states = [state(), state(), state("f32"), state("/home/someone/a.bin"), state("/home/someone/b.bin")]
    outcomes = read(write(tmp_path, nvbench(*states)), observed_at=WHEN)
    assert (len(set(outcomes.digests())), len(outcomes.digests("WorkloadCase"))) == (10, 4)
    assert [run["timing"]["latencyNs"]["mean"] for run in outcomes.specs()[:2]] == [2000, 1000]
    assert "/home/" not in outcomes.logged


def test_a_tuning_axis_makes_implementations_of_one_workload(tmp_path):
    states = [state(axis_values=[{"name": "Block", "type": "int64", "value": size}]) for size in ("64", "128")]
    outcomes = read(write(tmp_path, nvbench(*states)), observed_at=WHEN, variant_axis=("Block",))
    assert [len(outcomes.digests(kind)) for kind in ("WorkloadCase", "ImplementationRevision")] == [1, 2]
    assert "--variant-axis" in read(tmp_path, observed_at=WHEN, variant_axis=("Blok",)).refused[0].message
