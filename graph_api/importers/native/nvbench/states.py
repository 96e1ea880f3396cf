"""What nvbench's JSON and CSV share: a state's summaries, by their tags, as runs."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from graph_api.importers.native.conversions import hardware_of
from graph_api.importers.native.parameters import described
from graph_api.importers.native.places import own_results
from graph_api.importers.native.recording import Spec
from graph_api.importers.native.results import Result, passed, protocol_of

SOURCE = own_results("nvbench-local")
WAYS = {  # the clock in its tags, the timer, what is timed
    "cold": ("gpu", "cuda_events", "Single launches, each after the L2 cache is flushed"),
    "batch": ("gpu", "cuda_events", "Launches back to back, with warm caches"),
    "cpu_only": ("cpu", "host_clock", "Host code alone"),
}

_STATISTICS = {"mean": "mean", "median": "median", "min": "minimum", "max": "maximum"}
_RATES = {"item_rate": "items_per_s", "global/bytes_per_second": "bytes_per_s"}
_UNUSUAL = {"profile": "profile", "run_once": "run once", "lock_gpu_clocks": "locked clocks"}
_NVIDIAS = re.compile(r"\b(?:RTX|GTX|TITAN|GRID|Orin|Xavier|Tegra)\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True, kw_only=True)
class State:
    program: str
    benchmark: str
    device: object
    axes: Mapping[str, Any]
    ordinal: int  # a benchmark may list the same axis values twice
    hardware: Spec
    harness: Spec
    method: Mapping[str, Any] = field(default_factory=dict)
    settings: Spec | None = None
    reading: Spec = field(default_factory=dict)

    def results(self, outcomes: Mapping[str, Spec]) -> Iterator[Result]:
        state = ",".join([f"Device={self.device}", *described(self.axes)])
        state += f"#{self.ordinal}" if self.ordinal > 1 else ""
        unusual = [words for setting, words in _UNUSUAL.items() if setting in self.method]
        unusual += [] if self.device in (None, 0, "", "0") else [f"device {self.device}"]
        for way, outcome in outcomes.items():
            _, timer, timed = WAYS[way]
            protocol = protocol_of(self.harness, timer, "mean", f"nvbench_{way}", timed, self.method)
            if "lock_gpu_clocks" in self.method:
                protocol["devicePolicy"] = {"clocksLocked": True}
            yield Result(
                program=self.program,
                project=self.program or None,
                benchmark=self.benchmark,
                parameters=self.axes,
                kernel="::".join(filter(None, (self.program, self.benchmark))),
                external_id="/".join(filter(None, (self.program, self.benchmark, state, way))),
                protocol=protocol,
                hardware=self.hardware,
                settings=self.settings,
                outcome=outcome,
                detail=", ".join([way, *unusual]),
                reading=self.reading,
            )


def outcomes_of(numbers: Mapping[str, float | None]) -> dict[str, Spec]:
    """By way. A number is None where it is not finite, as the noise of too few samples is."""
    outcomes = {}
    for way, (clock, *_) in WAYS.items():
        times = f"nv/{way}/time/{clock}"
        if f"{times}/mean" in numbers:
            seconds = {field: numbers.get(f"{times}/{name}") for name, field in _STATISTICS.items()}
            noise = numbers.get(f"{times}/stdev/relative")
            std = None if noise is None else noise * (seconds["mean"] or 0)
            rates = {unit: numbers.get(f"nv/{way}/bw/{tag}") for tag, unit in _RATES.items()}
            outcomes[way] = passed("mean", "s", seconds, numbers.get(f"nv/{way}/sample_size"), std, rates)
    return outcomes


def device_hardware(name: str, sm_version: int) -> Spec:
    """Ports of nvbench write an `sm_version` for other vendors' cards too, so the name must say that it is NVIDIA's.

    The memory size is left out: it changes with the driver, which would split one card's history.
    """
    hardware = hardware_of(name)
    if hardware["vendor"] == "nvidia" or (hardware["vendor"] == "unknown" and _NVIDIAS.search(name)):
        return hardware | {"vendor": "nvidia", "architecture": f"sm_{sm_version // 10}"}
    return hardware
