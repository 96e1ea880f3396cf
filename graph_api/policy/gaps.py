"""What an auditor would need to check a run, and is not held.

Each of a run's manifests *shows* some of these things. One that is known only by digest shows nothing.
"""

from collections.abc import Mapping
from enum import Flag, auto
from typing import Any

Spec = Mapping[str, Any]


class Gap(Flag):
    COMMIT = auto()
    LICENSE = auto()
    CUDA_VERSION = auto()
    RAW_SAMPLES = auto()


EVERY_GAP = sum(gap.value for gap in Gap)


def shown_by_run(spec: Spec) -> int:
    samples = "rawSamples" in spec.get("timing", ()) or "rawSamples" in spec.get("evidence", ())
    return Gap.RAW_SAMPLES.value if samples else 0


def shown_by_implementation(spec: Spec) -> int:
    commit = Gap.COMMIT.value if spec["projectRevision"].get("commit") else 0
    return commit | (Gap.LICENSE.value if any(map(spec["licensing"].get, ("concluded", "declared"))) else 0)


def shown_by_environment(spec: Spec) -> int:
    """Another vendor's GPU needs no CUDA."""
    software = spec["software"]
    other_vendor = spec["hardware"]["vendor"] not in ("nvidia", "unknown")
    named = other_vendor or "cudaToolkit" in software or "cuda" in software.get("libraries", ())
    return Gap.CUDA_VERSION.value if named else 0


def gaps_left(run: int | None, implementation: int | None, environment: int | None) -> int:
    """The value of a `Gap`, from what each manifest shows."""
    return EVERY_GAP & ~((run or 0) | (implementation or 0) | (environment or 0))
