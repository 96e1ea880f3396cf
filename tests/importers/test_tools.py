"""The CUTLASS profiler, Nsight Compute, Google Benchmark and pytest-benchmark."""

import pytest

from tests.importers.reading_support import read
from tests.importers.samples import WHEN, write
from tests.importers.tool_samples import (
    COMMIT,
    CUTLASS,
    NCU_DETAILS,
    NCU_RAW,
    benchmarked,
    google_benchmark,
    pytest_benchmark,
    repetition,
)


def text(content, **options):
    return read(content.encode(), **{"gpu": "H100 PCIe", "observed_at": WHEN} | options)


def means(outcomes):
    return [run["timing"]["latencyNs"]["mean"] for run in outcomes.specs()]


def test_cutlass_kernels_and_tilings_compete_on_one_workload():
    header, first, _ = CUTLASS.splitlines(keepends=True)
    outcomes = text(CUTLASS + first.replace(",128,", ",256,") + first.replace("row,0,1", "row,0,4"))
    assert outcomes.names == ["tile_a", "tile_b", "tile_a", "tile_a split_k_slices=4"]
    assert (
        len(set(outcomes.titles("ImplementationRevision"))) == len(set(outcomes.digests("ImplementationRevision"))) == 4
    )
    assert outcomes.titles("WorkloadCase") == ["gemm · k=64 · m=512 · n=256 · a=f16:row · accum=f32 · beta=0"]
    assert means(outcomes)[:2] == [20_000, 30_000]
    assert outcomes.specs()[0]["measurements"][0]["unit"] == "gib_s"
    assert text("host," + header + "node7," + first).digests() == outcomes.digests()[:1]


@pytest.mark.parametrize(
    ("said", "statuses"),
    [
        ("incorrect,success", ["incorrect_numerical"]),
        ("failed,success", ["runtime_error"]),
        ("not_verified,internal", ["runtime_error"]),
        ("passed,misaligned_operand", ["runtime_error"]),
        ("not_supported,not_supported", []),
    ],
)
def test_a_cutlass_row_passes_only_if_both_columns_say_so(said, statuses):
    assert text(CUTLASS.replace("passed,success", said)).statuses == [*statuses, "passed"]


def test_an_unverified_cutlass_row_says_so():
    checked, unchecked = text(CUTLASS).runs
    assert "not verified" in unchecked.manifest.metadata["title"]
    assert unchecked.manifest.spec["correctness"] == {"comparator": "not_verified"}
    assert "verif" not in checked.manifest.text


def test_a_table_is_found_below_any_amount_of_a_programs_output():
    printed = "=====\n  Problem ID: 1\n" + "    Runtime: 0.02  ms\n" * 5000 + "CSV Results:\n\n"
    assert text(printed + CUTLASS).digests() == text(CUTLASS).digests()
    assert text("==PROF== Profiling\n" * 5000 + NCU_DETAILS + "Done.\n").digests() == text(NCU_DETAILS).digests()


def test_a_second_table_with_other_columns_is_not_read_by_the_first_header():
    outcomes = text(CUTLASS + CUTLASS.replace("m,n,k", "n,h,w"))
    assert (len(outcomes.runs), [refused.place for refused in outcomes.refused]) == (2, ["line 4"])


def test_notes_that_quote_a_table_are_passed_over(tmp_path):
    assert not read(write(tmp_path, {"README.md": CUTLASS, "parse.py": NCU_RAW}), gpu="T4", observed_at=WHEN).runs


def test_named_columns_make_a_tools_file_a_table_like_any_other():
    options = {"axis_column": ("m", "n", "k"), "value_column": ("Runtime",), "unit": "ms", "operation": "gemm"}
    assert "'Operation'" in text(CUTLASS, **options).refused[0].message
    assert text(CUTLASS, name_column=("Operation",), **options).runs[0].origin.source == "table"


def test_a_launch_is_a_run_in_its_rows_unit():
    details, raw = text(NCU_DETAILS), text(NCU_RAW, gpu=None)
    assert (means(details), means(raw)) == ([1_205_500, 2_500_000], [1_205_500, 12_064])
    assert details.digests()[0] == raw.digests()[0]
    assert details.names == ["scale<float>"]
    assert details.titles("WorkloadCase") == ["scale<float> · bench · block=256 · file=given · grid=16x16"]


def test_launches_read_the_same_in_another_locale():
    swap = {
        "1,205.50": "1.205,50",
        "1,234,567": "1.234.567",
        "2.50": "2,50",
        "1,205,500": "1.205.500",
        "12,064": "12.064",
    }
    for page in (NCU_DETAILS, NCU_RAW):
        local = page
        for old, new in swap.items():
            local = local.replace(old, new)
        assert text(local).digests() == text(page).digests()
    assert means(text(NCU_RAW.replace("1,205,500", "1.205").replace("12,064", "12.064"))) == [1205, 12_064]


