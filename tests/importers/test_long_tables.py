"""Tables with a row for each result, units in headers, and the signs that a table is misread."""

import shlex

import pytest

from graph_api.errors import ExpectedError
from graph_api.importers.native.dates import instant
from graph_api.importers.options import PROPOSED_COMMAND
from tests.importers.reading_support import read
from tests.importers.samples import WHEN, write
from tests.importers.tool_samples import COMMIT, LONG_OPTIONS, LONG_TABLE


def table(text, value="Mine", **options):
    given = {"axis_column": ("n",), "value_column": value, "gpu": "T4", "observed_at": WHEN}
    return read(text.encode(), name="add.csv", **given | options)


def test_each_row_brings_its_own_name_status_commit_time_and_gpu():
    outcomes = read(LONG_TABLE.encode(), name="add.csv", repository="https://example.invalid/code", **LONG_OPTIONS)
    assert outcomes.names == ["tiled", "naive", "hasty"]
    assert outcomes.statuses == ["passed", "passed", "incorrect_numerical"]
    assert [run["observedAt"] for run in outcomes.specs()[:2]] == [
        "2024-09-03T15:31:00.000Z",
        "2024-09-03T00:00:00.000Z",
    ]
    first, second, _ = (code["projectRevision"] for code in outcomes.specs("ImplementationRevision"))
    assert (first["commit"], second) == (COMMIT, {"repository": "https://example.invalid/code", "version": "abc1234"})
    assert outcomes.titles("WorkloadCase") == ["add · case=small-1 · dtype=fp16"]
    assert outcomes.titles("ExecutionEnvironment") == ["NVIDIA H100 PCIe"]


def test_both_shapes_of_a_table_give_the_same_run():
    long = table("n,kernel,Latency (ms)\n1,Mine,2.5\n", "Latency", name_column="kernel")
    assert long.digests() == table("n,Mine\n1,2.5\n", unit="ms").digests() != []


def test_columns_that_time_different_things_are_ranked_apart():
    text = "n,kernel,fwd_ms,bwd_ms,time_ms,latency_us\n1,a,1,2,3,4\n"
    assert len(set(table(text, ("fwd_ms", "bwd_ms"), name_column="kernel").digests("BenchmarkProtocol"))) == 2
    assert table(text, ("time_ms", "latency_us"), name_column="kernel").refused[0].code == "OPTION_INVALID"


@pytest.mark.parametrize(
    ("header", "cell", "status"),
    [
        ("status", "PASS", "passed"),
        ("status", "Not verified", "passed"),
        ("status", "not ok", "incomplete_evidence"),
        ("status", "", "incomplete_evidence"),
        ("status", "CUDA error: out of memory", "resource_exceeded"),
        ("status", "FAILED", "runtime_error"),
        ("status", "0", None),
        ("status", "skipped", None),
        ("correct", "1", "passed"),
        ("correct", "False", "incorrect_numerical"),
        ("exit_code", "0", "passed"),
        ("exit_code", "139", "runtime_error"),
        ("failed", "true", "runtime_error"),
        ("error", "", "passed"),
    ],
)
def test_only_a_word_for_a_pass_is_ranked(header, cell, status):
    assert table(f"n,Mine,{header}\n1,2.5,{cell}\n", unit="ms", status_column=header).statuses == [status] * bool(
        status
    )


@pytest.mark.parametrize("header", ["Mine (GB/s)", "Mine [GB/s]", "Mine (Bandwidth (GB/s))", "Mine_GBps", "Mine ()"])
def test_a_unit_in_a_header_is_no_part_of_the_name(header):
    plain = table("n,Mine\n1,2.5\n", unit="GB/s").digests()
    assert [table(f"n,{header}\n1,2.5\n", name, unit="GB/s").digests() for name in ("Mine", header)] == [plain, plain]


def test_the_headers_unit_holds_and_cannot_be_contradicted():
    text = "n,Mine (FP16) (GB/s),Other (µs)\n1,2.5,3\n"
    outcomes = table(text, ("Mine (FP16)", "Other"))
    assert outcomes.names == ["Mine (FP16)", "Other"]
    assert [tuple(run["measurements"][0].values())[1::2] for run in outcomes.specs()] == [("gb_s", 2.5), ("ns", 3000)]
    for value, unit in ("Mine (FP16)", "ms"), ("Mine (FP16)", "MB/s"), ("Other", "ms"):
        [refused] = table(text, value, unit=unit)
        assert "as in the header" in refused.message


