"""Manifests for tools that know a benchmark's name and parameters, but nothing of its tensors.

Whole parameters are axes. Text reaches the digest as a scalar of dtype `hashed`, and is shown in the title and labels.
"""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from graph_api.importers.native.conversions import SEMANTICS, UNSPECIFIED, identifier, present, short_digest, slug
from graph_api.importers.native.recording import Record, Recorder, Spec, publishable
from graph_api.importers.titles import shortened
from graph_api.manifests.canonical import MAX_SAFE_INTEGER, canonical
from graph_api.policy.names import SEPARATOR

_PLACEHOLDER = [{"name": UNSPECIFIED, "scalar": {"dtype": UNSPECIFIED}}]  # the schema demands an input and an output


class Problem(NamedTuple):
    operation: str
    workload: str
    settings: list[str]  # the parameters, for a title


def add_problem(
    recorder: Recorder, record: Record, scope: str, name: str, parameters: Mapping[str, Any], title: str | None = None
) -> Problem:
    """`scope` keeps apart benchmarks that have nothing in common but a name such as `copy`.

    A `title` must follow from those two, as any file may give the same operation.
    """
    title = title or name
    keys = sorted(parameters)
    values: dict[str, Any] = {}
    for key in keys:
        unique = identifier(key)
        values[f"{unique}_{len(values)}" if unique in values else unique] = _whole(parameters[key])
    axes = {key: value for key, value in values.items() if type(value) is int}
    operation = {
        "family": slug(name),
        "axes": {},  # a parameter may be whole in one row and not in the next, so the expression names them all
        "inputs": _PLACEHOLDER,
        "outputs": _PLACEHOLDER,
        "semantics": {"expression": fitted(f"{scope}: {name}({', '.join(keys)})", 2000), **SEMANTICS},
    }
    note = "The source does not describe the inputs and outputs."
    operation_digest = recorder.add("OperationSpec", operation, record, title, name=name, description=note)
    workload = present(
        operationSpecDigest=operation_digest,
        axes=axes,
        tensors={},
        scalars={key: scalar_of(value) for key, value in values.items() if key not in axes} or None,
        correctness={"comparator": "not_asserted"},
    )
    labels = {key: _text(value) for key, value in values.items() if key not in axes}
    settings = readable(parameters)
    title = SEPARATOR.join([title, *settings])
    return Problem(operation_digest, recorder.add("WorkloadCase", workload, record, title, labels=labels), settings)


def described(parameters: Mapping[str, Any]) -> list[str]:
    """For ids, which digests cover. A value that is long or a local path is given by its digest."""
    texts = {key: _text(_whole(parameters[key])) for key in sorted(parameters)}
    return [f"{key}={text if publishable(text, 60) == text else short_digest(text)}" for key, text in texts.items()]


def readable(parameters: Mapping[str, Any]) -> list[str]:
    """For titles, which may be cut, so sizes such as `m` come first. Of a local path, only the file's name is shown."""
    keys = sorted(parameters, key=lambda key: (len(key) > 1 or not isinstance(parameters[key], int | float), key))
    texts = {key: _text(_whole(parameters[key])) for key in keys}
    shown = {key: text if publishable(text) else re.split(r"[/\\]", text)[-1] for key, text in texts.items()}
    return [f"{key}={shortened(text, 60)}" for key, text in shown.items()]


def named_implementation(operation: str, symbol: str, revision: Spec, language: str = "unknown") -> Spec:
    """An implementation whose code is not at hand."""
    return {
        "projectRevision": revision,
        "operation": {"specDigest": operation},
        "callable": {"language": language, "symbol": fitted(symbol, 200)},
        "support": {"hardwareArchitectures": [], "dtypes": []},
        "licensing": {},
    }


def fitted(text: str, length: int) -> str:
    """Cut to at most `length` bytes, yet still unlike any other text."""
    data = text.encode()
    return text if len(data) <= length else f"{data[: length - 13].decode(errors='ignore')}~{short_digest(text)}"


def _whole(value: Any) -> Any:
    if type(value) not in (int, float):
        return value
    if abs(value) > MAX_SAFE_INTEGER:
        return str(value)
    return int(value) if value == int(value) else value


def scalar_of(value: Any) -> Spec:
    """A manifest holds only numbers, so anything else reaches the digest as 48 bits of its hash."""
    if isinstance(value, bool):
        return {"dtype": "bool", "value": int(value)}
    if isinstance(value, float):
        return {"dtype": "fp64", "value": value}
    return {"dtype": "hashed", "value": int(short_digest(value), 16)}


def _text(value: Any) -> str:
    return str(value) if type(value) in (str, int) else canonical(value).decode()
