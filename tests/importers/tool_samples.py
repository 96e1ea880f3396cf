"""Small, made-up files of the tools that know a benchmark's name and parameters."""

COMMIT = "b" * 40

CUTLASS = """\
Problem,Provider,OperationKind,Operation,Disposition,Status,m,n,k,A,beta,split_k_slices,accum,cta_m,cta_n,cta_k,Bytes,Flops,Runtime,GB/s,GFLOPs
1,CUTLASS,gemm,tile_a,passed,success,512,256,64,f16:row,0,1,f32,128,64,32,1000,2000,0.02,11.5,13421
1,CUTLASS,gemm,tile_b,not_verified,success,512,256,64,f16:row,0,1,f32,64,64,32,1000,2000,0.03,7.5,8947
"""

_LAUNCH = '"ID","Process ID","Process Name","Host Name","Kernel Name","Context","Block Size","Grid Size","CC"'
_SCALE = '"77","bench","node7.example","void scale<float>(float *, int)","1","(256, 1, 1)","(16, 16, 1)","9.0"'
NCU_DETAILS = f"""\
==PROF== Connected to process 77 (/home/someone/bench)
Checking "scale, sizes 1 to 4
==PROF== Disconnected from process 77
{_LAUNCH},"Section Name","Metric Name","Metric Unit","Metric Value"
"0",{_SCALE},"GPU Speed Of Light Throughput","Elapsed Cycles","cycle","1,234,567"
"0",{_SCALE},"GPU Speed Of Light Throughput","Duration","usecond","1,205.50"
"1",{_SCALE},"GPU Speed Of Light Throughput","Duration","ms","2.50"
"""
NCU_RAW = f"""\
{_LAUNCH},"device__attribute_display_name","gpu__time_duration.sum"
"","","","","","","","","","","ns"
"0",{_SCALE},"NVIDIA H100 PCIe","1,205,500"
"1",{_SCALE},"NVIDIA H100 PCIe","12,064"
"""

NVBENCH_CSV = """\
Benchmark,Device,Device Name,T,Skipped,Samples,CPU Time (sec),Noise,GPU Time (sec),Noise,\
Samples,Batch GPU (sec),N (pow2),N
sum,0,NVIDIA L40S,F32,No,100,3e-05,0.1,1e-05,0.02,700,8e-06,,
sum,0,NVIDIA L40S,F64,Yes,,,,,,,,,
sort,0,NVIDIA L40S,,No,90,9e-05,0.1,7e-05,inf,,,2^10,1024
"""

LONG_TABLE = f"""\
date,commit,gpu,kernel,case,dtype,status,time_ms,host
3 Sep 2024 15:31,{COMMIT},NVIDIA H100 PCIe,tiled,small-1,fp16,ok,1.5,node7.example
03.09.2024,abc1234,NVIDIA H100 PCIe,naive,small-1,fp16,ok,2.5,node7.example
03.09.2024,abc1234,NVIDIA H100 PCIe,hasty,small-1,fp16,wrong result,0.5,node7.example
"""
LONG_OPTIONS = {
    "axis_column": ("case", "dtype"),
    "value_column": ("time_ms",),
    "name_column": ("kernel",),
    "status_column": "status",
    "commit_column": "commit",
    "time_column": "date",
    "gpu_column": "gpu",
}


def repetition(name="BM_copy<float>/64/k:8/manual_time", time=2.0, **changes):
    entry = {"name": name, "run_name": name, "run_type": "iteration", "iterations": 10}
    return entry | {"real_time": time, "cpu_time": 9.0, "time_unit": "us"} | changes


def google_benchmark(*entries, date="2026-08-01T14:00:00+02:00"):
    context = {"date": date, "host_name": "node7.example", "executable": "/home/someone/bin/bench", "num_cpus": 8}
    return {"out.json": {"context": context, "benchmarks": list(entries)}}


def benchmarked(**changes):
    return {
        "name": "test_norm[64-fp16-True]",
        "fullname": "tests/test_speed.py::test_norm[64-fp16-True]",
        "params": {"rows": 64, "dtype": "UNSERIALIZABLE[torch.float16]", "causal": True},
        "extra_info": {"ran_on": "node7.example"},
        "options": {"timer": "perf_counter", "min_rounds": 5, "warmup": False},
        "stats": {"min": 1e-5, "max": 5e-5, "mean": 3e-5, "median": 2e-5, "stddev": 1e-6, "rounds": 40},
    } | changes


def pytest_benchmark(*benchmarks, dirty=False):
    return {
        "out.json": {
            "machine_info": {"node": "node7.example"},
            "commit_info": {"id": COMMIT, "dirty": dirty, "project": "someone"},
            "benchmarks": list(benchmarks),
            "datetime": "2026-08-01T12:00:00.000123+00:00",
            "version": "5.1.0",
        }
    }


BENCH_RECORD = {
    "project": {"name": "Acme Kernels", "repository": "https://github.com/acme/kernels.git"},
    "operation": {"specDigest": "sha256:" + "a" * 64},
    "workload": {
        "name": "mine",
        "axes": {"rows": 8},
        "tensors": {"x": {"shape": [8], "dtype": "bf16"}},
        "correctness": {"comparator": "close"},
    },
    "implementation": {"name": "acme-scale", "language": "triton", "commit": COMMIT, "license": "MIT"},
    "protocol": {"harness": {"name": "acme"}, "measurement": {"timer": "events", "primaryStatistic": "median"}},
    "environment": {
        "name": "my desk",
        "hardware": {"vendor": "nvidia", "product": "NVIDIA B200", "architecture": "sm_100"},
        "software": {},
    },
    "run": {
        "timing": {"primaryStatistic": "median", "latencyNs": {"median": 8120}},
        "observedAt": "2026-08-01T12:00:00Z",
    },
}
