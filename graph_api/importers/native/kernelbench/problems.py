"""What a KernelBench problem takes as input. The file is parsed, never run."""

import ast
import operator
import re
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from graph_api.errors import ExpectedError
from graph_api.importers.native.arithmetic import evaluated
from graph_api.importers.native.conversions import dtype_of

MAX_PROBLEM_BYTES = 2**20
_MAX_DIMENSIONS = 64

_CASTS = {name: dtype_of(name) for name in ("half", "bfloat16", "float", "double", "bool")}
_CASTS |= {"long": "int64", "int": "int32"}
_FAMILIES = {  # the first that matches a word of the file's name
    **{name: name for name in ("attention", "layernorm", "rmsnorm", "groupnorm", "batchnorm", "instancenorm")},
    "normalization": "norm",
    "gemm": "matmul|matrix|gemm|linear|^b?mm$",
    "conv": "conv",
    "softmax": "softmax",
    "pooling": "pool",
    "cross-entropy": "crossentropy",
    "kl-divergence": "^kl",
    "cosine-similarity-loss": "cosine",
    "loss": "loss|mse|hinge|huber|triplet|smoothl1",
    "scan": "cumsum|cumprod|scan|exclusive",
    "reduction": "^(sum|mean|max|min|argmax|argmin|product|reduction|reduce)$",
    "activation": "elu|sigmoid|tanh|swish|silu|softplus|softsign|mish|swiglu|geglu",
}
_position = operator.attrgetter("lineno", "col_offset")


@dataclass(frozen=True, slots=True)
class Dimension:
    size: int
    axis: str | None = None


@dataclass(frozen=True, slots=True)
class Tensor:
    shape: Sequence[Dimension]
    dtype: str


@dataclass(frozen=True, slots=True)
class Signature:
    tensors: dict[str, Tensor]
    axes: dict[str, int]
    scalars: dict[str, float]


def family_of(level: str, file_name: str) -> str:
    if level == "level3":
        return "model"
    words = re.sub(r"^\d+_|\.py$", "", file_name.lower()).split("_")
    return next((family for word in words for family, rule in _FAMILIES.items() if re.search(rule, word)), "other")


def signature_of(source: bytes) -> Signature:
    try:
        with warnings.catch_warnings(action="ignore"):
            return _Problem(ast.parse(source)).signature()
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise _unreadable(f"Python that can be parsed, found otherwise ({error})") from None


def _unreadable(what: str) -> ExpectedError:
    return ExpectedError("PROBLEM_UNREADABLE", f"In the problem's file: expected {what}.")


class _Problem:
    def __init__(self, module: ast.Module) -> None:
        self._functions = {node.name: node for node in module.body if isinstance(node, ast.FunctionDef)}
        self._integers: dict[str, int] = {}
        self._numbers: dict[str, float] = {}
        self._shapes: dict[str, Sequence[Dimension]] = {}
        self._tensors: dict[str, Tensor] = {}
        for statement in module.body:
            for target, value in _assignments(statement):
                self._assign(target, value)

    def signature(self) -> Signature:
        self._read_tensors()
        if not self._tensors:
            raise _unreadable("a tensor from torch.rand, randn or randint in get_inputs, found none")
        axes: dict[str, int] = {}
        for dimension in (dimension for tensor in self._tensors.values() for dimension in tensor.shape):
            if dimension.axis and axes.setdefault(dimension.axis, dimension.size) != dimension.size:
                raise _unreadable(f"one size named {dimension.axis!r} in any letter case, found two")
        numbers = self._integers | self._numbers
        names = [name for name in self._init_names() if name in numbers and name.lower() not in axes]
        return Signature(self._tensors, axes, {name.lower(): numbers[name] for name in names})

    def _assign(self, name: str, value: ast.expr) -> None:
        integer = evaluated(value, self._integers)
        shape = self._dimensions(value) if isinstance(value, ast.Tuple | ast.List) else None
        for constants in (self._integers, self._numbers, self._shapes):
            constants.pop(name, None)
        if integer is not None and integer > 0:
            self._integers[name] = integer
        elif shape is not None:
            self._shapes[name] = shape
        elif (number := _literal(value)) is not None:
            self._numbers[name] = number

    def _read_tensors(self) -> None:
        nodes = list(ast.walk(self._functions["get_inputs"])) if "get_inputs" in self._functions else []
        names = {_position(value): name for node in nodes for name, value in _assignments(node)}
        calls = [
            (node, node.func) for node in nodes if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute)
        ]
        chained = {method.value: (method.attr, call) for call, method in calls}
        makers = [
            (call, method.attr)
            for call, method in calls
            if method.attr in ("rand", "randn", "randint") and getattr(method.value, "id", None) == "torch"
        ]
        for number, (call, maker) in enumerate(sorted(makers, key=lambda each: _position(each[0])), 1):
            keywords = {keyword.arg: keyword.value for keyword in call.keywords}
            positional = call.args[min(2, len(call.args) - 1) :] if maker == "randint" else call.args
            shape = self._dimensions(keywords.get("size") or ast.Tuple(positional))
            if shape is None:
                raise _unreadable(f"sizes made of top-level constants on line {call.lineno}, found others")
            stated = getattr(keywords.get("dtype"), "attr", "int64" if maker == "randint" else "fp32")
            dtype, link = _CASTS.get(stated) or dtype_of(stated), call
            while link in chained:
                method, link = chained[link]
                dtype = _CASTS.get(method, dtype)
            name = names.get(_position(call), "").lower()
            if shape:
                self._tensors[name if name and name not in self._tensors else f"input_{number}"] = Tensor(shape, dtype)

    def _dimensions(self, node: ast.expr) -> Sequence[Dimension] | None:
        match node:
            case ast.Starred(value):
                return self._dimensions(value)
            case ast.Tuple(items) | ast.List(items):
                shape: list[Dimension] = []
                for item in items:
                    if (part := self._dimensions(item)) is None or len(shape) + len(part) > _MAX_DIMENSIONS:
                        return None
                    shape += part
                return shape
            case ast.Name(name) if name in self._integers:
                return [Dimension(self._integers[name], name.lower())]
            case ast.Name(name):
                return self._shapes.get(name)
            case ast.Attribute(ast.Name(name), "shape") if name.lower() in self._tensors:
                return self._tensors[name.lower()].shape
        size = evaluated(node, self._integers)
        return [Dimension(size)] if size is not None and size > 0 else None

    def _init_names(self) -> Iterator[str]:
        for node in ast.walk(self._functions["get_init_inputs"]) if "get_init_inputs" in self._functions else ():
            if isinstance(node, ast.Return) and isinstance(node.value, ast.List):
                yield from (item.id for item in node.value.elts if isinstance(item, ast.Name))


def _assignments(node: ast.AST) -> Iterator[tuple[str, ast.expr]]:
    if not isinstance(node, ast.Assign):
        return
    for target in node.targets:
        pairs = [(target, node.value)]
        if isinstance(target, ast.Tuple) and isinstance(node.value, ast.Tuple):
            pairs = list(zip(target.elts, node.value.elts, strict=False))
        yield from ((name.id, value) for name, value in pairs if isinstance(name, ast.Name))


def _literal(node: ast.expr) -> float | None:
    match node:
        case ast.Constant(int() | float() as value) if not isinstance(value, bool) and value < 2**53:
            return value
        case ast.UnaryOp(ast.USub(), ast.Constant() as operand) if (magnitude := _literal(operand)) is not None:
            return -magnitude
    return None
