"""A definition as an operation, and a workload entry as one of its cases."""

import ast
import re
from contextlib import suppress
from typing import Any, Literal, NotRequired

from typing_extensions import TypedDict

from graph_api.errors import ExpectedError
from graph_api.importers.native.arithmetic import evaluated
from graph_api.importers.native.conversions import SEMANTICS, dtype_of, identifier, present, slug
from graph_api.importers.native.recording import Record, Recorder, Spec
from graph_api.manifests.fields import Integer, NonNegative, Text200
from graph_api.manifests.validation import shown, validator

COMPARATOR = "sol_execbench_eval"

_ROLES = {"var": "variable", "const": "constant", "expr": "derived"}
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


class _Input(TypedDict):
    type: str
    value: NotRequired[Any]


class _Tolerance(TypedDict, total=False):
    max_atol: NonNegative | None
    max_rtol: NonNegative | None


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
        tags = [tag for tag in given.get("tags") or fallback_tags or () if not _NOT_A_FAMILY.fullmatch(tag)]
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

    def add_operation(self, recorder: Recorder) -> str:
        about = self._given.get("description")
        return recorder.add(
            "OperationSpec", self._spec, self.record, self.name, description=about, link=self.record.url
        )

    def add_case(self, recorder: Recorder, record: Record, entry: Entry) -> str:
        axes = {name.lower(): size for name, size in entry["axes"].items()}
        sizes = self._sizes(axes)
        tensors, scalars = {}, {}
        for name, argument in zip(self._given["inputs"], self._spec["inputs"], strict=True):
            given = (entry.get("inputs") or {}).get(name)
            if given and given["type"] == "scalar":
                if type(given.get("value")) in (int, float):
                    dtype = (argument.get("scalar") or argument["tensor"])["dtype"]
                    scalars[argument["name"]] = {"dtype": dtype, "value": given["value"]}
            elif tensor := argument.get("tensor"):
                data = given and {"generator": "safetensors" if given["type"] == "safetensors" else "random"}
                shape = [_size(dimension, sizes) for dimension in tensor["shape"]]
                tensors[argument["name"]] = present(shape=shape, dtype=tensor["dtype"], data=data)
        tolerance = entry.get("tolerance") or {}
        case = present(
            operationSpecDigest=self.add_operation(recorder),
            axes=axes,
            tensors=tensors,
            scalars=scalars or None,
            correctness=present(
                comparator=COMPARATOR,
                maxAbsoluteError=tolerance.get("max_atol"),
                maxRelativeError=tolerance.get("max_rtol"),
            ),
        )
        title = " · ".join([self.name, *(f"{axis} = {size}" for axis, size in axes.items())])
        return recorder.add("WorkloadCase", case, record, title, labels={"uuid": entry.get("uuid")})

    def _sizes(self, given: dict[str, int]) -> dict[str, int]:
        axes = self._spec["axes"]
        sizes = given | {name: axis["value"] for name, axis in axes.items() if "value" in axis}
        for name, axis in axes.items():
            if name not in sizes and (size := _computed(axis.get("expression", ""), sizes)) is not None:
                sizes[name] = size
        return sizes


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
