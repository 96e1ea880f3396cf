"""How well a run is supported. The level is derived, and community attestations never change it."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any

REPORTED, REPRODUCIBLE, VERIFIED, REPLICATED = range(4)
STALE_AFTER = timedelta(days=180)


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


def is_stale(observed_at: datetime, now: datetime) -> bool:
    return now - observed_at > STALE_AFTER
