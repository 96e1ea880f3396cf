"""Strict validation, with errors that say where, what was expected and what was found."""

from collections.abc import Callable
from functools import cache
from typing import Any, Literal, TypedDict

from pydantic import ConfigDict, TypeAdapter, ValidationError, with_config
from pydantic_core import ErrorDetails

from graph_api.errors import ExpectedError
from graph_api.manifests.fields import DIGEST_PATTERN, PATTERN_MEANINGS
from graph_api.manifests.models import SPECS, Metadata

_EXPECTATIONS = {
    "string_type": "text",
    "string_unicode": "valid Unicode text, with no lone surrogate",
    "string_too_long": "at most {max_length} characters",
    "int_type": "an integer",
    "bool_type": "true or false",
    "dict_type": "an object",
    "list_type": "a list",
    "too_short": "at least {min_length} item(s)",
    "too_long": "at most {max_length} items",
    "literal_error": "{expected}",
    "greater_than": "more than {gt}",
    "greater_than_equal": "at least {ge}",
    "less_than_equal": "at most {le}",
    "invalid_key": "a field name that is text",
    "value_error": "{error}",
}


@with_config(ConfigDict(strict=True, extra="forbid"))
class _Document[T](TypedDict):
    apiVersion: Literal["kernelindex.dev/v1alpha1"]
    kind: str
    metadata: Metadata
    spec: T


def validated(document: object) -> dict[str, Any]:
    """The normal form of a manifest."""
    if not isinstance(document, dict):
        raise ExpectedError("MANIFEST_INVALID", f"Expected a manifest, which is an object, found {shown(document)}.")
    kind = document.get("kind")
    if not isinstance(kind, str) or kind not in SPECS:
        found = shown(kind) if "kind" in document else "none"
        raise ExpectedError("KIND_UNKNOWN", f"Expected a kind among {', '.join(SPECS)}; found {found}.", ["kind"])
    return _validator_of(kind)(document)


def validator[T](shape: type[T], code: str) -> Callable[[object], T]:
    """A strict check against `shape`, which raises `ExpectedError` for the first fault."""
    validate = TypeAdapter(shape).validator.validate_python

    def check(value: object) -> T:
        try:
            checked: T = validate(value, strict=True)
        except ValidationError as error:
            # A misspelt name is both unknown and missing, and the first of these is the cause.
            faults = error.errors(include_url=False)
            raise _explained(min(faults, key=lambda fault: fault["type"] != "extra_forbidden"), code) from None
        return checked

    return check


def shown(value: object) -> str:
    """A short, printable account of a user's value."""
    if isinstance(value, dict):
        return "an object"
    if isinstance(value, list):
        return f"a list of {len(value)}"
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    if isinstance(value, str) and len(value) > 80:
        return f"{len(value):,} characters starting {value[:40]!r}"
    if isinstance(value, int) and abs(value) > 10**40:
        return "an integer of more than 40 digits"
    return repr(value)[:200]


@cache
def _validator_of(kind: str) -> Callable[[object], dict[str, Any]]:
    document: Any = _Document
    return validator(document[SPECS[kind]], "MANIFEST_INVALID")


def _explained(fault: ErrorDetails, code: str) -> ExpectedError:
    path = [part for part in fault["loc"] if part != "[key]"]
    kind, context = fault["type"], fault.get("ctx", {})
    if kind == "missing":
        message = f"Expected the field {shown(path[-1])}, found none."
    elif kind == "extra_forbidden":
        message = f"Expected only the fields of the schema, found the unknown field {shown(path[-1])}."
    else:
        if kind == "string_pattern_mismatch":
            expected = PATTERN_MEANINGS[context["pattern"]]
            code = "DIGEST_MALFORMED" if context["pattern"] == DIGEST_PATTERN else code
        else:
            expected = _EXPECTATIONS.get(kind, "a valid value").format_map(context)
        message = f"Expected {expected}, found {shown(fault['input'])}."
        if kind == "string_type" and isinstance(fault["input"], int | float):
            message += " Put it in quotes."
    return ExpectedError(code, message, [str(part)[:200] for part in path])
