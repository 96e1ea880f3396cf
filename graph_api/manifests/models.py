"""The `spec` of each of the eight manifest kinds, and their shared `metadata`.

They are typed dictionaries, so that pydantic's output is the wire form itself: an absent field stays absent.
"""

from typing import Annotated, Literal, NotRequired, TypedDict

from pydantic import Field

from graph_api.manifests.fields import (
    NOT_EMPTY,
    SORTED_SET,
    Commit,
    Count,
    Digest,
    Dimension,
    Duration,
    Expression,
    ExternalId,
    Instant,
    Integer,
    Name,
    Natural,
    NonNegative,
    Number,
    Positive,
    Ratio,
    Slug,
    Text50,
    Text100,
    Text200,
    Text500,
    Text1000,
    Text2000,
    Token,
)


class Author(TypedDict):
    name: NotRequired[Text200]
    github: NotRequired[Text100]


class SourceRef(TypedDict):
    url: Text2000


class Metadata(TypedDict):
    name: Name
    title: NotRequired[Text200]
    description: NotRequired[Text2000]
    labels: NotRequired[dict[Token, Text200]]
    authors: NotRequired[list[Author]]
    sourceRefs: NotRequired[list[SourceRef]]


class Artifact(TypedDict):
    uri: Text2000
    digest: Digest


class Host(TypedDict):
    kind: Literal["github", "huggingface", "gitlab", "other"]
    id: Text200


class Package(TypedDict):
    ecosystem: Token
    name: Text200


class SoftwareProject(TypedDict):
    name: Text200
    kind: NotRequired[Literal["library", "individual", "vendor"]]
    repository: NotRequired[Text2000]
    homepage: NotRequired[Text2000]
    host: NotRequired[Host]
    packages: NotRequired[list[Package]]


class Axis(TypedDict):
    role: Literal["variable", "constant", "derived"]
    type: Literal["integer"]
    value: NotRequired[Integer]
    minimum: NotRequired[Integer]
    maximum: NotRequired[Integer]
    expression: NotRequired[Expression]


class TensorType(TypedDict):
    shape: Annotated[list[Dimension], NOT_EMPTY]
    dtype: Token
    layout: NotRequired[Literal["row_major", "col_major", "contiguous", "strided"]]


class ScalarType(TypedDict):
    dtype: Token


class Argument(TypedDict):
    name: Token
    tensor: NotRequired[TensorType]
    scalar: NotRequired[ScalarType]


class Semantics(TypedDict):
    expression: NotRequired[Text2000]
    mutation: Literal["none", "in_place", "destination"]
    determinism: Literal["deterministic", "nondeterministic", "unspecified"]


class Reference(TypedDict):
    language: Token
    artifact: NotRequired[Artifact]


class OperationSpec(TypedDict):
    family: Slug
    axes: dict[Token, Axis]
    inputs: Annotated[list[Argument], NOT_EMPTY]
    outputs: Annotated[list[Argument], NOT_EMPTY]
    semantics: Semantics
    reference: NotRequired[Reference]


class TensorData(TypedDict):
    generator: Token
    seed: NotRequired[Natural]
    parameters: NotRequired[dict[Token, Number]]
    artifact: NotRequired[Artifact]


class Tensor(TypedDict):
    shape: Annotated[list[Natural], NOT_EMPTY]
    dtype: Token
    strides: NotRequired[list[Integer]]
    alignmentBytes: NotRequired[Count]
    data: NotRequired[TensorData]


class Scalar(TypedDict):
    dtype: Token
    value: Number


class CaseCorrectness(TypedDict):
    comparator: Token
    maxAbsoluteError: NotRequired[NonNegative]
    maxRelativeError: NotRequired[NonNegative]
    requiredMatchedRatio: NotRequired[Ratio]
    nanPolicy: NotRequired[Literal["reject", "exact_match", "ignore"]]
    infinityPolicy: NotRequired[Literal["reject", "exact_match", "ignore"]]


class WorkloadCase(TypedDict):
    operationSpecDigest: Digest
    axes: dict[Token, Integer]
    tensors: dict[Token, Tensor]
    scalars: NotRequired[dict[Token, Scalar]]
    correctness: CaseCorrectness


class SuiteCase(TypedDict):
    externalId: Text200
    axes: dict[Token, Integer]


class SuiteCorrectness(TypedDict):
    comparator: Token
    description: NotRequired[Text500]


class Aggregation(TypedDict):
    metric: Token
    statistic: Token


class WorkloadSuite(TypedDict):
    operationSpecDigest: Digest
    cases: Annotated[list[SuiteCase], NOT_EMPTY]
    correctness: SuiteCorrectness
    aggregation: Aggregation


class ProjectRevision(TypedDict):
    repository: NotRequired[Text2000]
    commit: NotRequired[Commit]
    version: NotRequired[Text100]
    treeDigest: NotRequired[Digest]


class OperationLink(TypedDict):
    specDigest: Digest


class EntryPoint(TypedDict):
    language: Token
    path: NotRequired[Text500]
    symbol: NotRequired[Text200]
    interface: NotRequired[Token]


class Support(TypedDict):
    hardwareArchitectures: Annotated[list[Token], SORTED_SET]
    productsTested: NotRequired[Annotated[list[Text100], SORTED_SET]]
    axes: NotRequired[Annotated[list[Text200], SORTED_SET]]
    dtypes: Annotated[list[Token], SORTED_SET]
    layouts: NotRequired[Annotated[list[Text50], SORTED_SET]]


class SourceCode(TypedDict):
    contentDigest: Digest
    fileName: NotRequired[Text200]
    sizeBytes: NotRequired[Count]


