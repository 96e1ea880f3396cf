"""Reads signed JSON, refusing whatever two parsers could read differently."""

import json
from collections import Counter
from typing import Any, NoReturn

from pydantic import BaseModel, ValidationError

from graph_api.errors import ExpectedError


def read_model[Model: BaseModel](model: type[Model], data: bytes, code: str) -> Model:
    try:
        value = json.loads(data.decode(), object_pairs_hook=_unique_keys, parse_constant=_refuse_constant)
    except (ValueError, RecursionError) as error:
        raise ExpectedError(code, f"The {model.__name__.lower()} is not valid JSON: {error}.") from None
    return validate_model(model, value, code)


def validate_model[Model: BaseModel](
    model: type[Model], value: object, code: str, *, known_only: bool = False
) -> Model:
    try:
        return model.model_validate(value, extra="forbid" if known_only else None)
    except ValidationError as error:
        first = error.errors()[0]
        place = f" at {'.'.join(map(str, first['loc']))!r}" if first["loc"] else ""
        cause = first["msg"].removeprefix("Value error, ")
        raise ExpectedError(code, f"The {model.__name__.lower()} is invalid{place}: {cause}.") from None


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        [(repeated, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {repeated!r} is repeated")
    return members


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a number")
