import pytest

from graph_api.policy.measurement import Measurement, all_measurements, direction, metric_key, primary_measurement

STD = {"metric": "latency", "statistic": "std", "unit": "ns", "value": 3}


@pytest.mark.parametrize(
    ("statistic", "latencies", "value"),
    [
        ("mean", {"mean": 1, "median": 2}, 1),
        ("mean", {"median": 2}, 2),
        ("geomean", {"mean": 1, "median": 2}, 2),
        ("median", {"mean": 1}, 1),
        ("median", {"mean": 1, "median": 0}, 0),
    ],
)
def test_mean_and_median_fall_back_on_each_other(statistic, latencies, value):
    spec = {"timing": {"primaryStatistic": statistic, "latencyNs": latencies}, "measurements": [STD]}
    assert primary_measurement(spec) == Measurement("latency", statistic, "ns", value)


def test_without_timing_the_first_measurement_is_primary():
    assert metric_key(primary_measurement({"measurements": [STD, {**STD, "statistic": "max"}]})) == "latency:std:ns"
    assert metric_key(primary_measurement({"measurements": []})) == "none"


def test_measurements_are_listed_as_on_a_run_page():
    latencies = {"mean": 5, "maximum": 9, "minimum": 2, "confidence95": [4, 6]}
    spec = {"timing": {"primaryStatistic": "mean", "samples": 100, "latencyNs": latencies}, "measurements": [STD]}
    assert [(m.statistic, m.value, m.sample_count, m.confidence95) for m in all_measurements(spec)] == [
        ("max", 9, 100, None),
        ("mean", 5, 100, (4, 6)),
        ("min", 2, 100, None),
        ("std", 3, None, None),
    ]


@pytest.mark.parametrize(
    ("units", "expected"),
    [
        ("ns us ms s seconds cycles bytes mb mib ms_per_token bytes_per_element", 1),
        ("tflops gbps gb_s bytes_per_second tokens_per_s elements_per_sec bytes_per_cycle", -1),
        ("score ratio percent count x", None),
    ],
)
def test_the_unit_says_which_way_is_better(units, expected):
    assert {unit: direction(unit) for unit in units.split()} == dict.fromkeys(units.split(), expected)
