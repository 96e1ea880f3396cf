"""What counts as a finding. A finding is a lead to follow: it changes no rank."""

from collections.abc import Mapping
from enum import Enum
from itertools import pairwise
from typing import Any

from graph_api.policy.measurement import primary_measurement
from graph_api.policy.ranking import gap

IMPLAUSIBLE_LEAD = 10  # times better than the next value in the group
ROUNDING = 0.01  # of the maximum: sources round to as few as three digits
CONTESTING = ["COULD_NOT_REPRODUCE", "REGRESSION_OBSERVED", "CONTROLLED_RERUN"]  # a rerun, unless it passed

_ASCENDING = (("minimum", "mean", "maximum"), ("minimum", "p05", "median", "p95", "maximum"))


class FindingKind(Enum):
    OPERATION_MISMATCH = "operation_mismatch"
    MISSING_MANIFEST = "missing_manifest"
    SHARED_SOURCE_CODE = "shared_source_code"
    IMPLAUSIBLE_LEAD = "implausible_lead"
    INCONSISTENT_STATISTICS = "inconsistent_statistics"
    REPEATED_MEASUREMENT = "repeated_measurement"
    UNCONFIRMED_SOURCE = "unconfirmed_source"
    DISAGREEING_RERUN = "disagreeing_rerun"
    CONTESTED_LEADER = "contested_leader"


def contradiction(run_spec: Mapping[str, Any]) -> str | None:
    """The first way in which a run's latency statistics cannot all be true."""
    latencies = run_spec.get("timing", {}).get("latencyNs", {})
    for names in _ASCENDING if len(latencies) > 1 else ():
        given = [name for name in names if name in latencies]
        for low, high in pairwise(given):
            if latencies[low] > latencies[high]:
                return f"Its {low} ({latencies[low]:,} ns) is above its {high} ({latencies[high]:,} ns)."
    if "confidence95" in latencies and (primary := primary_measurement(run_spec)):
        start, end = latencies["confidence95"]
        if not start <= primary.value <= end:
            return f"Its value ({primary.value:,.0f} ns) is outside its 95% interval ({start:,} to {end:,} ns)."
    for listed in run_spec.get("measurements", ()):
        if listed["statistic"] != "std":
            continue
        if listed["value"] < 0:
            return f"Its standard deviation ({listed['value']:,} {listed['unit']}) is negative."
        if (listed["metric"], listed["unit"]) == ("latency", "ns") and {"minimum", "maximum"} <= latencies.keys():
            spread = latencies["maximum"] - latencies["minimum"]
            if listed["value"] > spread + ROUNDING * latencies["maximum"]:
                return f"Its standard deviation ({listed['value']:,} ns) is above its whole range ({spread:,} ns)."
    return None


def is_implausible(best: float, next_best: float) -> bool:
    """Of a group's two best distinct scores."""
    return gap(next_best, best) + 1 >= IMPLAUSIBLE_LEAD
