import pytest

from graph_api.policy.regression import Verdict, judge
from tests.support import records as make


def timed(value, **stated):
    listed = [{"metric": "latency", "unit": "ns", "statistic": name, "value": each} for name, each in stated.items()]
    return make.run(value).spec | {"measurements": listed}


def rate(value):
    return make.run(value, unit="gb_s").spec


FAILED = make.run(None, status="runtime_error").spec


@pytest.mark.parametrize(
    ("new", "baseline", "verdict", "worse"),
    [
        (timed(105), timed(100), Verdict.WITHIN_THRESHOLD, 5),
        (timed(106), timed(100), Verdict.REGRESSION, 6),
        (timed(50), timed(100), Verdict.IMPROVEMENT, -50),
        (rate(80), rate(100), Verdict.REGRESSION, 25),
        (rate(200), rate(100), Verdict.IMPROVEMENT, -50),
        (timed(110, std=6), timed(100, std=5), Verdict.WITHIN_NOISE, 10),
        (timed(110, std=4), timed(100, std=5), Verdict.REGRESSION, 10),
        (timed(110, p20=99, p80=120), timed(100), Verdict.WITHIN_NOISE, 10),
        (timed(110), make.run(100, interval=(90, 111)).spec, Verdict.WITHIN_NOISE, 10),
        (FAILED, timed(100), Verdict.NOW_FAILS, None),
        (timed(100), FAILED, Verdict.NOW_PASSES, None),
        (FAILED, FAILED, Verdict.STILL_FAILS, None),
    ],
)
def test_a_regression_is_past_both_the_threshold_and_the_noise(new, baseline, verdict, worse):
    assert judge(new, baseline, 5) == (verdict, worse)
