"""Progress of a long command, on standard error."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

_SECONDS_BETWEEN_LINES = 2


@contextmanager
def progress_line() -> Iterator[Callable[[str, int, int], None]]:
    """One line that is rewritten on a terminal, and a line now and then anywhere else."""
    terminal, next_line = sys.stderr.isatty(), 0.0

    def show(stage: str, done: int, total: int) -> None:
        nonlocal next_line
        line = f"{stage}: {done:,} of {total:,}"
        if terminal:
            click.echo(f"\r{line}\x1b[K", nl=False, err=True)
        elif time.monotonic() >= next_line:
            next_line = time.monotonic() + _SECONDS_BETWEEN_LINES
            click.echo(line, err=True)

    try:
        yield show
    finally:
        if terminal:
            click.echo("\r\x1b[K", nl=False, err=True)