def test_rows_that_an_unnamed_column_tells_apart_are_refused_and_others_are_repeats():
    text = "n,dtype,trial,host,Mine,rate (GB/s)\n1,fp16,1,a,2.5,9\n1,fp32,2,a,3.5,8\n2,fp16,1,b,4.5,7\n"
    [refused] = table(text, unit="ms")
    assert (refused.code, refused.place) == ("ROWS_AMBIGUOUS", "line 3")
    assert "differ in 'dtype', 'trial'." in refused.message
    repeats = table(text.replace("fp32", "fp16"), unit="ms", ignore_column="trial")
    assert (len(set(repeats.digests())), len(repeats.digests("WorkloadCase"))) == (3, 2)
    assert len(table(",n,Mine\n0,1,2.5\n1,1,3.5\n", unit="ms").runs) == 2


@pytest.mark.parametrize(
    ("column", "cell", "flag"), [("correct", "False", "--status-column"), ("GPU", "NVIDIA A100", "--gpu-column")]
)
def test_a_failure_or_another_gpu_is_not_overlooked(column, cell, flag):
    text = f"n,Mine,{column},error,device\n1,2.5,{cell},1e-05,cuda:0\n"
    [refused] = table(text, unit="ms")
    assert flag in refused.message
    assert len(table(text, unit="ms", ignore_column=column).runs) == 1


def test_a_missing_result_is_skipped_and_counted():
    outcomes = table("n,Mine\n1,NaN\n2,inf\n3,-inf\n4,2.5\nq4,3.5\n", unit="ms")
    assert (len(outcomes.runs), outcomes.skipped.total(), outcomes.refused) == (2, 3, [])


@pytest.mark.parametrize(
    "written",
    [
        *("3 Sep 2024 15:31", "03.09.2024 15:31", "September 3, 2024 3:31 PM", "2024/9/3 15:31", "20240903_153100"),
        *("2024-Sep-03 15:31:00", "Tue Sep  3 15:31:00 UTC 2024", "3 Sep 2024 17:31 GMT+2", "1725377460"),
        "Tue, 03 Sep 2024 08:31:00 -0700",
    ],
)
def test_a_date_that_reads_one_way_is_read(written):
    assert instant(written, "date") == "2024-09-03T15:31:00.000Z"


def test_a_day_past_the_twelfth_settles_the_order():
    assert instant("13/09/2024", "date") == instant("9/13/2024", "date") == "2024-09-13T00:00:00.000Z"


@pytest.mark.parametrize("written", ["03/09/2024", "03.09.24", "Sep 2024", "15:31", "3 Sep 2024 15:31 CST", "2024", ""])
def test_any_other_date_is_refused(written):
    with pytest.raises(ExpectedError, match="found"):
        instant(written, "date")


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (LONG_TABLE, ["tiled", "naive", "hasty"]),
        ("Results;;\n\nN;Triton (GB/s);Tom's (GB/s)\n1024,0;1,5;2,5\n", ["Triton", "Tom's"]),
        ("impl,m,run,ms,tflops,max_err,user\na,1,0,1.5,9.5,0.1,someone\na,1,1,1.6,9.4,0.2,someone\n", ["a"]),
        ("size,avgTimeMs,minTimeMs,maxTimeMs\n8,1.5,1.25,2.5\n", ["avgTime"]),
    ],
    ids=range(4),
)
def test_the_proposed_command_loads_the_table(tmp_path, text, names):
    path = write(tmp_path, {"my results.csv": text}) / "my results.csv"
    [refused] = read(path)
    file, *words = shlex.split(refused.message.partition(PROPOSED_COMMAND)[2].replace("$GPU", "T4"))
    options = {}
    for flag, value in zip(words[::2], words[1::2], strict=True):
        name = flag[2:].replace("-", "_")
        options[name] = (
            (*options[name], value)
            if name in options
            else value
            if name[:4] not in ("axis", "valu", "igno")
            else (value,)
        )
    outcomes = read(path, **options)
    assert (file, outcomes.names, outcomes.refused) == (str(path), names, [])
    assert len(outcomes.digests("WorkloadCase")) == 1
    assert "someone" not in outcomes.logged
    assert "node7" not in outcomes.logged


def test_a_table_with_no_header_gets_no_proposal():
    [refused] = read(b"256,64,tiled,1.5\n512,64,tiled,2.5\n", name="add.csv")
    assert (refused.code, PROPOSED_COMMAND in refused.message) == ("COLUMN_MISSING", False)
