"""`graph-api bundle`."""

from pathlib import Path

import click

from graph_api.cli.client import Target, target_options
from graph_api.cli.terminal import one_line, printable
lazy from graph_api.atomic import replacing


@click.command("bundle")
@click.argument("ref")
@click.option("-o", "--output", type=click.Path(path_type=Path), default="-", help="The file to write; `-` prints it.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["bundle", "prov-json", "turtle", "mermaid", "dot"], case_sensitive=False),
    default="bundle",
    help="A bundle has proofs, for `verify`. The others give the same lineage as W3C PROV or as a diagram.",
)
@target_options()
def command(ref: str, output: Path, form: str, target: Target) -> None:
    """Write a run's evidence to one file.

    REF is a digest, its first 8 or more hex digits, a KernelIndex run id or a permalink.
    """

    lineage = f"lineage(format: {form.upper().replace('-', '_')}, allAttestations: true)"
    selection = f"text: {'bundle' if form == 'bundle' else lineage}"
    text = target.run(lambda api: api.one("run", ref, selection), as_operator=True)["text"]
    if output == Path("-"):
        click.echo(printable(text), nl=False)
        return
    with replacing(output) as file:
        file.write(text.encode())
    click.echo(one_line(f"Wrote {output}."), err=True)
