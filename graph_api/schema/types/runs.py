"""Runs."""

from collections.abc import Sequence
from datetime import datetime
from enum import Enum
from typing import Any

import strawberry

from graph_api.policy import ranking
from graph_api.policy.evidence import is_stale
from graph_api.policy.states import EVIDENCE, state_before
from graph_api.schema.connections import in_log_order, key_after, keyset_connection
from graph_api.schema.execution.context import Context
from graph_api.schema.execution.plan import Step, Values
from graph_api.schema.fields import Arguments, argument, batch, from_manifest, from_spec, link, listing, stored
from graph_api.schema.loading import want_selected
from graph_api.schema.scalars import DateTime, Long, finite
from graph_api.schema.types import names
from graph_api.schema.types.artifacts import Artifact, artifact_field
from graph_api.schema.types.attestations import RunAttestations
from graph_api.schema.types.citations import CitationFormat, citations_of
from graph_api.schema.types.common import Manifested, Node
from graph_api.schema.types.corrections import Correction, CorrectionConnection
from graph_api.schema.types.environments import Environment
from graph_api.schema.types.findings import RunFindings
from graph_api.schema.types.groups import ComparisonGroup
from graph_api.schema.types.implementations import Implementation
from graph_api.schema.types.lineage import Subgraph, provenance_of
from graph_api.schema.types.log import RunProofs
from graph_api.schema.types.measurements import (
    Baseline,
    Correctness,
    Measurement,
    SourceNative,
    baseline_of,
    measurements_of,
)
from graph_api.schema.types.protocols import Protocol
from graph_api.schema.types.run_lists import EvidenceLevel, RunStatus, described
from graph_api.schema.types.sources import Origin, OriginConnection, Source
from graph_api.schema.types.workloads import Workload
from graph_api.store.model import graph
from graph_api.store.model.records import artifacts_of_run
from graph_api.store.read import lists
from graph_api.store.read.history import history_lengths, history_page
from graph_api.store.read.shapes import Record, Shape
from graph_api.store.views import rankings


@strawberry.enum(description="Why a run has no rank.")
class Exclusion(Enum):
    NOT_PASSED = described(ranking.Exclusion.NOT_PASSED, "Its status is not `PASSED`.")
    NO_MEASUREMENT = described(ranking.Exclusion.NO_MEASUREMENT, "It measured nothing.")
    NON_POSITIVE_VALUE = described(ranking.Exclusion.NON_POSITIVE_VALUE, "Its value is zero or less.")
    UNKNOWN_DIRECTION = described(ranking.Exclusion.UNKNOWN_DIRECTION, "Its unit does not say which way is better.")
    RETRACTED = described(ranking.Exclusion.RETRACTED, "It is retracted, or something that it rests on is.")
    SUPERSEDED = described(ranking.Exclusion.SUPERSEDED, "Another run replaces it.")


def _want_rank(shape: Shape, step: Step) -> None:
    shape.properties.update(rankings.RANK_PROPERTIES)
    shape.ranked = True


def _want_primary(shape: Shape, step: Step) -> None:
    shape.properties.add("value")
    want_selected(shape, step)


def _primaries(runs: Sequence[Record], step: Step, context: Context) -> Values:
    return [None if run["value"] is None else run for run in runs]


async def _gaps(runs: Sequence[Record], step: Step, context: Context) -> Values:
    return list(map(finite, await rankings.gaps_of(context.view, runs)))


def _exclusions(runs: Sequence[Record], step: Step, context: Context) -> Values:
    size = context.view.size
    return [
        ranking.exclusions(run["status"], run["value"], run["unit"], state_before(run["states"], size)) for run in runs
    ]


def _evidence_levels(runs: Sequence[Record], step: Step, context: Context) -> Values:
    return [state_before(run["states"], context.view.size) & EVIDENCE for run in runs]


def _staleness(runs: Sequence[Record], step: Step, context: Context) -> Values:
    return [is_stale(datetime.fromisoformat(run["observedAt"]), context.now) for run in runs]


def _artifacts(spec: dict[str, Any]) -> list[dict[str, str]]:
    return [{"role": role, **artifact} for role, artifact in artifacts_of_run(spec)]


async def _history_lengths(runs: Sequence[Record], given: Arguments, context: Context) -> list[int]:
    lengths = await history_lengths(context.view, [run["digest"] for run in runs])
    return [lengths[run["digest"]] for run in runs]


