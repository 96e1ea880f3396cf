"""Whole-number arithmetic over names, worked out from the syntax tree so that no file's code ever runs."""

import ast
import operator
from collections.abc import Callable, Mapping

from graph_api.manifests.canonical import MAX_SAFE_INTEGER

_OPERATORS: dict[type[ast.operator], Callable[[int, int], int | None]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: lambda left, right: left // right if right else None,
    ast.FloorDiv: lambda left, right: left // right if right else None,
    ast.Mod: lambda left, right: left % right if right else None,
    ast.Pow: lambda left, right: left**right if 0 <= right <= 64 else None,
}


def evaluated(node: ast.expr, names: Mapping[str, int]) -> int | None:
    """None for anything else, and for a result that a manifest cannot hold."""
    result = None
    match node:
        case ast.Constant(value) if type(value) is int:
            result = value
        case ast.Name(name):
            result = names.get(name)
        case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, operand) if (size := evaluated(operand, names)) is not None:
            result = -size if isinstance(sign, ast.USub) else size
        case ast.BinOp(left, operation, right) if type(operation) in _OPERATORS:
            first, second = evaluated(left, names), evaluated(right, names)
            if first is not None and second is not None:
                result = _OPERATORS[type(operation)](first, second)
    return result if result is not None and abs(result) <= MAX_SAFE_INTEGER else None
