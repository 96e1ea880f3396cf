"""`graph-api download`."""

import shutil
import sys
import tempfile
from pathlib import Path
from typing import BinaryIO

import click

from graph_api.atomic import replacing
from graph_api.cli.client import Target, target_options
from graph_api.cli.progress import progress_line
from graph_api.cli.terminal import one_line
from graph_api.client.api import Api
from graph_api.client.snapshots import download


@click.command("download")
@click.argument("ref")
@click.option("-o", "--output", type=click.Path(path_type=Path), required=True, help="The file to write; `-` pipes it.")
@target_options()
def command(ref: str, output: Path, target: Target) -> None:
    """Write a snapshot's bytes to a file, once they hash to its digest.

    REF is a snapshot's digest, or its first 8 or more hex digits.
    """

    def fetch(file: BinaryIO) -> None:
        async def work(api: Api) -> None:
            snapshot = await api.one("snapshot", ref, "size")
            with progress_line() as progress:
                await download(api, snapshot["digest"], snapshot["size"], file, progress)

        target.run(work, as_operator=True)

    if output != Path("-"):
        with replacing(output) as file:
            fetch(file)
        click.echo(one_line(f"Wrote {output}."), err=True)
    elif sys.stdout.isatty():
        raise click.UsageError("A file's bytes could act on the terminal. Give a file after -o, or a pipe.")
    else:
        with tempfile.TemporaryFile() as checked:
            fetch(checked)
            checked.seek(0)
            shutil.copyfileobj(checked, sys.stdout.buffer)
