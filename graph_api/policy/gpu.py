"""One name for each GPU, however a source spells it. The name is outside every digest and merges no groups."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

# (vendor, the words before the model in its full name, architecture): models
_FAMILIES = {
    ("nvidia", "NVIDIA", "sm_60"): ["P100"],
    ("nvidia", "NVIDIA", "sm_70"): ["V100"],
    ("nvidia", "NVIDIA Quadro", "sm_70"): ["GV100"],
    ("nvidia", "NVIDIA", "sm_75"): ["T4"],
    ("nvidia", "NVIDIA", "sm_80"): ["A100", "A800", "A30"],
    ("nvidia", "NVIDIA", "sm_86"): ["A10", "A10G", "A40", "RTX A4000", "RTX A5000", "RTX A6000"],
    ("nvidia", "NVIDIA GeForce", "sm_86"): ["RTX 3080", "RTX 3080 Ti", "RTX 3090", "RTX 3090 Ti"],
    ("nvidia", "NVIDIA", "sm_89"): ["L4", "L20", "L40", "L40S", "RTX 6000 Ada"],
    ("nvidia", "NVIDIA GeForce", "sm_89"): ["RTX 4080", "RTX 4080 SUPER", "RTX 4090"],
    ("nvidia", "NVIDIA", "sm_90"): ["H100", "H200", "H800", "H20", "GH200"],
    ("nvidia", "NVIDIA", "sm_100"): ["B200", "GB200"],
    ("nvidia", "NVIDIA", "sm_103"): ["B300", "GB300"],
    ("nvidia", "NVIDIA GeForce", "sm_120"): ["RTX 5080", "RTX 5090"],
    ("amd", "AMD Instinct", "gfx908"): ["MI100"],
    ("amd", "AMD Instinct", "gfx90a"): ["MI210", "MI250", "MI250X", "MI250X/MI250"],
    ("amd", "AMD Instinct", "gfx942"): ["MI300A", "MI300X", "MI325X"],
    ("amd", "AMD Instinct", "gfx950"): ["MI350X", "MI355X"],
}
_MODELS = {model.upper().replace(" ", ""): (model, *family) for family, models in _FAMILIES.items() for model in models}
_VENDORS = {
    "nvidia": "nvidia",
    "tesla": "nvidia",
    "geforce": "nvidia",
    "quadro": "nvidia",
    "amd": "amd",
    "instinct": "amd",
    "intel": "intel",
}
_BRAND = re.compile(rf"(?:({'|'.join(_VENDORS)})(?:\(R\))?[ -])*", re.IGNORECASE | re.ASCII)
_LONGEST_FIRST = sorted((model.replace(" ", " ?") for model, *_ in _MODELS.values()), key=len, reverse=True)
_KNOWN = re.compile(rf"({'|'.join(_LONGEST_FIRST)})(?:[ -]+(.*))?", re.IGNORECASE | re.ASCII)
_MIXED_CASE = {"PCIE": "PCIe", "HBM2E": "HBM2e", "HBM3E": "HBM3e", "LAPTOP": "Laptop", "GENERATION": "Generation"}
# Drivers name these SXM boards by their memory.
_SXM5 = {("H100", "80GB HBM3")}


@dataclass(frozen=True, slots=True)
class GpuName:
    name: str  # "NVIDIA H100 PCIe"
    vendor: str  # "nvidia"
    model: str  # "H100"
    variant: str | None  # "PCIe"
    architecture: str | None  # "sm_90"


def gpu_of(hardware: Mapping[str, Any]) -> GpuName:
    """The GPU of an environment's `spec.hardware`. For a known model, only `product` and `formFactor` count."""
    return _gpu(hardware["product"], hardware.get("formFactor", ""), hardware["vendor"], hardware["architecture"])


def gpu_named(text: str) -> GpuName:
    """The GPU that a driver or a person calls `text`. The vendor is "unknown" if the text does not give it away."""
    return _gpu(text, "", "unknown", "unknown")


def is_model(word: str) -> bool:
    return word.upper() in _MODELS


def variant_words(gpu: GpuName) -> list[str]:
    return re.findall(r"[^\W_]+", (gpu.variant or "").casefold())


def traits_of(gpu: GpuName) -> list[str]:
    """A name means this GPU if it has its model, and each word of its variant is one of these."""
    words = variant_words(gpu) + ["sxm5"] * ((gpu.model, gpu.variant) in _SXM5)
    return sorted({*words, *("sxm" for word in words if word.startswith("sxm"))})


@lru_cache(maxsize=1024)
def _gpu(product: str, form_factor: str, vendor: str, architecture: str) -> GpuName:
    product = " ".join(product.split()) or "Unnamed GPU"
    form_factor = "" if form_factor.startswith("runner:") else " ".join(form_factor.split())
    spaced = product.replace("_", " ")
    brand = _BRAND.match(spaced)
    assert brand is not None  # the pattern matches the empty text
    if known := _KNOWN.fullmatch(spaced, brand.end()):
        model, vendor, prefix, architecture = _MODELS[known[1].upper().replace(" ", "")]
        variant = _variant(known[2] or "", form_factor)
        return GpuName(f"{prefix} {model} {variant}".strip(), vendor, model, variant or None, architecture)
    return GpuName(
        name=f"{product} {form_factor}".strip(),
        vendor=_VENDORS[brand[1].lower()] if brand[1] else "amd" if product.lower().startswith("radeon") else vendor,
        model=product[brand.end() :],
        variant=form_factor or None,
        architecture=None if architecture == "unknown" else architecture,
    )


def _variant(in_product: str, form_factor: str) -> str:
    words = dict.fromkeys(f"{in_product} {form_factor}".replace("_", " ").upper().split())
    return re.sub(r"\w+", lambda word: _MIXED_CASE.get(word[0], word[0]), " ".join(words))
