"""When two runs are one measurement met twice: their `numbers_key`s and their implementations' `code_key`s agree."""

from collections.abc import Mapping
from hashlib import blake2b
from typing import Any

from graph_api.manifests.canonical import canonical

# This many different numbers do not all recur by chance, so the time need not agree. Often it cannot: for a file with
# no time of its own it is a commit's date, or whatever the user gave.
TELLING_NUMBERS = 3


def numbers_key(run_spec: Mapping[str, Any], group: str) -> int:
    timing, native = run_spec.get("timing", {}), run_spec.get("sourceNative", {})
    listed = run_spec.get("measurements", [])
    latencies = timing.get("latencyNs", {})
    numbers = {value for name, value in latencies.items() if name != "confidence95"}
    numbers.update([each["value"] for each in listed], native.get("metrics", {}).values())
    time = None if len(numbers) >= TELLING_NUMBERS else run_spec["observedAt"]
    return _key(group, time, run_spec["status"], timing.get("samples"), latencies, listed, native)


def code_key(implementation_spec: Mapping[str, Any]) -> int:
    """Leaves out where the code is kept: its repository, commit, licence and ways to install it."""
    spec = implementation_spec
    source = spec.get("source", {}).get("contentDigest")
    return _key(spec["operation"], spec["callable"], source, spec["projectRevision"].get("version"))


def _key(*parts: object) -> int:
    return int.from_bytes(blake2b(canonical(list(parts)), digest_size=8).digest(), signed=True)
