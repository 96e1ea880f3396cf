"""The filter that every list of runs takes, and the field that pages one."""

from collections.abc import Sequence
from enum import Enum
from typing import Any

import strawberry

from graph_api.schema.connections import key_after, keyset_connection
from graph_api.schema.execution.context import Context
from graph_api.schema.fields import Arguments, argument, optional_input, part
from graph_api.schema.scalars import DateTime, Long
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
    VERIFIED = described(2, "The signed, controlled rerun of a runner who did not send it passed, and agrees with it.")
    REPLICATED = described(3, "The controlled reruns of two runners passed.")


@strawberry.input(description="A condition on one axis: the workload's own, or a constant of its operation.")
class AxisFilter:
    name: str = part("In any case. A workload without this axis does not pass.")
    equals: Long | None = optional_input("Its size.")
    min: Long | None = optional_input("Its least size, inclusive.")
    max: Long | None = optional_input("Its greatest size, inclusive.")


@strawberry.input(description="Conditions on runs. They combine with AND.")
class RunFilter:
    gpu: str | None = optional_input(
        "A model, with or without its vendor (`H100`: every variant), and any words of a variant (`H100 SXM`)."
    )
    gpus: list[str] | None = optional_input("Any of these GPUs, each as in `gpu`.")
    operation: str | None = optional_input(
        "An operation's ref, name, title or alias. A name that several operations have means all of them."
    )
    text: str | None = optional_input(
        "Words as in `search`: each must name the run's operation, implementation, project, GPU or dtype."
    )
    workload: str | None = optional_input("A workload's ref.")
    axes: list[AxisFilter] | None = optional_input("Conditions on the workload's axes.")
    dtype: str | None = optional_input(
        "A dtype of the workload, in any usual spelling: `bf16`, `bfloat16`, `torch.bfloat16`."
    )
    tag: str | None = optional_input(
        "One of the operation's `tags`, in any case and punctuation: `model:llama-3.1-8b`."
    )
    implementation: str | None = optional_input("An implementation's ref.")
    kernel: str | None = optional_input("An implementation's `name`, whatever its revision, in any case.")
    commit: str | None = optional_input("The implementation's commit, or its first 7 or more digits.")
    language: str | None = optional_input("What the implementation is written in, in any case.")
    license: str | None = optional_input("The implementation's `license`, in any case.")
    snapshot: str | None = optional_input("The ref of a snapshot that the run was read from.")
    leading: bool | None = optional_input("True: only each group's `leader`.")
    set_record: bool | None = optional_input("True: only the runs in their group's `recordHistory`.")
    source: str | None = optional_input("The slug of the source that reported the run.")
    external_id: str | None = optional_input("The source's own id of the run, exactly.")
    upstream_url: str | None = optional_input("The `url` of one of the run's origins, exactly.")
    project: str | None = optional_input("The slug of the implementation's project.")
    operation_family: str | None = optional_input("The family of the workload's operation, such as `gemm`.")
    sender: str | None = optional_input("An actor's `id` or `signer`: the runs with an origin that this actor sent.")
    status: RunStatus | None = optional_input("How the run ended.")
    min_evidence: EvidenceLevel | None = optional_input("The weakest evidence level to include.")
    observed_after: DateTime | None = optional_input("Observed later than this.")
    observed_before: DateTime | None = optional_input("Observed earlier than this.")


FILTER = argument("filter", RunFilter | None, "Which runs to include.")


def filter_of(given: Arguments, name: str = "filter") -> run_filter.RunFilter:
    return run_filter.run_filter(name, **wanted) if (wanted := given.get(name)) else run_filter.NO_FILTER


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
