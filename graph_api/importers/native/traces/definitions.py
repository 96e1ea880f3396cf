"""A definition as an operation, and a workload entry as one of its cases.

KernelIndex's digests leave out the reference code, input files, and scalars that are no numbers. Published data keeps
those digests. A user's own covers all of it, or a sort would be ranked against a ReLU with the same signature.
"""

import ast
import posixpath
import re
from collections.abc import Mapping
from contextlib import suppress
from copy import copy
from functools import cached_property
from importlib.resources import files
from typing import Any, Literal, NotRequired, TypedDict

from graph_api.errors import ExpectedError
from graph_api.importers.native.arithmetic import evaluated
from graph_api.importers.native.conversions import (
    SEMANTICS,
    artifact,
    as_committed,
    dtype_of,
    identifier,
    present,
    short_digest,
    slug,
)
from graph_api.importers.native.parameters import readable, scalar_of
from graph_api.importers.native.recording import Record, Recorder, Spec
from graph_api.manifests.canonical import digest_of_bytes
from graph_api.manifests.fields import Integer, NonNegative, Ratio, Text200
from graph_api.manifests.validation import shown, validator

COMPARATOR = "sol_execbench_eval"

_ROLES = {"var": "variable", "const": "constant", "expr": "derived"}
_USUAL_TOLERANCES = {"required_matched_ratio": 0.99, "max_error_cap": None, "allow_negative_inf": False}
# A line holds the `marks` of a definition in the repository of FlashInfer-Bench (ecafa9c) or SOL-ExecBench (8d2237d).
_PUBLISHED = {
    line.split()[0]: line.split()[1:] for line in (files(__package__) / "published.txt").read_text("utf-8").splitlines()
}
_DEFINES = re.compile(rb"\b(?:def|import|lambda)\b|=")
_NOT_A_FAMILY = re.compile(r"L1|L2|Quant|FlashInfer-Bench|model:.*")


class _Axis(TypedDict):
    type: Literal["var", "const", "expr"]
    value: NotRequired[Integer | None]
    expression: NotRequired[Text200 | None]


class _Argument(TypedDict):
    shape: NotRequired[list[Any] | None]
    dtype: str


class _Definition(TypedDict):
    name: Text200
    op_type: NotRequired[str | None]
    type: NotRequired[str | None]  # `op_type` until September 2025
    tags: NotRequired[list[str] | None]
    description: NotRequired[str | None]
    axes: dict[str, _Axis]
    inputs: dict[str, _Argument]
    outputs: dict[str, _Argument]
    reference: NotRequired[str | None]
    custom_inputs_entrypoint: NotRequired[str | None]


class _Input(TypedDict):
    type: str
    value: NotRequired[Any]
    path: NotRequired[str | None]
    tensor_key: NotRequired[str | None]


class _Tolerance(TypedDict, total=False):
    max_atol: NonNegative | None
    max_rtol: NonNegative | None
    required_matched_ratio: Ratio | None
    max_error_cap: NonNegative | None
    allow_negative_inf: bool | None


class Entry(TypedDict):
    uuid: NotRequired[Text200 | None]
    axes: dict[str, Integer]
    inputs: NotRequired[dict[str, _Input] | None]
    tolerance: NotRequired[_Tolerance | None]


check_entry = validator(Entry, "RECORD_INVALID")
_check_definition = validator(_Definition, "RECORD_INVALID")


