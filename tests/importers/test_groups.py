"""No two different things are ranked together: in every format, each field that matters is changed in turn."""

import json

import pytest

from graph_api.policy.measurement import metric_key, primary_measurement
from tests.importers.reading_support import read
from tests.importers.samples import FORMATS, bytes_of, write
from tests.importers.tool_samples import BENCH_RECORD

ARGV = '"/home/someone/bin/bench"'
SCALAR = '"value": 0.5'
RANDOM = '"type": "random"'


def argv(*arguments):
    return json.dumps(["/home/someone/bin/bench", *arguments])[1:-1]


def tensors(path, key="x"):
    return f'"type": "safetensors", "path": "{path}", "tensor_key": "{key}"'


TRACES = [
    ("raise SystemExit", "def run(x, by): return x.sort()"),
    ("bfloat16", "float16"),
    ('"N": 2', '"N": 3'),
    (SCALAR, '"value": 0.25', '"value": true', '"value": false', '"value": "relu"', '"value": "gelu"', '"value": null'),
    (RANDOM, '"type": "custom"', tensors("a.safetensors"), tensors("b.safetensors"), tensors("a.safetensors", "y")),
    ('"uuid": "u1"', '"uuid": "u2", "tolerance": {"max_error_cap": 1}'),
    ('"log": ""', '"log": "Falling back to CUDA events"'),
    ("MI300X", "MI325X"),
    ('"2.9"', '"2.10"'),
]
NCU = [
    ("scale<float>", "scale<half>"),
    ("(float *", "(half *"),
    ("(16, 16", "(32, 8"),
    ("(256,", "(128,"),
    ('"bench"', '"other"'),
]
KERNELBENCH = [("rows = 4", "rows = 6"), ("X * scale", "X + scale"), ("Acme Z1", "Acme Z2")]
# For each format, texts in its sample, each followed by the others that may stand in its place.
CHANGES = {
    "kernelbench-baselines": KERNELBENCH,
    "kernelbench-evaluations": [*KERNELBENCH, ("precision: fp32", "precision: fp16", "precision: bf16")],
    "flashinfer": TRACES,
    "sol-local": [change for change in TRACES if "uuid" not in change[0]] + [('"max_atol": 0.5', '"max_atol": 0.1')],
    "sol-leaderboard": [("B200", "H100"), ('"N": 2', '"N": 3'), ("bfloat16", "float16")],
    "nvbench": [
        ('"copy"', '"sort"'),
        ("F32", "F64"),
        ("H100 PCIe", "H100 NVL"),
        (
            ARGV,
            '"/home/someone/bin/other"',
            argv("--profile"),
            argv("-b", "copy", "--run-once"),
            argv("--lock-gpu-clocks", "base"),
            argv("--lgc", "max"),
            argv("--stopping-criterion", "entropy"),
            argv("--stopping-criterion", "entropy", "--min-r2", "0.5"),
            argv("--max-noise", "1"),
            argv("--allocator", "pool"),
            argv("--allocator", "plain"),
        ),
    ],
    "nvbench-csv": [("sum,", "scan,"), ("F32", "I32"), ("L40S", "L4")],
    "cutlass": [
        (",gemm,", ",spgemm,"),
        (",512,", ",1024,"),
        ("f16:row", "f16:column", "bf16:row"),
        ("row,0", "row,1"),
        ("f32", "f16"),
    ],
    "ncu-details": NCU,
    "ncu-raw": [*NCU, ("H100 PCIe", "H100 NVL")],
    "google-benchmark": [
        ("<float>", "<half>"),
        ("/64", "/65", "/64/causal", "/64/threads:2"),
        ("k:8", "k:9", "n:8"),
        ("/manual_time", "", "/real_time", "/min_time:0.100/manual_time", "/iterations:1/manual_time"),
        ("bin/bench", "bin/other"),
    ],
    "pytest-benchmark": [
        ("test_norm", "test_sum"),
        ("test_speed", "test_other"),
        ('"rows": 64', '"rows": 65', '"rows": [64, 2]', '"rows": "64"'),
        ("float16", "bfloat16"),
        ('"causal": true', '"causal": false'),
        ("perf_counter", "process_time"),
        ('"warmup": false', '"warmup": 100'),
    ],
    "liger": [("norm,", "rope,"), ("forward", "backward"), ("1024", "2048"), ("bfloat16", "float16"), ("Z1", "Z2")],
    "table": [("1024.000000", "1025"), ("N,Triton", "N (MB),Triton", "N (KB),Triton")],
    "long-table": [("small-1", "small-2", "7", "007"), ("fp16", "bf16"), ("H100 PCIe", "H100 NVL")],
    "bench-record": [("bf16", "fp16"), ('"rows": 8', '"rows": 9'), ("events", "wall"), ("B200", "B300")],
}
ALL_FORMATS = FORMATS | {"bench-record": ({"record.json": BENCH_RECORD}, {})}


def first_group(folder, files, options):
    outcomes = read(write(folder, files), **options)
    assert not outcomes.refused
    assert outcomes.runs[0].manifest.digest in outcomes.again(outcomes.runs[0])
    run = outcomes.specs()[0]
    return run["workloadDigest"], run["protocolDigest"], run["environmentDigest"], metric_key(primary_measurement(run))


@pytest.mark.parametrize("name", ALL_FORMATS)
def test_a_field_that_matters_gives_another_group(tmp_path, name):
    files, options = ALL_FORMATS[name]
    texts = {file: bytes_of(file, content).decode() for file, content in files.items()}
    groups = {first_group(tmp_path, texts, options): "as it is"}
    for old, *others in CHANGES[name]:
        for new in others:
            changed = {file: text.replace(old, new) for file, text in texts.items()}
            assert groups.setdefault(first_group(tmp_path, changed, options), new) == new, f"in place of {old}"


@pytest.mark.parametrize("name", [name for name in FORMATS if name != "sol-leaderboard"])
def test_stated_software_reaches_the_environment_of_every_own_format(tmp_path, name):
    files, options = FORMATS[name]
    outcomes = read(write(tmp_path, files), **options, software=("CUDA=12.8", "driver=570.1", "cuDNN=9.1rc", "torch=1"))
    software = outcomes.specs("ExecutionEnvironment")[0]["software"]
    assert software == {
        "cudaToolkit": "12.8",
        "driver": "570.1",
        "libraries": {"cudnn": "9.1rc"},
        "framework": {"name": "pytorch", "version": "2.9" if name in ("flashinfer", "sol-local") else "1"},
    }
    assert all(run.manifest.digest in outcomes.again(run) for run in outcomes.runs)
