"""Small, made-up files of every native format."""

import json
import os
import subprocess

from tests.importers import tool_samples as tools

WHEN = "2026-08-01T12:00:00.000Z"

PROBLEM = """import torch
rows = 4; Columns = rows * 2
shape = (Columns, 3)
eps = 1e-5
stride = 2.0

def get_inputs():
    scale = torch.rand(())
    X = torch.rand(rows, *shape)
    mask = torch.randint(0, 2, X.shape).bool()
    return [X * scale, mask, torch.triu(torch.randn(rows + 1)).half()]

def get_init_inputs():
    return [rows, eps, stride, shape, 7]
"""
STATISTICS = {"mean": 2.0, "std": 0.5, "min": 1.95, "max": 3.0, "num_trials": 25, "hardware": "Acme Z1"}
TIMINGS = "results/timing/mine/baseline_time_torch.json"
KERNELBENCH = {
    "KernelBench/level1/1_Masked_sum.py": PROBLEM,
    "KernelBench/level1/2_ReLU.py": PROBLEM.replace("rows = 4", "rows = 5"),
    TIMINGS: {"level1": {"1_Masked_sum.py": STATISTICS, "2_ReLU.py": None}},
}
EVALUATIONS = {
    **{name: text for name, text in KERNELBENCH.items() if name != TIMINGS},
    "runs/try/level_1_problem_1_sample_0_kernel.py": "class ModelNew: ...\n",
    "runs/try/eval_results.json": {
        "1": [
            {"sample_id": 0, "compiled": True, "correctness": True, "runtime": 2.0, "runtime_stats": STATISTICS},
            {
                "sample_id": 1,
                "compiled": False,
                "correctness": False,
                "metadata": {"compilation_error": "/home/someone/k.cu"},
            },
        ],
        "2": {"sample_id": 0, "compiled": True, "correctness": True, "runtime": -1.0, "runtime_stats": {}},
    },
}

DEFINITION = {
    "name": "scale",
    "op_type": "elementwise",
    "axes": {"N": {"type": "var"}, "H": {"type": "const", "value": 8}, "W": {"type": "expr", "expression": "N * H"}},
    "inputs": {"x": {"shape": ["W"], "dtype": "bfloat16"}, "by": {"shape": None, "dtype": "float32"}},
    "outputs": {"y": {"shape": ["W"], "dtype": "bfloat16"}},
    "reference": "raise SystemExit",
}
SOLUTION = {
    "name": "mine",
    "definition": "scale",
    "author": "someone",
    "spec": {"language": "cuda", "target_hardware": ["B200"], "entry_point": "main.cpp::run"},
    "sources": [{"path": "main.cpp", "content": "// binding"}, {"path": "kernel.cu", "content": "// first"}],
}
WORKLOAD = {"uuid": "u1", "axes": {"N": 2}, "inputs": {"x": {"type": "random"}, "by": {"type": "scalar", "value": 0.5}}}


def trace(**changes):
    evaluation = {
        "status": "PASSED",
        "timestamp": "2026-08-01T12:00:00.123999",
        "log": "",
        "environment": {"hardware": "AMD Instinct MI300X", "libs": {"torch": "2.9"}},
        "correctness": {"max_absolute_error": 0.0, "max_relative_error": 0.0},
        "performance": {"latency_ms": 0.0000025, "reference_latency_ms": 0.0, "speedup_factor": 0.0},
    }
    return {"definition": "scale", "solution": "mine", "workload": WORKLOAD, "evaluation": evaluation | changes}


FLASHINFER = {"definitions/scale.json": DEFINITION, "solutions/mine.json": SOLUTION, "traces/scale.jsonl": [trace()]}
SOL_LOCAL = {
    "scale/definition.json": DEFINITION,
    "scale/solution.json": SOLUTION | {"spec": {"languages": ["cuda_cpp"], "entry_point": "main.cpp::run"}},
    "scale/workload.jsonl": [WORKLOAD | {"tolerance": {"max_atol": 0.5}}],
    "scale/traces.json": [trace(), trace(status="REWARD_HACK", performance=None)],
}

KERNEL = DEFINITION | {"id": 4, "gpu_types": ["B200"], "workloads": [{"axes": {"N": 2}, "sol_ms": 0.01}]}


def submission(number, **changes):
    given = {"id": number, "kernel_id": 4, "username": "someone", "status": "COMPLETED", "is_correct": True}
    return given | {"latency_ms": 0.05, "gpu_type": "B200", "finished_at": "2026-08-01T12:00:00"} | changes


