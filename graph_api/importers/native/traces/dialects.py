"""Where FlashInfer-Bench and SOL-ExecBench differ, and the names that both give to GPUs and software."""

from dataclasses import dataclass

from graph_api.importers.links import SOURCE_PAGES
from graph_api.importers.native.conversions import present, token
from graph_api.importers.native.places import Upstream, own_results
from graph_api.importers.native.recording import Spec
from graph_api.importers.native.traces.definitions import COMPARATOR
from graph_api.ledger.facts import SourceFact
from graph_api.policy.gpu import gpu_named

_DATASET = "https://huggingface.co/datasets/flashinfer-ai/flashinfer-trace"
_SOL_REPOSITORY = "https://github.com/nvidia/sol-execbench"
# KernelIndex knows just these. Its digests call even "NVIDIA B200" unknown; search goes by `policy.gpu` instead.
_KNOWN_GPUS = {"B200", "NVIDIA_B200", "GB200", "H100", "NVIDIA_H100", "H200", "A100"}

SOL_LEADERBOARD = SourceFact("sol-execbench", name="NVIDIA SOL-ExecBench", url=SOURCE_PAGES["sol-execbench"])


@dataclass(frozen=True)
class Dialect:
    name: str
    harness_repository: str
    comparator: str
    upstream: Upstream
    own: SourceFact

    def protocol(self, version: str | None, timer: str | None) -> Spec:
        return {
            "harness": present(name=self.name, repository=self.harness_repository, version=version),
            "measurement": {"timer": timer or "harness_reported", "primaryStatistic": "mean"},
            "correctness": {"reference": "definition reference implementation", "comparator": self.comparator},
            "comparability": {"family": f"{token(self.name)}_trace"}
            | ({"notes": f"Without CUPTI; timer={timer}."} if timer else {}),
        }


FLASHINFER = Dialect(
    "flashinfer-bench",
    "https://github.com/flashinfer-ai/flashinfer-bench",
    "flashinfer_bench_eval",
    Upstream(
        SourceFact(
            "flashinfer-bench",
            name="FlashInfer-Bench",
            url=_DATASET,
            license="Apache-2.0",
            attribution="FlashInfer-Bench (flashinfer-ai/flashinfer-trace)",
        ),
        _DATASET,
        "da915083d4c7c5e61aa3005e3d17ae488e0fc71c",
    ),
    own_results("flashinfer-bench-local"),
)
SOL = Dialect(
    "sol-execbench",
    _SOL_REPOSITORY,
    COMPARATOR,
    Upstream(
        # Not the leaderboard's source: this licence covers the repository alone.
        SourceFact(
            "sol-execbench-examples",
            name="NVIDIA SOL-ExecBench examples",
            url=_SOL_REPOSITORY,
            license="Apache-2.0",
            attribution="NVIDIA SOL-ExecBench",
        ),
        _SOL_REPOSITORY,
        "8d2237d2012cba81f64905b273b592653623abf9",
    ),
    own_results("sol-execbench-local"),
)
DIALECTS = {dialect.name: dialect for dialect in (FLASHINFER, SOL)}


def traced_hardware(name: str) -> Spec:
    gpu = gpu_named(name)
    if name in _KNOWN_GPUS:
        return {"vendor": gpu.vendor, "product": gpu.name, "architecture": gpu.architecture}
    return {"vendor": gpu.vendor, "product": name.replace("_", " "), "architecture": "unknown"}


def support(targets: list[str], dtypes: list[str]) -> Spec:
    hardware = [traced_hardware(target) for target in targets if target != "LOCAL"]
    return {
        "hardwareArchitectures": [each["architecture"] for each in hardware] or ["unknown"],
        "productsTested": [each["product"] for each in hardware],
        "dtypes": dtypes,
    }
