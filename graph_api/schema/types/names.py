"""Names for the types that refer to each other in circles, and their connections."""

from typing import TYPE_CHECKING, Annotated, Any, TypeAlias

import strawberry

from graph_api.schema.connections import connection_type


def _lazy(name: str, module: str) -> Any:
    return Annotated[name, strawberry.lazy(f"graph_api.schema.types.{module}")]


if TYPE_CHECKING:
    # A type checker has nothing to learn from them: no field of these classes is ever read as an attribute.
    Actor: TypeAlias = Any
    Run: TypeAlias = Any
    Workload: TypeAlias = Any
    Implementation: TypeAlias = Any
    ComparisonGroup: TypeAlias = Any
    RunConnection: TypeAlias = Any
    WorkloadConnection: TypeAlias = Any
    ImplementationConnection: TypeAlias = Any
    EnvironmentConnection: TypeAlias = Any
    ComparisonGroupConnection: TypeAlias = Any
    SnapshotConnection: TypeAlias = Any
    OperationConnection: TypeAlias = Any
    ProjectConnection: TypeAlias = Any
    ProtocolConnection: TypeAlias = Any
    GpuConnection: TypeAlias = Any
    SourceConnection: TypeAlias = Any
else:
    Actor = _lazy("Actor", "actors")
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
