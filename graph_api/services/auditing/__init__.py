"""Replays the log into a scratch file, and compares the graph with the result."""
