"""What a sender may say of a source. A manifest says what its author likes, so only a grant makes a claim count."""

from collections.abc import Collection

KERNELINDEX = "kernelindex"  # the source that run ids and permalinks belong to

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


def is_attributed(claimed: str | None, native: str | None, granted: Collection[str]) -> bool:
    """Whether a sender's run counts as the source's that its file claims. `native` is the one inside its digest."""
    if claimed in granted:
        return native in (None, claimed)
    return claimed in OPEN_SOURCES and native == claimed