@strawberry.type(description="One benchmark execution, as its source reported it.")
class Run(RunProofs, RunFindings, RunAttestations, Node, Manifested):
    status: RunStatus = stored("status", "How it ended.")
    observed_at: DateTime = stored("observedAt", "When the source says that it was measured.")
    stale: bool = batch(
        _staleness,
        "Whether it was observed over 180 days before now, whatever `asOf` says.",
        needs=["observedAt"],
        clock=True,
    )
    primary: Measurement | None = batch(
        _primaries, "What it is ranked by; null if it measured nothing.", want=_want_primary
    )
    measurements: list[Measurement] = from_manifest(measurements_of, "Everything that it measured.", length=4)
    correctness: Correctness | None = from_spec(
        "correctness", "What the check of its output found, if that was published."
    )
    source_native: SourceNative | None = from_spec("sourceNative", "The source's own names and numbers for it.")
    baseline: Baseline | None = from_spec("sourceNative.metrics", "How it did against the reference code.", baseline_of)
    artifacts: list[Artifact] = artifact_field(_artifacts, "Its logs and raw samples.", many=True)

    implementation: Implementation = link(graph.RUN_IMPLEMENTATION, "The code that ran.")
    workload: Workload = link(graph.RUN_WORKLOAD, "What it ran on.")
    protocol: Protocol = link(graph.RUN_PROTOCOL, "How it was measured.")
    environment: Environment = link(graph.RUN_ENVIRONMENT, "Where it ran.")
    source: Source | None = link(
        graph.RUN_SOURCE, "Who reported it. Null if nobody is named, or only by a sender without that grant."
    )

    comparison_group: ComparisonGroup = link(graph.RUN_GROUP, "The runs that it may be ranked with.")
    rank: int | None = batch(
        lambda runs, step, context: rankings.ranks_of(context.view, runs),
        "Its dense rank (1, 1, 2) among the runs of its group that are held here. Null when `exclusions` says why.",
        want=_want_rank,
    )
    gap_to_leader: float | None = batch(
        _gaps,
        "How far it is behind its group's best value: 0.25 is 25% slower, and 0 is the best. Null without a rank.",
        want=_want_rank,
    )
    history: names.RunConnection = keyset_connection(
        graph.RUN,
        "history",
        lambda given, limit: history_page(key_after(given, "history"), limit),
        _history_lengths,
        "The same kernel's ranked runs in this group, oldest first: its series over commits.",
        needs=["digest"],
    )
    exclusions: list[Exclusion] = batch(
        _exclusions, "Why it has no rank; empty if it has one.", needs=["status", "value", "unit", "states"]
    )
    evidence_level: EvidenceLevel = batch(_evidence_levels, "How far it can be checked.", needs=["states"])

    origins: list[Origin] = listing(
        graph.ORIGIN,
        lambda given: lists.FIRST_ORIGINS,
        f"The first {lists.MOST_LISTED} routes by which it arrived, first one first. `allOrigins` has the rest.",
        length=2,
    )
    all_origins: OriginConnection = in_log_order(
        graph.RUN, graph.ORIGIN, lists.ORIGINS, "Every route by which it arrived."
    )
    corrections: list[Correction] = listing(
        graph.CORRECTION,
        lambda given: lists.LAST_CORRECTIONS,
        f"The last {lists.MOST_LISTED} of `allCorrections`, oldest first.",
        length=2,
    )
    all_corrections: CorrectionConnection = in_log_order(
        graph.RUN,
        graph.CORRECTION,
        lists.CORRECTIONS_OF_RUN,
        "Those that apply to it, directly or through what it rests on.",
    )
    superseded_by: names.Run | None = link(graph.RUN_SUCCESSOR, "The run that replaces it, if one does.")
    citation: str = batch(
        citations_of,
        "How to cite it.",
        needs=["digest"],
        arguments=[argument("format", CitationFormat, "The form of the citation.", CitationFormat.TEXT)],
        cost=10,
    )
    provenance: Subgraph = batch(
        provenance_of,
        "Its lineage as nodes and edges, ready to draw, with its `origins` and `corrections`.",
        needs=["digest"],
        cost=30,
    )
    log_index: Long = stored("at", "The position in the log of the fact that first brought it.")
