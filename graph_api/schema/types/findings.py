"""What is wrong with the data, and what is missing from it."""

from collections.abc import Sequence
from enum import Enum
from functools import reduce
from operator import or_
from typing import TYPE_CHECKING, Any

import strawberry

from graph_api.policy import findings as policy
from graph_api.policy.evidence import RERUN_TOLERANCE
from graph_api.policy.gaps import Gap
from graph_api.schema.connections import PAGE_ARGUMENTS, Page, connection_type, key_after, page_size
from graph_api.schema.execution.context import Context
from graph_api.schema.execution.plan import Step, Values
from graph_api.schema.fields import argument, batch, derived, link
from graph_api.schema.leader_pages import leader_page
from graph_api.schema.loading import load_nodes
from graph_api.schema.positions import Cursor, foreign_cursor
from graph_api.schema.types import names
from graph_api.schema.types.common import Node
from graph_api.schema.types.run_lists import described
from graph_api.store.model import graph
from graph_api.store.read.shapes import Record
from graph_api.store.views import findings
from graph_api.store.views.findings import RUN_REPEATED
from graph_api.store.views.leaders import gaps_of_run, leaders_lacking, want_gaps

_KINDS = policy.FindingKind


@strawberry.enum(description="What a finding says.")
class FindingKind(Enum):
    OPERATION_MISMATCH = described(
        _KINDS.OPERATION_MISMATCH, "A run's implementation belongs to another operation than its workload."
    )
    MISSING_MANIFEST = described(_KINDS.MISSING_MANIFEST, "Something is referred to, and known only by its digest.")
    SHARED_SOURCE_CODE = described(
        _KINDS.SHARED_SOURCE_CODE,
        "One source digest is under several projects. The subject is an implementation of the second by slug.",
    )
    IMPLAUSIBLE_LEAD = described(
        _KINDS.IMPLAUSIBLE_LEAD,
        f"A leader's value is at least {policy.IMPLAUSIBLE_LEAD} times better than the next value in its group.",
    )
    INCONSISTENT_STATISTICS = described(
        _KINDS.INCONSISTENT_STATISTICS, "A run's statistics cannot all be true, such as a mean below the minimum."
    )
    REPEATED_MEASUREMENT = described(
        _KINDS.REPEATED_MEASUREMENT, "A run is another run's measurement met again, such as under a newer commit."
    )
    UNCONFIRMED_SOURCE = described(
        _KINDS.UNCONFIRMED_SOURCE, "A run names a source, and came only from senders who do not speak for it."
    )
    DISAGREEING_RERUN = described(
        _KINDS.DISAGREEING_RERUN,
        f"A rerun passed with a time that is over {RERUN_TOLERANCE} times, or under 1/{RERUN_TOLERANCE} of, the run's.",
    )
    CONTESTED_LEADER = described(
        _KINDS.CONTESTED_LEADER,
        "A run of rank 1 has a failed reproduction, a regression or a failed rerun that is not withdrawn or hidden.",
    )


@strawberry.enum(description="Something that checking a run would need. A manifest that is not held shows nothing.")
class EvidenceGap(Enum):
    COMMIT = described(Gap.COMMIT, "The commit of its implementation.")
    LICENSE = described(Gap.LICENSE, "The licence of its implementation.")
    CUDA_VERSION = described(Gap.CUDA_VERSION, "Its environment's CUDA version. Another vendor's GPU needs none.")
    RAW_SAMPLES = described(Gap.RAW_SAMPLES, "The samples behind its statistics.")


async def _subjects(found: Sequence[findings.Finding], step: Step, context: Context) -> Values:
    nodes = await load_nodes(step, context, {finding.subject for finding in found})
    return [nodes[finding.subject] for finding in found]


async def _related(found: Sequence[findings.Finding], step: Step, context: Context) -> Values:
    nodes = await load_nodes(step, context, {ref for finding in found for ref in finding.related})
    return [[nodes[ref] for ref in finding.related] for finding in found]


@strawberry.type(description="A lead to follow. It changes no rank.")
class Finding:
    kind: FindingKind = derived(lambda finding: finding.kind, "The rule that it comes from.")
    subject: Node = batch(_subjects, "What it is about.")
    message: str = derived(lambda finding: finding.message, "What was found, in a sentence.")
    related: list[Node] = batch(_related, "The other nodes that `message` names, in its order.", length=2)


if TYPE_CHECKING:
    type FindingConnection = Any
else:
    FindingConnection = connection_type("Finding", Finding, "findings")


async def _findings_of_runs(runs: Sequence[Record], step: Step, context: Context) -> Values:
    by_run = await findings.findings_of_runs(context.view, {run["digest"] for run in runs})
    return [by_run[run["digest"]] for run in runs]


@strawberry.type
class RunFindings:
    findings: list[Finding] = batch(
        _findings_of_runs, "The findings about it and about what it rests on.", needs=["digest"], cost=10, length=3
    )
    repeats: names.Run | None = link(
        RUN_REPEATED,
        "The run that first observed this very measurement, if another did: one with the same group, status, numbers "
        "and code, wherever that code is kept. Their times must agree too, unless they have 3 or more different "
        "numbers. Of runs observed at one time, the lower digest counts as first. Both keep their rank.",
    )
    lacks: list[EvidenceGap] = derived(
        lambda run: list(gaps_of_run(run)),
        "What checking it would need, and is not held.",
        want=lambda shape, step: want_gaps(shape),
    )


async def _findings(roots: Sequence[Record], step: Step, context: Context) -> Values:
    given, view = context.arguments(step), context.view
    first, after = page_size(given), key_after(given, "finding")
    if after is not None and len(after) != findings.PLACE_DIGITS:
        raise foreign_cursor()
    kind = given.get("kind") and given["kind"].value
    found = await findings.findings_after(view, kind, after or "", first + 1)

    async def count(parents: Sequence[Any]) -> list[int]:
        return [await findings.count_findings(view, kind)]

    def cursor(index: int) -> Cursor:
        return Cursor(view.size, "finding", found[index].place)

    more, resumed = len(found) > first, after is not None
    return [Page(found[:first], more, resumed, cursor, None if more or resumed else len(found), count)]


async def _leaders(roots: Sequence[Record], step: Step, context: Context) -> Values:
    lacking = context.arguments(step).get("lacking")
    gaps = None if lacking is None else reduce(or_, (gap.value for gap in lacking), Gap(0))
    return [await leader_page(leaders_lacking(context.view, gaps), "leader", graph.RUN, step, context)]


@strawberry.type
class FindingQuery:
    findings: FindingConnection = batch(
        _findings,
        "What is wrong with the data: by kind, and within a kind oldest first.",
        arguments=[argument("kind", FindingKind | None, "Only findings of this kind."), *PAGE_ARGUMENTS],
        cost=100,
    )
    leaders: names.RunConnection = batch(
        _leaders,
        "The leader of each comparison group, in the groups' order of arrival.",
        arguments=[
            argument("lacking", list[EvidenceGap] | None, "Only those that lack at least one of these."),
            *PAGE_ARGUMENTS,
        ],
        cost=2000,
    )
