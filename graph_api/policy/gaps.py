"""What an auditor would need to check a run, and is not held."""

from collections.abc import Mapping
from enum import Enum
from typing import Any

Spec = Mapping[str, Any]


class Gap(Enum):
    COMMIT = "commit"
    LICENSE = "license"
    CUDA_VERSION = "cuda_version"
    RAW_SAMPLES = "raw_samples"


def gaps_of(run: Spec, implementation: Spec | None, environment: Spec | None) -> list[Gap]:
    """A manifest that is known only by digest shows nothing. Another vendor's GPU needs no CUDA."""
    held = {
        Gap.COMMIT: implementation and implementation["projectRevision"].get("commit"),
        Gap.LICENSE: implementation and any(map(implementation["licensing"].get, ("concluded", "declared"))),
        Gap.CUDA_VERSION: environment and _names_cuda(environment),
        Gap.RAW_SAMPLES: "rawSamples" in run.get("timing", ()) or "rawSamples" in run.get("evidence", ()),
    }
    return [gap for gap, found in held.items() if not found]


def _names_cuda(environment: Spec) -> bool:
    software = environment["software"]
    other_vendor = environment["hardware"]["vendor"] not in ("nvidia", "unknown")
    return other_vendor or "cudaToolkit" in software or "cuda" in software.get("libraries", ())
