import pytest

from tests.importers.reading_support import read
from tests.importers.samples import WHEN, nvbench, state, write
from tests.importers.tool_samples import NVBENCH_CSV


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


def test_a_project_does_not_merge_its_programs_but_an_operation_does(tmp_path):
    [file] = nvbench(state()).values()
    other = file | {"meta": file["meta"] | {"argv": ["other"]}}
    write(tmp_path, {"a.json": file, "b.json": other})
    for options, operations in ({"project": "lib"}, 2), ({"operation": "copy"}, 1):
        assert len(set(read(tmp_path, observed_at=WHEN, **options).digests("OperationSpec"))) == operations


def test_an_argument_holds_for_the_benchmark_before_it_and_outputs_change_nothing(tmp_path):
    def protocols(*arguments):
        [file] = nvbench(state()).values()
        file["meta"]["argv"] += arguments
        runs = read(write(tmp_path, {"out.json": file | {"benchmarks": file["benchmarks"] * 2}}), observed_at=WHEN)
        return [run["protocolDigest"] for run in runs.specs()[::2]]

    plain, _ = protocols()
    assert protocols("--json", "a.json", "-q", "-a", "N=1", "--lgc", "reset") == [plain, plain]
    assert protocols("-b", "0", "-b", "0", "--profile") == [plain, protocols("--profile")[0]]


@pytest.mark.parametrize(
    ("name", "vendor", "architecture"),
    [
        ("AMD Instinct MI210", "amd", "gfx90a"),
        ("Radeon RX 7900 XTX", "amd", "unknown"),
        ("Acme Z1", "unknown", "unknown"),
        ("TITAN X", "nvidia", "sm_90"),
    ],
)
def test_an_sm_version_makes_no_card_nvidias(tmp_path, name, vendor, architecture):
    files = nvbench(state())
    files["out.json"]["devices"][0]["name"] = name
    [environment] = read(write(tmp_path, files), observed_at=WHEN).specs("ExecutionEnvironment")
    assert (environment["hardware"]["vendor"], environment["hardware"]["architecture"]) == (vendor, architecture)


def test_the_csv_tells_its_repeated_columns_apart_and_finds_axes_that_come_late():
    outcomes = read(NVBENCH_CSV.encode(), observed_at=WHEN)
    assert outcomes.titles() == ["sum · cold · T=F32", "sum · batch · T=F32", "sort · cold · N=1024"]
    timings = [(run["timing"]["latencyNs"]["mean"], run["timing"]["samples"]) for run in outcomes.specs()]
    assert timings == [(10_000, 100), (8000, 700), (70_000, 90)]
    assert (outcomes.specs()[0]["measurements"][0]["value"], outcomes.skipped.total()) == (200, 1)
    assert read(NVBENCH_CSV.replace(",N\n", ",Batch\n").encode(), observed_at=WHEN).titles()[2].endswith("Batch=1024")


def test_a_csvs_name_stands_for_the_program_of_a_benchmark_called_base(tmp_path):
    text = NVBENCH_CSV.replace("sum,", "base,")
    outcomes = read(write(tmp_path, {"a.csv": text, "b.csv": text + "\n"}), observed_at=WHEN)
    assert set(outcomes.titles("OperationSpec")) == {"base · a", "base · b", "sort"}
    assert all(run.manifest.digest in outcomes.again(run) for run in outcomes.runs)


def test_a_csv_that_pandas_has_sorted_keeps_every_axis():
    header = "Benchmark,Device,Device Name,T,Skipped,Hit rate,Samples,GPU Time (sec),Noise,Samples,Batch GPU (sec),N"
    rows = ["sum,0,L4,F32,No,0.5,9,1e-05,0.1,90,8e-06,", "sort,0,L4,F32,No,,9,7e-05,0.1,90,6e-05,1024"]
    written = read("\n".join([header, *rows]).encode(), observed_at=WHEN)
    assert written.titles("WorkloadCase") == ["sum · T=F32", "sort · N=1024 · T=F32"]
    saved = "\n".join([header.replace("Samples,Batch", "Samples.1,Batch"), *rows[::-1]]).replace(",0,", ",0.0,")
    assert set(read(saved.encode(), observed_at=WHEN).digests()) == set(written.digests())
