"""Units, and what a column's header says besides its name."""

import re
from functools import lru_cache
from typing import NamedTuple

from graph_api.importers.native.conversions import NANOSECONDS, token
from graph_api.importers.options import option_error
from graph_api.importers.syntax.csv_rows import folded
from graph_api.policy.measurement import direction

_SYNONYMS = {
    spelling: short + "s"
    for short, long in {"": "", "m": "milli", "u": "micro", "n": "nano"}.items()
    for spelling in (f"{short}sec", f"{short}second", f"{long}second")
}
_BITS = re.compile(r"[KMGT]i?b(?:ps|/|_|$)")  # in lower case it would pass for bytes, and be ranked with them
_BRACKETS = re.compile(r"(.*?)\s*(?:\(((?:[^()]|\([^()]*\))*)\)|\[([^\[\]]*)\])", re.DOTALL)
# Without brackets, a last word such as `s` or `mb` is likelier a part of a name.
_SUFFIX = re.compile(
    r"(?:(.*?)[\s_,/-]+)??((?:[mnuµμ]|milli|micro|nano)?sec(?:ond)?s?|[mnuµμ]s|(?:(?<=time.)|(?<=latency.))s"
    r"|[kmgt]i?b(?:ps|[/_]s)|[kmgtp]flops?(?:[/_]s)?|[a-z]+(?:/|_per_)s(?:ec|econd)?)",
    re.IGNORECASE | re.DOTALL,
)
_CAMEL_SUFFIX = re.compile(r"(.*[a-z])([MUN]s|Sec(?:ond)?s?)")
_MEASURES = {
    *("time", "latency", "runtime", "duration", "elapsed", "execution", "exec"),
    *("throughput", "bandwidth", "bw", "performance", "perf", "speed", "value", "result", "in"),
}
_MAX_LENGTH = 300


class Header(NamedTuple):
    name: str
    unit: str | None  # as written


def stored_unit(given: str) -> str:
    if _BITS.match(given):
        raise option_error("unit", "bytes with a capital B (GB/s), or bits spelt out (bits_per_s)", given)
    if (unit := unit_named(given)) is None:
        raise option_error("unit", "a time (ns, us, ms, s), a size (MB) or a rate (GB/s, TFLOPS, items_per_s)", given)
    return unit


def unit_named(given: str) -> str | None:
    unit = token(re.sub("[µμ]", "u", given.strip()))
    unit = _SYNONYMS.get(unit.removesuffix("s"), unit)
    spelt_out = token(re.sub(r"/s(?:ec(?:ond)?)?$", "_per_s", given.strip()))
    return next((each for each in (unit, spelt_out) if direction(each) is not None), None)


def same_unit(one: str, other: str) -> bool:
    """Of two stored units, such as `gb_s` and `gbps`."""
    first, second = (re.sub(r"(?<=b)ps$|(?<=flop)s?(?:_(?:per_)?s)?$|_per_s$", "_s", unit) for unit in (one, other))
    return first == second


@lru_cache(maxsize=1024)
def header_of(text: str) -> Header:
    """`Triton (GB/s)`, `Triton (Latency (ms))`, `Triton [us]`, `Triton_ms` and `TritonMs` all name `Triton`."""
    if len(text) > _MAX_LENGTH:
        return Header(text, None)
    if bracketed := _BRACKETS.fullmatch(text):
        name, inner = bracketed[1], bracketed[2] or bracketed[3] or ""
        if not inner or unit_named(inner):  # Triton writes empty brackets for a plot with no label
            return Header(name, inner.strip() or None)
        label, unit = header_of(inner)
        return Header(" ".join([name, *telling_words(label)]), unit) if unit else Header(text, None)
    suffixed = _SUFFIX.fullmatch(text) or _CAMEL_SUFFIX.fullmatch(text)
    return Header(suffixed[1] or "", suffixed[2]) if suffixed and unit_named(suffixed[2]) else Header(text, None)


def name_in(text: str) -> str:
    return header_of(text).name or text


def telling_words(name: str) -> list[str]:
    """`fwd` of `fwd_time`: those that say more than that something was measured."""
    return [word for word in folded(name).split("_") if word and word not in _MEASURES]


def is_time(text: str) -> bool:
    return unit_named(header_of(text).unit or "") in NANOSECONDS


def is_measured(text: str) -> bool:
    """Whether the header gives a time or a rate. A size may as well describe the problem."""
    return is_time(text) or direction(unit_named(header_of(text).unit or "") or "") == -1
