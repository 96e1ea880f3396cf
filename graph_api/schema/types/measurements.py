"""What a run measured."""

from dataclasses import asdict
from typing import Any

import strawberry

from graph_api.policy.measurement import all_measurements
from graph_api.policy.names import unit_as_written
from graph_api.schema.fields import derived, part, stored
from graph_api.schema.scalars import finite
from graph_api.schema.types.common import entries


@strawberry.type(description="A range of values.")
class Interval:
    low: float = derived(lambda ends: ends[0], "Its lower end.")
    high: float = derived(lambda ends: ends[1], "Its upper end.")


@strawberry.type(description="One measured value.")
class Measurement:
    metric: str = stored("metric", "What was measured, such as `latency`.")
    statistic: str = stored("statistic", "Such as `mean` or `median`.")
    unit: str = stored("unit", "Such as `ns`. Not every run is in nanoseconds.")
    display_unit: str = derived(
        lambda each: unit_as_written(each["unit"]), "The unit as people write it: `GB/s` for `gb_s`.", needs=["unit"]
    )
    value: float = stored("value", "The value, in that unit.")
    sample_count: int | None = derived(
        lambda each: each["sampleCount"] if (each["sampleCount"] or 0) < 2**31 else None,
        "How many samples it rests on; null if the source does not say, or if it is past 32 bits.",
        needs=["sampleCount"],
    )
    confidence95: Interval | None = stored("interval", "Its 95% confidence interval, if the source gives one.")


def measurements_of(manifest: dict[str, Any]) -> list[dict[str, Any]]:
    """Under the names of the properties that hold a run's primary measurement."""
    return [
        asdict(each) | {"sampleCount": each.sample_count, "interval": each.confidence95}
        for each in all_measurements(manifest["spec"])
    ]


@strawberry.type(description="A number under the source's own name for it.")
class Metric:
    name: str = part("Its name, such as `sol_score`.")
    value: float = part("Its value.")


@strawberry.type(description="A run in its source's own terms.")
class SourceNative:
    source: str = part("The source's slug.")
    benchmark: str | None = part("The source's name for the benchmark.")
    external_id: str | None = part("The source's id of the run.")
    metrics: list[Metric] = derived(lambda native: entries(native.get("metrics", {})), "Its own numbers.", length=5)


@strawberry.type(description="What the check of a run's output found. A null error was not published, or not finite.")
class Correctness:
    comparator: str = part("The check.")
    maximum_absolute_error: float | None = part("The largest absolute error.")
    maximum_relative_error: float | None = part("The largest relative error.")
    matched_ratio: float | None = part("The share of elements within tolerance.")


@strawberry.type(description="A run against its benchmark's reference code, as the source reports it. Never ranked by.")
class Baseline:
    speedup: float | None = part("How many times faster the run was.")
    reference_ns: float | None = part("The reference's latency in nanoseconds, if the source gives it.")


def baseline_of(metrics: dict[str, float]) -> dict[str, float | None] | None:
    """Harnesses write 0 where they did not time the reference."""
    speedup = metrics.get("speedup_factor") or metrics.get("avg_speedup") or None
    reference = finite(metrics.get("reference_latency_ms", 0) * 1e6) or None
    return {"speedup": speedup, "referenceNs": reference} if speedup or reference else None