def test_an_older_details_page_has_its_time_and_sizes_elsewhere():
    launch = '"0","7","bench","node7","scale","2021-Mar-04 10:11:12"'
    page = '"ID","Process ID","Process Name","Host Name","Kernel Name","Kernel Time",'
    page += '"Metric Name","Metric Unit","Metric Value"\n'
    page += f'{launch},"Duration","nsecond","2,048"\n{launch},"Grid Size","","4,096"\n{launch},"Block Size","","128"\n'
    outcomes = text(page, observed_at=None)
    assert (means(outcomes), outcomes.specs()[0]["observedAt"]) == ([2048], "2021-03-04T10:11:12.000Z")
    assert outcomes.specs("WorkloadCase")[0]["axes"] == {"block": 128, "grid": 4096}


@pytest.mark.parametrize(
    ("page", "options", "named"),
    [
        (NCU_DETAILS, {"gpu": None}, "--gpu"),
        (NCU_DETAILS, {"gpu": "T4"}, "compute capability 9.0"),
        (NCU_DETAILS.replace("Duration", "Waves"), {}, "gpu__time_duration.sum"),
        (NCU_RAW.replace('"ns"', '"cycle"'), {}, "unit of time"),
        (NCU_RAW, {"variant_axis": ("blocks",)}, "grid, block"),
        (CUTLASS, {"observed_at": None}, "--observed-at"),
    ],
    ids=range(6),
)
def test_a_refusal_names_what_is_wrong(page, options, named):
    outcomes = text(page, **options)
    assert named in outcomes.refused[0].message
    assert not outcomes.runs


def test_kernels_compete_once_the_user_says_that_they_compute_the_same():
    page = NCU_RAW + NCU_RAW.splitlines()[-1].replace("scale", "tiled").replace("(256,", "(64,")
    assert len(text(page).digests("WorkloadCase")) == 2
    outcomes = text(page, operation="scale", variant_axis=("block",))
    assert (len(outcomes.digests("WorkloadCase")), outcomes.names[1]) == (1, "tiled<float> block=64")


def aggregate(name, time, of="BM_copy/64"):
    return repetition(f"{of}_{name}", time, run_name=of, run_type="aggregate", aggregate_name=name, repetitions=3)


def older(entry):
    return {key: entry[key] for key in ("name", "iterations", "real_time", "cpu_time", "time_unit")}


@pytest.mark.parametrize("written", [dict, older])
def test_repetitions_are_samples_and_aggregates_are_no_runs(tmp_path, written):
    samples = [repetition("BM_copy/64", time) for time in (1.0, 2.0, 6.0)]
    aggregates = [aggregate(*each) for each in (("mean", 3.0), ("median", 2.0), ("stddev", 2.5), ("cv", 0.8))]
    others = [aggregate("BigO", 0.1, "BM_copy"), aggregate("RMS", 0.1, "BM_copy"), repetition("BM_row_mean")]
    outcomes = read(write(tmp_path, google_benchmark(*map(written, samples + aggregates + others))), gpu="T4")
    assert outcomes.names == ["BM_copy", "BM_row_mean"]
    run = outcomes.specs()[0]
    assert run["timing"]["latencyNs"] == {"mean": 3000, "median": 2000, "minimum": 1000, "maximum": 6000}
    assert (run["timing"]["samples"], run["observedAt"]) == (3, WHEN)
    assert [(each["metric"], each["value"]) for each in run["measurements"]] == [("latency", 2646), ("cpu_time", 9000)]
    [alone] = read(write(tmp_path, google_benchmark(*map(written, aggregates))), gpu="T4").specs()
    assert alone["timing"]["latencyNs"] == {"mean": 3000, "median": 2000}


def test_a_benchmarks_name_holds_its_axes_and_its_clock(tmp_path):
    entries = [repetition(), repetition("Fixture/Sum<a/b>/8k/repeats:3", time_unit="ms")]
    outcomes = read(write(tmp_path, google_benchmark(*entries, date="2015/03/17-18:40:25")), gpu="T4")
    assert [case["axes"] for case in outcomes.specs("WorkloadCase")] == [{"arg0": 64, "k": 8}, {"arg0": 8192}]
    assert outcomes.names == ["BM_copy<float>", "Fixture/Sum<a/b>"]
    assert [each["measurement"]["timer"] for each in outcomes.specs("BenchmarkProtocol")] == ["manual", "wall_clock"]
    assert (means(outcomes), outcomes.specs()[0]["observedAt"]) == ([2000, 2_000_000], "2015-03-17T18:40:25.000Z")