class Install(TypedDict):
    kind: Literal["git", "pip", "package", "container", "source"]
    repository: NotRequired[Text2000]
    commit: NotRequired[Commit]
    package: NotRequired[Text200]
    version: NotRequired[Text100]
    command: NotRequired[Text1000]


class BuildVariant(TypedDict):
    name: Name
    install: Install
    requirements: NotRequired[dict[Token, Text200]]


class LicenseEvidence(TypedDict):
    path: Text500
    digest: NotRequired[Digest]


class Licensing(TypedDict):
    declared: NotRequired[Text200]
    concluded: NotRequired[Text200]
    evidence: NotRequired[LicenseEvidence]


class ImplementationRevision(TypedDict):
    projectRevision: ProjectRevision
    operation: OperationLink
    callable: EntryPoint
    support: Support
    source: NotRequired[SourceCode]
    buildVariants: NotRequired[list[BuildVariant]]
    licensing: Licensing


class Harness(TypedDict):
    name: Text200
    version: NotRequired[Text100]
    repository: NotRequired[Text2000]
    commit: NotRequired[Commit]


class Method(TypedDict):
    timer: Token
    synchronization: NotRequired[Token]
    compileIncluded: NotRequired[bool]
    setupIncluded: NotRequired[bool]
    warmupIterations: NotRequired[Natural]
    warmupDuration: NotRequired[Duration]
    measuredIterations: NotRequired[Count]
    samples: NotRequired[Count]
    inputRegeneration: NotRequired[Token]
    outlierPolicy: NotRequired[Text500]
    primaryStatistic: Token


class ProtocolCorrectness(TypedDict):
    reference: Text500
    comparator: Token


class DevicePolicy(TypedDict):
    clocksLocked: NotRequired[bool]
    powerLimitWatts: NotRequired[Positive]
    persistenceMode: NotRequired[bool]


class Comparability(TypedDict):
    family: Token
    notes: NotRequired[Text1000]


class BenchmarkProtocol(TypedDict):
    harness: Harness
    measurement: Method
    correctness: NotRequired[ProtocolCorrectness]
    devicePolicy: NotRequired[DevicePolicy]
    comparability: NotRequired[Comparability]


class Hardware(TypedDict):
    vendor: Token
    product: Text200
    architecture: Token
    formFactor: NotRequired[Text100]
    memoryBytes: NotRequired[Count]
    count: NotRequired[Count]
    interconnect: NotRequired[Text200]


class Framework(TypedDict):
    name: Token
    version: Text100


class Software(TypedDict):
    operatingSystem: NotRequired[Text200]
    kernel: NotRequired[Text200]
    driver: NotRequired[Text100]
    cudaToolkit: NotRequired[Text100]
    compiler: NotRequired[Text200]
    framework: NotRequired[Framework]
    libraries: NotRequired[dict[Token, Text100]]


class DeviceSettings(DevicePolicy):
    eccEnabled: NotRequired[bool]
    environmentVariables: NotRequired[dict[Text200, Text500]]


class ExecutionEnvironment(TypedDict):
    hardware: Hardware
    software: Software
    settings: NotRequired[DeviceSettings]
    imageDigest: NotRequired[Digest]


class RunCorrectness(TypedDict):
    comparator: Token
    maximumAbsoluteError: NotRequired[NonNegative]
    maximumRelativeError: NotRequired[NonNegative]
    matchedRatio: NotRequired[Ratio]


class Latencies(TypedDict):
    median: NotRequired[Duration]
    mean: NotRequired[Duration]
    p05: NotRequired[Duration]
    p95: NotRequired[Duration]
    minimum: NotRequired[Duration]
    maximum: NotRequired[Duration]
    mad: NotRequired[Duration]
    confidence95: NotRequired[Annotated[list[Duration], Field(min_length=2, max_length=2)]]


class Timing(TypedDict):
    primaryStatistic: Token
    samples: NotRequired[Count]
    latencyNs: Latencies
    rawSamples: NotRequired[Artifact]


class RunMeasurement(TypedDict):
    metric: Token
    unit: Token
    statistic: Token
    value: Number
    sampleCount: NotRequired[Count]


class SourceNative(TypedDict):
    source: Slug
    benchmark: NotRequired[Text200]
    externalId: NotRequired[ExternalId]
    metrics: NotRequired[dict[Token, Number]]


class PinnedHarness(TypedDict):
    repository: Text2000
    commit: Commit


class Evidence(TypedDict):
    logs: NotRequired[Artifact]
    rawSamples: NotRequired[Artifact]
    harness: NotRequired[PinnedHarness]


class BenchmarkRun(TypedDict):
    implementationDigest: Digest
    workloadDigest: Digest
    protocolDigest: Digest
    environmentDigest: Digest
    status: Literal[
        "passed",
        "incorrect_shape",
        "incorrect_dtype",
        "incorrect_numerical",
        "compile_error",
        "runtime_error",
        "timeout",
        "resource_exceeded",
        "invalid_reference",
        "policy_violation",
        "suspected_reward_hack",
        "incomplete_evidence",
        "revoked",
    ]
    correctness: NotRequired[RunCorrectness]
    timing: NotRequired[Timing]
    measurements: NotRequired[list[RunMeasurement]]
    sourceNative: NotRequired[SourceNative]
    evidence: NotRequired[Evidence]
    observedAt: Instant


SPECS: dict[str, type] = {
    spec.__name__: spec
    for spec in (
        SoftwareProject,
        OperationSpec,
        WorkloadCase,
        WorkloadSuite,
        ImplementationRevision,
        BenchmarkProtocol,
        ExecutionEnvironment,
        BenchmarkRun,
    )
}
