"""The method, as far as only nvbench's command line records it."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from graph_api.importers.native.conversions import short_digest

_SWITCHES = ("profile", "run_once", "disable_blocking_kernel")
_OF_DEVICES = {"lock_gpu_clocks", "persistence_mode"}  # these hold for every benchmark, wherever they stand
_SETTINGS = {
    *_OF_DEVICES,
    *("stopping_criterion", "min_samples", "min_time", "max_noise", "max_angle", "min_r2", "target_samples", "timeout"),
    *("cold_warmup_runs", "cold_max_warmup_walltime", "batch_target_time"),
    *("throttle_threshold", "throttle_recovery_delay"),
}
# These choose what is run and where it is written.
_IDLE_SWITCHES = ("quiet", "q", "color", "no_batch")
_IDLE_SETTINGS = ("json", "jsonbin", "csv", "markdown", "md", "axis", "a", "devices", "device", "d", "skip_time")
_SYNONYMS = {"lgc": "lock_gpu_clocks", "pm": "persistence_mode", "b": "benchmark", "tdp": "base", "maximum": "max"}
_DEFAULTS = {"lock_gpu_clocks": ("reset", "unlock", "none"), "stopping_criterion": ("stdrel",)}


class Arguments:
    """A setting holds for the `--benchmark` before it, or for all if none is. The file lists them in that order."""

    def __init__(self, arguments: Sequence[str]) -> None:
        self._scopes: list[dict[str, Any]] = [{}]
        others = []
        words = iter(arguments)
        for word in words:
            name = word.lstrip("-").replace("-", "_") if word.startswith("-") else ""
            name = _SYNONYMS.get(name, name)
            if name in _SWITCHES:
                self._scopes[-1][name] = True
            elif name in _SETTINGS:
                self._scopes[0 if name in _OF_DEVICES else -1][name] = _value(next(words, ""))
            elif name == "benchmark" or name in _IDLE_SETTINGS:
                next(words, None)
                self._scopes += [{}] if name == "benchmark" else []
            elif name not in _IDLE_SWITCHES:
                others.append(word)
        if others:  # a custom criterion's, or the program's own. They may be private, so only their hash is kept
            self._scopes[0]["other_arguments"] = short_digest(others)[:6]

    def method_of(self, benchmark: int) -> dict[str, Any]:
        own = self._scopes[benchmark + 1] if benchmark + 1 < len(self._scopes) else {}
        return {name: value for name, value in (self._scopes[0] | own).items() if value not in _DEFAULTS.get(name, ())}


def _value(text: str) -> float | str:
    with suppress(ValueError):
        if abs(number := float(text)) < 2**53:
            return number
    return _SYNONYMS.get(text, text)
