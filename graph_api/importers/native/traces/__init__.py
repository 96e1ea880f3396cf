"""Definitions, solutions, workloads and traces, as FlashInfer-Bench and SOL-ExecBench both write them."""
