"""Comparison keys, ranks, evidence and GPU names, as pure functions."""
