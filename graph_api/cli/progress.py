"""Progress of a long command, on standard error."""

import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

import click

from graph_api.progress import Progress

_SECONDS_BETWEEN_LINES = 2
_BAR_WIDTH = 10


@contextmanager
def progress_line() -> Iterator[Progress]:
    """A bar that is redrawn on a terminal, and a line now and then anywhere else."""
    terminal, next_line = sys.stderr.isatty(), 0.0

    def show(stage: str, done: int, total: int) -> None:
        nonlocal next_line
        line = f"{stage}: {done:,} of {total:,}"
        if terminal:
            bar = "#" * (_BAR_WIDTH * min(done, total) // max(total, 1))
            click.echo(
                f"\r[{bar:{_BAR_WIDTH}}] {line}"[: shutil.get_terminal_size().columns] + "\x1b[K", nl=False, err=True
            )
        elif time.monotonic() >= next_line:
            next_line = time.monotonic() + _SECONDS_BETWEEN_LINES
            click.echo(line, err=True)

    try:
        yield show
    finally:
        if terminal:
            click.echo("\r\x1b[K", nl=False, err=True)