def test_a_benchmark_with_an_error_is_not_ranked_and_a_skip_is_counted(tmp_path):
    entries = [repetition("a"), repetition("a", 0, error_occurred=True), repetition("b", 0, skipped=True)]
    outcomes = read(write(tmp_path, google_benchmark(*entries, repetition("c", float("nan")))), gpu="T4")
    assert (outcomes.statuses, outcomes.skipped.total(), outcomes.refused) == (["runtime_error"], 2, [])


def test_a_name_that_is_registered_twice_is_two_workloads(tmp_path):
    entries = [repetition(family_index=index) for index in (0, 1)]
    assert len(read(write(tmp_path, google_benchmark(*entries)), gpu="T4").digests("WorkloadCase")) == 2


@pytest.mark.parametrize("files", [google_benchmark(repetition()), pytest_benchmark(benchmarked())])
def test_a_tool_that_names_no_gpu_asks_for_one(tmp_path, files):
    [refused] = read(write(tmp_path, files))
    assert "--gpu" in refused.message


def test_a_test_keeps_its_parameters_statistics_and_commit(tmp_path):
    outcomes = read(write(tmp_path, pytest_benchmark(benchmarked())), gpu="T4")
    [run], [case] = outcomes.specs(), outcomes.manifests("WorkloadCase")
    assert run["timing"]["latencyNs"] == {"median": 20_000, "mean": 30_000, "minimum": 10_000, "maximum": 50_000}
    assert (run["timing"]["samples"], run["observedAt"], case.manifest.spec["axes"]) == (40, WHEN, {"rows": 64})
    assert case.manifest.metadata["title"].endswith("causal=true · dtype=torch.float16 · rows=64")
    assert outcomes.specs("ImplementationRevision")[0]["projectRevision"] == {"commit": COMMIT}
    edited = read(write(tmp_path, pytest_benchmark(benchmarked(), dirty=True)), gpu="T4")
    assert edited.specs("ImplementationRevision")[0]["projectRevision"] == {"version": f"{COMMIT}-dirty"}
    assert edited.names == outcomes.names == ["test_norm"]


def test_an_objects_address_is_no_part_of_a_workload(tmp_path):
    def case(name, address):
        return benchmarked(fullname=f"t.py::test[{name}]", params={"f": f"UNSERIALIZABLE[<M object at 0x{address}>]"})

    runs = read(write(tmp_path, pytest_benchmark(case("a", 1), case("a", 2), case("b", 1))), gpu="T4").specs()
    assert runs[0]["workloadDigest"] == runs[1]["workloadDigest"] != runs[2]["workloadDigest"]


def test_pages_that_pandas_has_saved_give_the_same_runs():
    raw = NCU_RAW.replace('\n"0",', "\n0.0,").replace('\n"1",', "\n1.0,")
    assert text(raw).digests() == text(NCU_RAW).digests() != []
    lines = NCU_DETAILS.splitlines()[3:]
    numbered = text("\n".join(f"{number or ''},{line}" for number, line in enumerate(lines)))
    assert (numbered.digests(), numbered.skipped) == (text(NCU_DETAILS).digests(), {})


def test_a_convolutions_title_starts_with_its_direction_and_sizes():
    page = CUTLASS.replace(",gemm,", ",conv2d,").replace("beta", "conv_kind").replace("row,0", "row,dgrad")
    assert text(page).titles("WorkloadCase") == ["conv2d dgrad · k=64 · m=512 · n=256 · a=f16:row · accum=f32"]


def test_a_templates_arguments_are_not_taken_for_a_path(tmp_path):
    outcomes = read(write(tmp_path, google_benchmark(repetition("BM_copy<float>/64/128/manual_time"))), gpu="T4")
    assert outcomes.titles() == ["BM_copy<float> · manual time · arg0=64, arg1=128"]


@pytest.mark.parametrize(
    ("options", "workloads", "names"),
    [({}, 2, 1), ({"operation": "scale"}, 1, 1), ({"variant_axis": ("file",)}, 1, 2)],
)
def test_a_pages_name_stands_for_the_arguments_that_it_lacks(tmp_path, options, workloads, names):
    files = {"long/ncu.csv": NCU_RAW, "short/ncu.csv": NCU_RAW.replace("12,064", "6,032")}
    outcomes = read(write(tmp_path, files), observed_at=WHEN, **options)
    assert (len(set(outcomes.digests("WorkloadCase"))), len(set(outcomes.names))) == (workloads, names)
    assert all(run.manifest.digest in outcomes.again(run) for run in outcomes.runs)
