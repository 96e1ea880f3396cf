"""Synthetic manifests with every kind of text and number that their models take, drawn from the models themselves."""

import sys
from functools import cache
from typing import Annotated, Literal, NotRequired, get_args, get_origin, get_type_hints, is_typeddict

from pydantic import TypeAdapter, ValidationError

from graph_api.manifests.manifest import parse_manifest
from graph_api.manifests.models import SPECS, Metadata

PIECES = [
    *"\0\x01\t\n\r\x1b\x7f\x85\xa0\u2028\u202e\ufeff\ufffd\uffff\U0010ffff\U0001f600\u0301ßİǅﷺ²٣",
    *"\"'\\/{}[]%$*?:|<>&#`~ ",
    *("AND", "null", "H100", "{{x}}", "\\u0000", "https://", "sha256:"),
]
NUMBERS = [
    0,
    1,
    -1,
    0.5,
    -0.0,
    2**31,
    2**53 - 1,
    1 - 2**53,
    5e-324,
    1e-7,
    1e20,
    1e21,
    1e308,
    -1e308,
    sys.float_info.max,
]
# What the product gives a meaning to, among the values of fields that have a pattern.
WORDS = [
    *("a", "0", "mean", "median", "std", "latency", "ns", "tflops", "nvidia", "n + 1", "c" * 40, "sha256:" + "d" * 64),
    *("reference_latency_ms", "speedup_factor", "avg_speedup", "a" * 100, "a" * 1000),
    *("0001-01-01T00:00Z", "1969-12-31T23:59:59.9999999Z", "9999-12-31T23:59:59.999999999Z"),
]


def any_text(random, most=2000):
    def piece():
        point = random.choice([random.randrange(0xD800), random.randrange(0xE000, 0x110000)])
        return random.choice(PIECES) if random.random() < 0.7 else chr(point)

    if random.random() < 0.2:
        return (piece() * most)[: random.choice([50, 100, 200, 500, 1000, most])]
    return "".join(piece() for _ in range(random.randrange(8)))


def any_manifest(random, kind, **fixed):
    """`fixed` replaces entries of its spec."""
    spec = _any(SPECS[kind], random) | fixed
    document = {"apiVersion": "kernelindex.dev/v1alpha1", "kind": kind, "metadata": _any(Metadata, random)}
    return parse_manifest(document | {"spec": spec})


_adapter = cache(TypeAdapter)


def _any(declared, random):
    bare = declared
    while get_origin(bare) is Annotated:
        bare = get_args(bare)[0]
    origin, inner = get_origin(bare), get_args(bare)
    if is_typeddict(bare):
        return {
            name: _any(get_args(hint)[0] if get_origin(hint) is NotRequired else hint, random)
            for name, hint in get_type_hints(bare, include_extras=True).items()
            if get_origin(hint) is not NotRequired or random.random() < 0.75
        }
    if origin is Literal:
        return random.choice(inner)
    if origin is list:
        return [_any(inner[0], random) for _ in range(2)]
    if origin is dict:
        return {_any(inner[0], random): _any(inner[1], random) for _ in range(random.randrange(5))}
    if bare is bool:
        return random.random() < 0.5
    while True:
        value = random.choice([*[any_text(random)] * 4, random.choice(WORDS), random.choice(NUMBERS)])
        try:
            _adapter(declared).validate_python(value, strict=True)
        except ValidationError:
            continue
        return value
