"""What a sender may say of a source. A manifest says what its author likes, so only a grant makes a claim count."""

_TOOLS = {
    "cutlass": "the CUTLASS profiler",
    "flashinfer-bench": "FlashInfer-Bench",
    "google-benchmark": "Google Benchmark",
    "kernelbench": "KernelBench",
    "liger-kernel-bench": "Liger-Kernel's benchmark scripts",
    "nsight-compute": "Nsight Compute",
    "nvbench": "nvbench",
    "pytest-benchmark": "pytest-benchmark",
    "sol-execbench": "SOL-ExecBench",
}
# These only name a kind of file, so anyone's runs may have them. Their names, by slug.
OPEN_SOURCES = {"table": "Own results in a table"} | {
    f"{slug}-local": f"Own results from {tool}" for slug, tool in _TOOLS.items()
}
