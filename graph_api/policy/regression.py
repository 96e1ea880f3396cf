"""Whether a new result is worse than its baseline."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Any, NamedTuple

from graph_api.policy.measurement import Measurement, all_measurements, direction, primary_measurement
from graph_api.policy.ranking import exclusions, gap

Spec = Mapping[str, Any]


class Verdict(StrEnum):
    """Worst first."""

    NOW_FAILS = "now fails"
    REGRESSION = "regression"
    WITHIN_NOISE = "within noise"
    WITHIN_THRESHOLD = "within threshold"
    IMPROVEMENT = "improvement"
    STILL_FAILS = "still fails"
    NOW_PASSES = "now passes"


REGRESSIONS = (Verdict.NOW_FAILS, Verdict.REGRESSION)


class Judgement(NamedTuple):
    verdict: Verdict
    percent_worse: float | None = None  # as `gap` has it: for a rate, how much longer the same work takes


def ranked_measurement(run: Spec) -> Measurement | None:
    """The primary one, if the run could be ranked by it."""
    primary = primary_measurement(run)
    return primary if primary and not exclusions(run["status"], primary.value, primary.unit, 0) else None


def judge(run: Spec, baseline: Spec, threshold: float) -> Judgement:
    """Each run has failed or has a `ranked_measurement`. `threshold` is in percent."""
    new, old = ranked_measurement(run), ranked_measurement(baseline)
    if new is None or old is None:
        return Judgement(Verdict.NOW_PASSES if new else Verdict.NOW_FAILS if old else Verdict.STILL_FAILS)
    sign = direction(new.unit) or 1
    worse = round(100 * gap(sign * new.value, sign * old.value), 9)  # or 105 would be over 5% worse than 100
    if abs(worse) <= threshold:
        return Judgement(Verdict.WITHIN_THRESHOLD, worse)
    (low, high), (old_low, old_high) = noise_of(run, new), noise_of(baseline, old)
    if low <= old_high and old_low <= high:
        return Judgement(Verdict.WITHIN_NOISE, worse)
    return Judgement(Verdict.REGRESSION if worse > 0 else Verdict.IMPROVEMENT, worse)


def noise_of(run: Spec, primary: Measurement) -> tuple[float, float]:
    """The first that it states of: a 95% interval, two percentiles, one deviation either way. Else its value alone."""
    alike = [each for each in all_measurements(run) if (each.metric, each.unit) == (primary.metric, primary.unit)]
    stated = {each.statistic: each.value for each in alike}
    if primary.confidence95:
        return primary.confidence95
    for low, high in (("p20", "p80"), ("p05", "p95")):
        if low in stated and high in stated:
            return min(stated[low], stated[high]), max(stated[low], stated[high])
    deviation = max(stated.get("std", stated.get("mad", 0)), 0)
    return primary.value - deviation, primary.value + deviation
