"""What a run measured, and which way is better."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

_STATISTIC_NAMES = {"minimum": "min", "maximum": "max"}

_TIME = r"ps|ns|us|ms|s|sec|(?:nano|micro|milli)?seconds?|minutes?|hours?"
_SIZE = r"bytes?|bits?|[kmgt]i?b|(?:kilo|mega|giga|tera|kibi|mebi|gibi|tebi)bytes?"
_COST = re.compile(rf"(?:{_TIME}|{_SIZE}|cycles?)(?:_per_\w+)?")
_RATE = re.compile(
    rf"\w+_per_(?:{_TIME}|cycle)|(?:{_SIZE}|[kmgtp]?flops?)_s|[kmgtpe]?flops|[gtp]ops|[kmgt]i?bps|[qf]ps"
)


@dataclass(frozen=True, slots=True)
class Measurement:
    metric: str
    statistic: str
    unit: str
    value: float
    sample_count: int | None = None
    confidence95: tuple[float, float] | None = None


def primary_measurement(run_spec: Mapping[str, Any]) -> Measurement | None:
    """The measurement that a run is ranked by: its latency if it has `timing`, else the first that it lists."""
    timing = run_spec.get("timing")
    if timing is None:
        listed = run_spec.get("measurements")
        return _listed(listed[0]) if listed else None
    field = _primary_field(timing)
    return _latency(timing, field, timing["primaryStatistic"], primary=True) if field else None


def all_measurements(run_spec: Mapping[str, Any]) -> list[Measurement]:
    """Every latency statistic and listed measurement, by metric and then statistic."""
    measurements = [_listed(listed) for listed in run_spec.get("measurements", ())]
    if timing := run_spec.get("timing"):
        primary = _primary_field(timing)
        measurements += [
            _latency(timing, field, _STATISTIC_NAMES.get(field, field), primary=field == primary)
            for field in timing["latencyNs"]
            if field != "confidence95"
        ]
    return sorted(measurements, key=lambda measurement: (measurement.metric, measurement.statistic))


def metric_key(measurement: Measurement | None) -> str:
    return f"{measurement.metric}:{measurement.statistic}:{measurement.unit}" if measurement else "none"


@lru_cache(maxsize=256)
def direction(unit: str) -> Literal[1, -1] | None:
    """1 where lower wins (times and sizes), -1 where higher wins (rates), None where the unit does not say."""
    if _RATE.fullmatch(unit):
        return -1
    return 1 if _COST.fullmatch(unit) else None


def _primary_field(timing: Mapping[str, Any]) -> str | None:
    first, second = ("mean", "median") if timing["primaryStatistic"] == "mean" else ("median", "mean")
    latencies = timing["latencyNs"]
    return first if first in latencies else second if second in latencies else None


def _latency(timing: Mapping[str, Any], field: str, statistic: str, *, primary: bool) -> Measurement:
    latencies = timing["latencyNs"]
    bounds = latencies.get("confidence95") if primary else None
    interval = (float(bounds[0]), float(bounds[1])) if bounds else None
    return Measurement("latency", statistic, "ns", float(latencies[field]), timing.get("samples"), interval)


def _listed(listed: Mapping[str, Any]) -> Measurement:
    return Measurement(
        listed["metric"], listed["statistic"], listed["unit"], float(listed["value"]), listed.get("sampleCount")
    )
