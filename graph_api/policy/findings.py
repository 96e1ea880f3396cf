"""What counts as a finding. A finding is a lead to follow: it changes no rank."""

from bisect import bisect_left, insort
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from enum import Enum
from itertools import groupby, pairwise
from operator import itemgetter
from typing import Any, NamedTuple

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


class Lead(NamedTuple):
    best: Sequence[float] = ()  # a group's two best distinct scores
    toggles: Sequence[int] = ()  # the positions at which its lead became implausible and plausible in turn


def lead_after(lead: Lead, moves: Iterable[tuple[int, float, int]]) -> Lead:
    """A move is (position, score, 1 or -1): a run enters or leaves the ranking. It leaves only if it entered here."""
    scores, toggles, runs = list(lead.best), list(lead.toggles), Counter(lead.best)
    for position, together in groupby(sorted(moves), itemgetter(0)):
        for _, score, step in together:
            runs[score] += step
            if runs[score] == 0:
                del scores[bisect_left(scores, score)]
            elif runs[score] == step:
                insort(scores, score)
        if (len(scores) > 1 and gap(scores[1], scores[0]) + 1 >= IMPLAUSIBLE_LEAD) != len(toggles) % 2:
            toggles.append(position)
    return Lead(scores[:2], toggles)
