"""The filter that every list of runs takes, and the field that pages one."""

from collections.abc import Sequence
from enum import Enum
from typing import Any

import strawberry

from graph_api.schema.connections import key_after, keyset_connection
from graph_api.schema.execution.context import Context
from graph_api.schema.fields import Arguments, argument, optional_input
from graph_api.schema.scalars import DateTime
from graph_api.store.model import graph
from graph_api.store.model.graph import Kind
from graph_api.store.read import run_filter
from graph_api.store.read.shapes import Record, Seek
from graph_api.store.views.run_counts import count_runs
from graph_api.store.views.run_lists import runs_page


def described(value: Any, description: str) -> Any:
    return strawberry.enum_value(value, description=description)


@strawberry.enum(description="How a run ended, as its source reported it. Only a passed run is ranked.")
class RunStatus(Enum):
    PASSED = described("passed", "It ran, and its source accepted the result.")
    INCORRECT_SHAPE = described("incorrect_shape", "Its output had the wrong shape.")
    INCORRECT_DTYPE = described("incorrect_dtype", "Its output had the wrong element type.")
    INCORRECT_NUMERICAL = described("incorrect_numerical", "Its output was outside the tolerance.")
    COMPILE_ERROR = described("compile_error", "It did not build.")
    RUNTIME_ERROR = described("runtime_error", "It failed while running.")
    TIMEOUT = described("timeout", "It ran out of time.")
    RESOURCE_EXCEEDED = described("resource_exceeded", "It ran out of memory or another resource.")
    INVALID_REFERENCE = described("invalid_reference", "The reference that it was checked against failed.")
    POLICY_VIOLATION = described("policy_violation", "It broke the benchmark's rules.")
    SUSPECTED_REWARD_HACK = described("suspected_reward_hack", "It seems to game the harness.")
    INCOMPLETE_EVIDENCE = described("incomplete_evidence", "Too little was recorded to accept it.")
    REVOKED = described("revoked", "Its source withdrew it.")


@strawberry.enum(description="How far a run can be checked, weakest first. Community attestations never change it.")
class EvidenceLevel(Enum):
    REPORTED = described(0, "Its source says so.")
    REPRODUCIBLE = described(1, "The code and raw evidence are available.")
    VERIFIED = described(2, "A runner's signed, controlled rerun passed.")
    REPLICATED = described(3, "The controlled reruns of two runners passed.")


@strawberry.input(description="Conditions on runs. They combine with AND.")
class RunFilter:
    gpu: str | None = optional_input(
        "A model (`H100`: every variant) or a full name (`NVIDIA H100 PCIe`), in any case."
    )
    source: str | None = optional_input("The slug of the source that reported the run.")
    external_id: str | None = optional_input("The source's own id of the run, exactly.")
    upstream_url: str | None = optional_input("The `url` of one of the run's origins, exactly.")
    project: str | None = optional_input("The slug of the implementation's project.")
    operation_family: str | None = optional_input("The family of the workload's operation, such as `gemm`.")
    status: RunStatus | None = optional_input("How the run ended.")
    min_evidence: EvidenceLevel | None = optional_input("The weakest evidence level to include.")
    observed_after: DateTime | None = optional_input("Observed later than this.")
    observed_before: DateTime | None = optional_input("Observed earlier than this.")


FILTER = argument("filter", RunFilter | None, "Which runs to include.")


def filter_of(given: Arguments) -> run_filter.RunFilter:
    return run_filter.run_filter(**wanted) if (wanted := given.get("filter")) else run_filter.NO_FILTER


def runs_of(parent: Kind | None, description: str) -> Any:
    def seek(given: Arguments, limit: int) -> Seek:
        return runs_page(parent, filter_of(given), key_after(given, "run"), limit)

    async def totals(parents: Sequence[Record], given: Arguments, context: Context) -> list[int]:
        keys = [each[parent.key] if parent else None for each in parents]
        counts = await count_runs(context.view, parent, keys, filter_of(given))
        return [counts[key] for key in keys]

    description += " Newest observation first, never by value: values compare only inside a group."
    needs = [parent.key] if parent else []
    return keyset_connection(graph.RUN, "run", seek, totals, description, needs=needs, arguments=[FILTER])
