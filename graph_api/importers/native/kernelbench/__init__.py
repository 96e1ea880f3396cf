"""KernelBench: baseline timings and evaluation results, with the problems of their checkout."""
