"""What people do: each function checks their input and rights, and writes a fact.

Rules that depend on a token's role or on this log's origin are checked here. The write path checks only what follows
from the log, so that a log replays anywhere.
"""
