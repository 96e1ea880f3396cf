"""Prometheus metrics. Each worker counts in its own row of shared memory, and a scrape adds the rows up."""

import mmap
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from itertools import accumulate

from prometheus_client import Metric
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily

_BOUNDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, float("inf"))
_COUNTERS = {
    "cache_hits": "Answers that came from the cache.",
    "neo4j_reads": "Read statements sent to Neo4j.",
    "shed": "Operations refused because the worker was at capacity.",
}
_GAUGES = {
    "in_flight": "Queries and mutations running now.",
    "subscriptions": "Open subscriptions.",
    "cache_bytes": "Size of the caches.",
    "resident_bytes": "Resident memory of the workers.",
    "workers": "Worker processes that have started serving.",
}

# A row holds a count for each HTTP status, a count for each bound, the sum of durations, and the sampled values.
_BUCKETS = 600
_SECONDS = _BUCKETS + len(_BOUNDS)
_SAMPLED = {name: index for index, name in enumerate(_COUNTERS | _GAUGES, _SECONDS + 1)}
_WIDTH = _SECONDS + 1 + len(_SAMPLED)


def shared_numbers(count: int) -> memoryview[float]:
    """Zeros that this process shares with those it forks."""
    return memoryview(mmap.mmap(-1, count * 8)).cast("d")


class Meter:
    """One worker's row. A worker that replaces another counts on from where that one stopped."""

    def __init__(self, row: memoryview[float]) -> None:
        self._row = row
        self._inherited = {name: row[_SAMPLED[name]] for name in _COUNTERS}

    def count(self, status: int) -> None:
        self._row[status] += 1

    def time(self, seconds: float) -> None:
        self._row[_BUCKETS + bisect_left(_BOUNDS, seconds)] += 1
        self._row[_SECONDS] += seconds

    def sample(self, values: Mapping[str, float]) -> None:
        for name, value in values.items():
            self._row[_SAMPLED[name]] = self._inherited.get(name, 0) + value


class Metrics:
    def __init__(self, workers: int) -> None:
        self._rows = [shared_numbers(_WIDTH) for _ in range(workers)]

    def meter(self, worker: int) -> Meter:
        return Meter(self._rows[worker])

    def collect(self) -> Iterator[Metric]:
        totals = [sum(column) for column in zip(*self._rows, strict=True)]
        responses = CounterMetricFamily("graph_api_responses", "HTTP responses, by status.", labels=["status"])
        for status, count in enumerate(totals[:_BUCKETS]):
            if count:
                responses.add_metric([str(status)], count)
        yield responses
        bounds = [*map(str, _BOUNDS[:-1]), "+Inf"]
        yield HistogramMetricFamily(
            "graph_api_request_seconds",
            "Time from a request to /graphql until its response starts.",
            buckets=list(zip(bounds, accumulate(totals[_BUCKETS:_SECONDS]), strict=True)),
            sum_value=totals[_SECONDS],
        )
        for family, described in (CounterMetricFamily, _COUNTERS), (GaugeMetricFamily, _GAUGES):
            for name, description in described.items():
                yield family(f"graph_api_{name}", description, totals[_SAMPLED[name]])