class Definition:
    def __init__(self, record: Record, value: object, fallback_tags: list[str] | None = None) -> None:
        self.record = record
        self._given = given = _check_definition(value)
        self.name = given["name"]
        self.input_dtypes = [dtype_of(argument["dtype"]) for argument in given["inputs"].values()]
        self.own = False
        self._tags = given.get("tags") or fallback_tags or []
        self._code = as_committed((given.get("reference") or "").encode()).strip()
        tags = [tag for tag in self._tags if not _NOT_A_FAMILY.fullmatch(tag)]
        self._spec = present(
            family=slug(given.get("op_type") or given.get("type") or next(iter(tags), "uncategorized")),
            axes={name.lower(): _axis(axis) for name, axis in given["axes"].items()},
            inputs=[_argument(*each) for each in given["inputs"].items()],
            outputs=[_argument(*each) for each in given["outputs"].items()],
            semantics=SEMANTICS,
            reference={"language": "python"} if given.get("reference") else None,
        )
        if len(self._spec["axes"]) != len(given["axes"]):
            raise ExpectedError("RECORD_INVALID", "Expected axis names that differ in more than case.", ["axes"])

    @cached_property
    def marks(self) -> tuple[str, str]:
        """Hashes of its name and signature, and of its reference code."""
        return short_digest([self.name, self._spec]), short_digest(self._code.decode())

    @property
    def is_known(self) -> bool:
        """Whether it has a published definition's name and signature, and no other code than that one."""
        signature, code = self.marks
        return signature in _PUBLISHED and (code in _PUBLISHED[signature] or not _DEFINES.search(self._code))

    @cached_property
    def as_own(self) -> Definition:
        own = copy(self)
        # Without reference code, only the name says what is computed.
        said = [None if self._code else self.name, self._given.get("custom_inputs_entrypoint")]
        reference = {"language": "python", "artifact": artifact(digest_of_bytes(self._code))} if self._code else None
        semantics = SEMANTICS | present(expression=" ".join(filter(None, said)) or None)
        own.own, own._spec = True, self._spec | present(semantics=semantics, reference=reference)
        return own

    def add_operation(self, recorder: Recorder) -> str:
        about, link = self._given.get("description"), self.record.url
        return recorder.add(
            "OperationSpec", self._spec, self.record, self.name, description=about, link=link, tags=self._tags
        )

    def add_case(self, recorder: Recorder, record: Record, entry: Entry, *, own: bool) -> str:
        axes = {name.lower(): size for name, size in entry["axes"].items()}
        sizes = self._sizes(axes)
        tensors, scalars, texts = {}, {}, {}
        for name, argument in zip(self._given["inputs"], self._spec["inputs"], strict=True):
            given, key = (entry.get("inputs") or {}).get(name), argument["name"]
            if given and given["type"] == "scalar" and type(given.get("value")) in (int, float):
                scalars[key] = {
                    "dtype": (argument.get("scalar") or argument["tensor"])["dtype"],
                    "value": given["value"],
                }
                continue
            if (tensor := argument.get("tensor")) and not (given and given["type"] == "scalar"):
                data = given and {"generator": "safetensors" if given["type"] == "safetensors" else "random"}
                shape = [_size(dimension, sizes) for dimension in tensor["shape"]]
                tensors[key] = present(shape=shape, dtype=tensor["dtype"], data=data)
            if own and given and given["type"] != "random":
                scalars[key], texts[key] = scalar_of(_content(given)), readable({"": _content(given)})[0][1:]
        tolerance = entry.get("tolerance") or {}
        correctness = present(
            comparator=COMPARATOR,
            maxAbsoluteError=tolerance.get("max_atol"),
            maxRelativeError=tolerance.get("max_rtol"),
        )
        if own:
            scalars |= {f"tolerance_{key}": scalar_of(value) for key, value in _other_tolerances(entry).items()}
        case = present(
            operationSpecDigest=self.add_operation(recorder),
            axes=axes,
            tensors=tensors,
            scalars=scalars or None,
            correctness=correctness,
        )
        labels = {"uuid": entry.get("uuid"), **texts}
        return recorder.add("WorkloadCase", case, record, self.title_of(entry, own=own), labels=labels)

    def title_of(self, entry: Entry, *, own: bool) -> str:
        """KernelIndex's title where the digest can be KernelIndex's. Otherwise it shows the inputs too."""
        inputs = {
            name: _content(given).rpartition("/")[2] if given["type"] == "safetensors" else _content(given)
            for name, given in (entry.get("inputs") or {}).items()
            if given["type"] != "random" and (self.own if type(given.get("value")) in (int, float) else own)
        }
        numbers = {name: value for name, value in inputs.items() if not isinstance(value, str)}
        others = {name: text for name, text in inputs.items() if name not in numbers}
        sizes = [f"{axis}={size}" for axis, size in entry["axes"].items()]
        return " · ".join(filter(None, (self.name, ", ".join([*sizes, *readable(numbers), *readable(others)]))))

    def _sizes(self, given: dict[str, int]) -> dict[str, int]:
        axes = self._spec["axes"]
        sizes = given | {name: axis["value"] for name, axis in axes.items() if "value" in axis}
        for name, axis in axes.items():
            if name not in sizes and (size := _computed(axis.get("expression", ""), sizes)) is not None:
                sizes[name] = size
        return sizes


def _content(given: _Input) -> Any:
    if given["type"] == "safetensors":  # the file need not be at hand, so its path stands for it
        return f"{posixpath.normpath(given.get('path') or '.')}:{given.get('tensor_key')}"
    return given.get("value") if given["type"] == "scalar" else given["type"]


def _other_tolerances(entry: Entry) -> dict[str, Any]:
    tolerance: Mapping[str, Any] = entry.get("tolerance") or {}
    return {key: tolerance[key] for key, usual in _USUAL_TOLERANCES.items() if tolerance.get(key) not in (None, usual)}


def _axis(axis: _Axis) -> Spec:
    return present(
        role=_ROLES[axis["type"]],
        type="integer",
        value=axis.get("value") if axis["type"] == "const" else None,
        expression=(axis.get("expression") or "").lower() if axis["type"] == "expr" else None,
    )


def _argument(name: str, argument: _Argument) -> Spec:
    dtype, shape = dtype_of(argument["dtype"]), argument.get("shape")
    if not shape:
        return {"name": identifier(name), "scalar": {"dtype": dtype}}
    return {"name": identifier(name), "tensor": {"shape": [_dimension(each) for each in shape], "dtype": dtype}}


def _dimension(given: object) -> object:
    if not isinstance(given, str):
        return given
    return int(given) if re.fullmatch("[0-9]{1,20}", given) else given.lower()


def _size(dimension: object, sizes: dict[str, int]) -> object:
    if not isinstance(dimension, str):
        return dimension
    if dimension not in sizes:
        raise ExpectedError("AXIS_UNBOUND", f"Expected a size for the axis {shown(dimension)}, found none.", ["axes"])
    return sizes[dimension]


def _computed(expression: str, sizes: dict[str, int]) -> int | None:
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        return evaluated(ast.parse(expression.strip(), mode="eval").body, sizes) if expression else None
    return None
