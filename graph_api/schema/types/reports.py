"""Reports: requests that the maintainers look at a run."""

from collections.abc import Sequence
from enum import Enum
from typing import TYPE_CHECKING, Any

import strawberry

from graph_api.policy.roles import Role, acts_as
from graph_api.schema.connections import all_of, connection_type, keyset_connection, linked_back, number_after
from graph_api.schema.execution.context import Context
from graph_api.schema.execution.plan import Step, Values
from graph_api.schema.fields import Arguments, batch, link, stored
from graph_api.schema.scalars import DateTime, Digest, Long
from graph_api.schema.types import names
from graph_api.schema.types.actors import Actor
from graph_api.schema.types.common import Node
from graph_api.schema.types.run_lists import described
from graph_api.store.model import graph
from graph_api.store.read.reports import count_open, open_reports
from graph_api.store.read.shapes import Record


@strawberry.enum(description="What a maintainer made of a report.")
class ReportOutcome(Enum):
    UPHELD = described("upheld", "The report was right. Any correction is a step of its own.")
    DISMISSED = described("dismissed", "Nothing needs to change.")


def _contacts(reports: Sequence[Record], step: Step, context: Context) -> Values:
    return [report["contact"] if acts_as(context.caller, Role.MAINTAINER) else None for report in reports]


@strawberry.type(description="A request that the maintainers look at a run. It changes no rank.")
class Report(Node):
    digest: Digest = stored("digest", "The SHA-256 of its fact in the log.")
    run: names.Run = link(graph.REPORT_RUN, "The run that it is about.")
    text: str | None = stored("text", "What is wrong. Null once hidden or erased.")
    salt: str | None = stored("salt", "The salt of the log's hash of `text`. Null whenever that text is.")
    contact: str | None = batch(_contacts, "How to reach its author. Null for all but maintainers.", needs=["contact"])
    author: Actor = link(graph.REPORT_AUTHOR, "Who made it.")
    created_at: DateTime = stored("createdAt", "When it entered the log.")
    outcome: ReportOutcome | None = stored("outcome", "How it was resolved; null while it is open.")
    reason: str | None = stored("reason", "Why it was resolved so; null while it is open.")
    resolved_by: Actor | None = link(graph.REPORT_RESOLVER, "The maintainer who resolved it; null while it is open.")
    log_index: Long = stored("at", "Its position in the log.")


if TYPE_CHECKING:
    type ReportConnection = Any
else:
    ReportConnection = connection_type("Report", Report, "reports")


async def _open_totals(roots: Sequence[Record], given: Arguments, context: Context) -> list[int]:
    return [await count_open(context.view)]


@strawberry.type
class RunReports:
    reports: ReportConnection = linked_back(graph.REPORT_RUN, "The reports on it, open or resolved.")


@strawberry.type
class ReportQuery:
    reports: ReportConnection = all_of(graph.REPORT, "All reports.")
    open_reports: ReportConnection = keyset_connection(
        graph.REPORT,
        "report",
        lambda given, limit: open_reports(number_after(given, "report"), limit),
        _open_totals,
        "The reports that no maintainer has resolved, oldest first.",
    )
