"""Names, dtypes, GPUs, software and durations, spelt as KernelIndex spells them."""

import math
import re
from codecs import BOM_UTF8
from collections.abc import Mapping
from typing import Any

from graph_api.errors import ExpectedError
from graph_api.manifests.canonical import MAX_SAFE_INTEGER, digest_of
from graph_api.manifests.validation import shown
from graph_api.policy.dtypes import IN_MANIFESTS
from graph_api.policy.gpu import gpu_named

NANOSECONDS = {"ns": 1, "us": 1e3, "ms": 1e6, "s": 1e9}
UNSPECIFIED = "unspecified"
SEMANTICS = {"mutation": "none", "determinism": UNSPECIFIED}

_SOFTWARE_FIELDS = {"driver": "driver", "compiler": "compiler", "os": "operatingSystem"}


def token(text: str) -> str:
    return re.sub(r"[^a-z0-9_]", "_", text.lower())


def identifier(text: str) -> str:
    name = token(text)
    return name if name[:1].isalpha() else f"x_{name}"


def slug(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", text.lower()).strip("-")[:100].rstrip("-") or short_digest(text)


def short_digest(value: object) -> str:
    return digest_of(value).removeprefix("sha256:")[:12]


def dtype_of(name: str) -> str:
    return IN_MANIFESTS.get(token(name)) or token(name)


def artifact(digest: str) -> dict[str, str]:
    """Content that has no address."""
    return {"uri": f"kernelindex:artifact/{digest}", "digest": digest}


def present(**values: Any) -> dict[str, Any]:
    """In a manifest, what is unknown is absent."""
    return {key: value for key, value in values.items() if value is not None}


def as_committed(data: bytes) -> bytes:
    """Without what Windows adds to a text file."""
    return data.removeprefix(BOM_UTF8).replace(b"\r\n", b"\n")


def nanoseconds(value: float, unit: str) -> int:
    """Halves go up, as in JavaScript. Python's `round` would give other digests."""
    exact = value * NANOSECONDS[unit]
    if not 0 <= exact <= MAX_SAFE_INTEGER:
        raise ExpectedError("VALUE_INVALID", f"Expected a duration from 0 to 100 days, found {shown(value)} {unit}.")
    return math.floor(exact) + (exact % 1 >= 0.5)


def hardware_of(device_name: str) -> dict[str, Any]:
    """A driver's name for a GPU, split into model and form factor where the model is known."""
    if not device_name.strip():
        raise ExpectedError("GPU_MISSING", "Expected the name of a GPU, found none. Give --gpu.")
    gpu = gpu_named(device_name)
    return present(
        vendor=gpu.vendor,
        product=gpu.name.removesuffix(gpu.variant or "").strip(),
        architecture=gpu.architecture or "unknown",
        formFactor=gpu.variant,
    )


def language_of(name: str) -> str:
    return "cuda" if name == "cuda_cpp" else token(name)


def software_of(libraries: Mapping[str, str], stated: Mapping[str, str]) -> dict[str, Any]:
    """From the versions that a file gives and, where it gives none, those that the user states."""
    given = {language_of(name) for name, version in libraries.items() if version}
    added = {name: version for name, version in stated.items() if language_of(name) not in given}
    fields = {field: added.pop(name) for name, field in _SOFTWARE_FIELDS.items() if name in added}
    versions = {**libraries, **added}
    rest = {language_of(name): version for name, version in versions.items() if name not in ("cuda", "torch")}
    torch = {"name": "pytorch", "version": versions["torch"]} if versions.get("torch") else None
    return present(cudaToolkit=versions.get("cuda") or None, framework=torch, libraries=rest or None, **fields)
