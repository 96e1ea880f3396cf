"""One name for each element type, however it is spelled."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

# Importers put these into manifests, so a new entry would change digests.
IN_MANIFESTS = {
    "bfloat16": "bf16",
    "float16": "fp16",
    "half": "fp16",
    "float32": "fp32",
    "float": "fp32",
    "float64": "fp64",
    "double": "fp64",
    "float8_e4m3fn": "fp8_e4m3",
    "float8_e4m3": "fp8_e4m3",
    "float8_e5m2": "fp8_e5m2",
    "float4_e2m1": "fp4_e2m1",
}
_SPELLINGS = {
    **IN_MANIFESTS,
    **{f"f{bits}": f"fp{bits}" for bits in (16, 32, 64)},
    **{
        f"{short}{bits}": f"{name}{bits}"
        for short, name in (("i", "int"), ("s", "int"), ("u", "uint"))
        for bits in (4, 8, 16, 32, 64)
    },
    "e4m3": "fp8_e4m3",
    "e5m2": "fp8_e5m2",
    "fp8_e4m3fn": "fp8_e4m3",
    "float8_e4m3fnuz": "fp8_e4m3fnuz",
}
_KNOWN = {*_SPELLINGS.values(), "tf32", "fp8", "bool"}
_LIBRARY = re.compile(r"^(?:(?:torch|tl|np|numpy|jnp)\.|__(?:nv_)?)")
_UNSTATED = "unspecified"


@lru_cache(maxsize=1024)
def dtype_named(text: str) -> str:
    name = _LIBRARY.sub("", text.strip().lower())
    return _SPELLINGS.get(name, name)


def is_dtype(text: str) -> bool:
    return dtype_named(text) in _KNOWN


def dtypes_of(tensors: Iterable[Mapping[str, Any]], labels: Iterable[str] = ()) -> list[str]:
    """A table describes no tensors, and its dtype is a label. CUTLASS writes a layout after it."""
    stated = {dtype_named(tensor["dtype"]) for tensor in tensors} - {_UNSTATED}
    return sorted(stated or {dtype_named(name) for label in labels if is_dtype(name := label.partition(":")[0])})
