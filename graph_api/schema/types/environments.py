"""Environments, and the GPUs in them."""

import strawberry

from graph_api.schema.connections import linked_back
from graph_api.schema.fields import from_spec, link, stored
from graph_api.schema.scalars import Digest, Long
from graph_api.schema.types import names
from graph_api.schema.types.common import Label, Manifested, Node, entries
from graph_api.schema.types.retractions import Retractable
from graph_api.schema.types.run_lists import runs_of
from graph_api.store.model import graph


@strawberry.type(description="A GPU under one name, however sources spell it. It is in no digest and merges no groups.")
class Gpu(Node):
    name: str = stored("name", "Its full name, such as `NVIDIA H100 PCIe`. Unknown hardware keeps its own.")
    vendor: str = stored("vendor", "Its maker, such as `nvidia`.")
    model: str = stored("model", "Its model, such as `H100`.")
    variant: str | None = stored("variant", "Such as `PCIe`; null if the source names none.")
    architecture: str | None = stored("architecture", "Such as `sm_90`; null if it is not known.")
    environments: names.EnvironmentConnection = linked_back(graph.ENVIRONMENT_GPU, "The environments that have it.")
    runs: names.RunConnection = runs_of(graph.GPU, "The runs on it.")


@strawberry.type(description="The hardware and software that a run executed on. A null field was not published.")
class Environment(Retractable, Node, Manifested):
    gpu: Gpu | None = link(graph.ENVIRONMENT_GPU, "Its GPU, under our name for it.")
    product: str | None = from_spec("hardware.product", "The GPU as the manifest names it.")
    form_factor: str | None = from_spec("hardware.formFactor", "The variant or runner, as the manifest names it.")
    memory_bytes: Long | None = from_spec("hardware.memoryBytes", "The GPU's memory.")
    gpu_count: Long | None = from_spec("hardware.count", "How many GPUs it has.")
    operating_system: str | None = from_spec("software.operatingSystem", "Its operating system.")
    driver: str | None = from_spec("software.driver", "The GPU driver's version.")
    cuda_toolkit: str | None = from_spec("software.cudaToolkit", "The CUDA version.")
    compiler: str | None = from_spec("software.compiler", "Its compiler.")
    framework: str | None = from_spec("software.framework.name", "Its framework, such as `pytorch`.")
    framework_version: str | None = from_spec("software.framework.version", "That framework's version.")
    libraries: list[Label] | None = from_spec("software.libraries", "Other libraries and their versions.", entries, 4)
    clocks_locked: bool | None = from_spec("settings.clocksLocked", "Whether the GPU's clocks were locked.")
    power_limit_watts: float | None = from_spec("settings.powerLimitWatts", "The GPU's power limit.")
    ecc_enabled: bool | None = from_spec("settings.eccEnabled", "Whether ECC was on.")
    image_digest: Digest | None = from_spec("imageDigest", "Its container image.")
    runs: names.RunConnection = runs_of(graph.ENVIRONMENT, "The runs in it.")
