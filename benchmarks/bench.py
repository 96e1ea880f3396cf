"""What a run of the benchmarks was asked to do."""

import sys
import time
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

import click

Json = dict[str, Any]

_STARTED = time.monotonic()


class BenchmarkError(click.ClickException):
    """Figures taken after this would mean nothing."""


@dataclass(frozen=True)
class Bench:
    export: Path
    work: Path
    seed: int
    seconds: int
    warmup: int
    modes: tuple[str, ...]
    questions: tuple[str, ...]
    connections: tuple[int, ...]
    runs: int
    import_runs: int
    stores: tuple[str, ...]
    whole_store: bool
    baselines: tuple[str, ...]
    files: tuple[str, ...]
    giants: bool

    def random(self, purpose: str) -> Random:
        """Each purpose draws its own keys, whichever parts ran before it."""
        return Random(f"{self.seed} {purpose}")


def say(progress: str) -> None:
    print(f"[{time.monotonic() - _STARTED:5.0f} s] {progress}", file=sys.stderr, flush=True)
