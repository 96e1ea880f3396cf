"""How well a run is supported. The level is derived, and community attestations never change it."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any

EVIDENCE_LEVELS = ("REPORTED", "REPRODUCIBLE", "VERIFIED", "REPLICATED")
REPORTED, REPRODUCIBLE, VERIFIED, REPLICATED = range(len(EVIDENCE_LEVELS))
STALE_AFTER = timedelta(days=180)
RERUN_TOLERANCE = 1.25  # the longer of a run's time and its rerun's, over the shorter

_NANOSECONDS = {"ns": 1, "us": 1e3, "ms": 1e6, "s": 1e9}


def has_source(implementation_spec: Mapping[str, Any]) -> bool:
    return "source" in implementation_spec or bool(implementation_spec["projectRevision"].get("repository"))


def has_raw_evidence(run_spec: Mapping[str, Any]) -> bool:
    evidence = run_spec.get("evidence", ())
    return "rawSamples" in evidence or "logs" in evidence or "rawSamples" in run_spec.get("timing", ())


def evidence_level(*, source: bool, raw_evidence: bool, runners: int) -> int:
    """`runners` counts the independent runners whose controlled reruns confirmed the run."""
    if runners:
        return REPLICATED if runners >= 2 else VERIFIED
    return REPRODUCIBLE if source and raw_evidence else REPORTED


def rerun_disagrees(observed_ns: int | None, value: float | None, unit: str | None) -> bool:
    """A rerun that states no time, or one of a run that measured none, has nothing to disagree about."""
    if observed_ns is None or value is None or unit not in _NANOSECONDS:
        return False
    shorter, longer = sorted((observed_ns, value * _NANOSECONDS[unit]))
    return longer > shorter * RERUN_TOLERANCE


def is_stale(observed_at: datetime, now: datetime) -> bool:
    return now - observed_at > STALE_AFTER
