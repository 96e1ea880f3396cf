"""Protocols: how a measurement is taken."""

import strawberry

from graph_api.schema.fields import from_spec
from graph_api.schema.scalars import Long
from graph_api.schema.types import names
from graph_api.schema.types.common import Manifested, Node
from graph_api.schema.types.retractions import Retractable
from graph_api.schema.types.run_lists import runs_of
from graph_api.store.model import graph


@strawberry.type(description="How a measurement is taken. A null field was not published.")
class Protocol(Retractable, Node, Manifested):
    harness: str | None = from_spec("harness.name", "The program that runs and times the code.")
    harness_version: str | None = from_spec("harness.version", "Its version.")
    harness_repository: str | None = from_spec("harness.repository", "Where its code is.")
    harness_commit: str | None = from_spec("harness.commit", "The commit in that repository.")
    timer: str | None = from_spec("measurement.timer", "The clock, such as `cuda_events`.")
    primary_statistic: str | None = from_spec("measurement.primaryStatistic", "The statistic that is reported first.")
    synchronization: str | None = from_spec("measurement.synchronization", "How the device is waited for.")
    compile_included: bool | None = from_spec("measurement.compileIncluded", "Whether compiling is timed.")
    setup_included: bool | None = from_spec("measurement.setupIncluded", "Whether set-up is timed.")
    warmup_iterations: Long | None = from_spec("measurement.warmupIterations", "Untimed iterations that come first.")
    measured_iterations: Long | None = from_spec("measurement.measuredIterations", "Timed iterations.")
    samples: Long | None = from_spec("measurement.samples", "How many samples are taken.")
    outlier_policy: str | None = from_spec("measurement.outlierPolicy", "What is done with outliers.")
    correctness_reference: str | None = from_spec("correctness.reference", "What results are checked against.")
    correctness_comparator: str | None = from_spec("correctness.comparator", "How they are checked.")
    clocks_locked: bool | None = from_spec("devicePolicy.clocksLocked", "Whether GPU clocks must be locked.")
    comparability_family: str | None = from_spec("comparability.family", "The name shared by protocols of its kind.")
    comparability_notes: str | None = from_spec("comparability.notes", "What its results may be compared with.")
    runs: names.RunConnection = runs_of(graph.PROTOCOL, "The runs measured under it.")