def leaderboard(*submissions):
    return {
        "kernels.json": {"data": {"kernels": [{"id": 4, "tags": ["L1", "other"]}]}},
        "kernel.json": {"data": KERNEL},
        "submissions.json": {"data": {"submissions": list(submissions)}},
    }


def state(element="F32", **changes):
    values = {"cold/time/gpu/mean": "2e-06", "cold/time/gpu/stdev/relative": "inf", "batch/time/gpu/mean": "1e-06"}
    return {
        "device": 0,
        "axis_values": [
            {"name": "T{ct}", "type": "string", "value": element},
            {"name": "Block", "type": "int64", "value": "64"},
        ],
        "summaries": [{"tag": f"nv/{tag}", "data": [{"name": "value", "value": text}]} for tag, text in values.items()],
    } | changes


def nvbench(*states):
    return {
        "out.json": {
            "meta": {"argv": ["/home/someone/bin/bench"], "version": {"nvbench": {"string": "0.1.0"}}},
            "devices": [{"id": 0, "name": "NVIDIA H100 PCIe", "sm_version": 900}],
            "benchmarks": [{"name": "copy", "axes": [{"name": "Block"}], "states": list(states)}],
        }
    }


LIGER_HEADER = (
    "kernel_name,kernel_provider,kernel_operation_mode,metric_name,metric_unit,x_name,x_label,x_value,y_value_50,"
    "y_value_20,y_value_80,extra_benchmark_config_str,gpu_name,timestamp,liger_version\n"
)
LIGER_ROW = (
    'norm,liger,forward,speed,ms,H,size,1024,0.25,0.125,0.5,"{""dtype"": ""torch.bfloat16""}",'
    "Acme Z1,2026-08-01 12:00:00,0.8.0\n"
)
LIGER = LIGER_HEADER + LIGER_ROW + LIGER_ROW.replace("bfloat16", "float32")

TABLE = "N,Triton,Torch\n1024.000000,1.250,0.5\n2048.000000,2.500,1234.5\n"
TABLE_OPTIONS = {
    "axis_column": ("N",),
    "value_column": ("Triton", "Torch"),
    "unit": "GB/s",
    "gpu": "H100",
    "observed_at": WHEN,
}

FORMATS = {  # the files, and the options that they need
    "kernelbench-baselines": (KERNELBENCH, {"observed_at": WHEN, "precision": "bf16"}),
    "kernelbench-evaluations": (
        EVALUATIONS | {"runs/try/generation_config.yaml": "precision: fp32\n"},
        {"observed_at": WHEN},
    ),
    "flashinfer": (FLASHINFER, {"harness_version": "0.2"}),
    "sol-local": (SOL_LOCAL, {}),
    "sol-leaderboard": (leaderboard(submission(1), submission(2, is_disqualified=True)), {}),
    "nvbench": (nvbench(state(), state(), state("F16")), {"observed_at": WHEN, "variant_axis": ("Block",)}),
    "liger": ({"data.csv": LIGER}, {}),
    "table": ({"add.csv": TABLE}, TABLE_OPTIONS),
    "long-table": ({"add.csv": tools.LONG_TABLE}, tools.LONG_OPTIONS),
    "cutlass": ({"out.gemm.csv": tools.CUTLASS}, {"gpu": "H100", "observed_at": WHEN}),
    "ncu-details": ({"out.log": tools.NCU_DETAILS}, {"gpu": "H100", "observed_at": WHEN}),
    "ncu-raw": ({"out.csv": tools.NCU_RAW}, {"observed_at": WHEN}),
    "nvbench-csv": ({"out.csv": tools.NVBENCH_CSV}, {"observed_at": WHEN}),
    "google-benchmark": (tools.google_benchmark(tools.repetition(), tools.repetition(time=3.0)), {"gpu": "H100"}),
    "pytest-benchmark": (tools.pytest_benchmark(tools.benchmarked()), {"gpu": "H100"}),
}


def bytes_of(name, content):
    if isinstance(content, bytes | str):
        return content.encode() if isinstance(content, str) else content
    if name.endswith(".jsonl") and isinstance(content, list):
        return "".join(json.dumps(line) + "\n" for line in content).encode()
    return json.dumps(content, indent=1).encode()


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(bytes_of(name, content))
    return folder


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    done = subprocess.run(["git", *identity, *arguments], cwd=folder, env=environment, check=True, capture_output=True)
    return done.stdout.decode().strip()


def commit(folder):
    for command in (["init"], ["add", "."], ["commit", "-m", "Test"]):
        git(folder, *command)
    return git(folder, "rev-parse", "HEAD")
