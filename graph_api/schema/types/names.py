"""Names for the types that refer to each other in circles, and their connections."""

from typing import TYPE_CHECKING, Annotated, Any

import strawberry

from graph_api.schema.connections import connection_type


def _lazy(name: str, module: str) -> Any:
    return Annotated[name, strawberry.lazy(f"graph_api.schema.types.{module}")]


if TYPE_CHECKING:
    # A type checker has nothing to learn from them: no field of these classes is ever read as an attribute.
    type Actor = Any
    type Correction = Any
    type Run = Any
    type Workload = Any
    type Implementation = Any
    type ComparisonGroup = Any
    type RunConnection = Any
    type WorkloadConnection = Any
    type ImplementationConnection = Any
    type EnvironmentConnection = Any
    type ComparisonGroupConnection = Any
    type SnapshotConnection = Any
    type OperationConnection = Any
    type ProjectConnection = Any
    type ProtocolConnection = Any
    type GpuConnection = Any
    type SourceConnection = Any
else:
    Actor = _lazy("Actor", "actors")
    Correction = _lazy("Correction", "corrections")
    Run = _lazy("Run", "runs")
    Workload = _lazy("Workload", "workloads")
    Implementation = _lazy("Implementation", "implementations")
    ComparisonGroup = _lazy("ComparisonGroup", "groups")
    RunConnection = connection_type("Run", Run, "runs")
    WorkloadConnection = connection_type("Workload", Workload, "workloads")
    ImplementationConnection = connection_type("Implementation", Implementation, "implementations")
    EnvironmentConnection = connection_type("Environment", _lazy("Environment", "environments"), "environments")
    ComparisonGroupConnection = connection_type("ComparisonGroup", ComparisonGroup, "comparison groups")
    SnapshotConnection = connection_type("Snapshot", _lazy("Snapshot", "sources"), "snapshots")
    OperationConnection = connection_type("Operation", _lazy("Operation", "operations"), "operations")
    ProjectConnection = connection_type("Project", _lazy("Project", "implementations"), "projects")
    ProtocolConnection = connection_type("Protocol", _lazy("Protocol", "protocols"), "protocols")
    GpuConnection = connection_type("Gpu", _lazy("Gpu", "environments"), "GPUs")
    SourceConnection = connection_type("Source", _lazy("Source", "sources"), "sources")
