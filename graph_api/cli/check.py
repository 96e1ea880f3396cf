"""`graph-api check`."""

import logging
import re
import sys
from collections.abc import Sequence
from typing import Any

import click

from graph_api.cli.client import Target, target_options
from graph_api.cli.importing import IMPORT_OPTIONS, inputs_named, refusal_lines
from graph_api.cli.terminal import echo_json, one_line
from graph_api.errors import ExpectedError
from graph_api.importers.options import ImportOptions
from graph_api.importers.outcomes import Refused
from graph_api.ledger.facts import ManifestFact
lazy from graph_api.cli import check_report
lazy from graph_api.client.checking import NewResults, check
lazy from graph_api.importers.reading import read_all

_REGRESSED, _CANNOT_TELL = 1, 2
_SERVED_HERE = "http://127.0.0.1:8000"  # where `serve` shows the local store by default


@click.command("check")
@click.argument("inputs", metavar="FILE...", nargs=-1, required=True)
@click.option("--against", metavar="COMMIT", required=True, help="The baselines' commit: 7 or more hex digits.")
@click.option("--threshold", metavar="PERCENT", default=5.0, show_default=True, help="How much worse a result may be.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
@target_options()
def command(inputs: Sequence[str], against: str, threshold: float, as_json: bool, target: Target, **given: Any) -> None:
    """Check new results against the same kernels' runs that are held for a commit. Nothing is written.

    The files are read as `import` reads them, with its options. The exit status is 1 if a result is worse by more than
    the threshold and its stated noise, or no longer passes. It is 2 if nothing could be paired, or anything went wrong.

    A baseline that passed is preferred, and a retracted one is never used. A run's noise is the first that it states of
    a 95% interval, two percentiles and one deviation either way. A change is beyond it if the two ranges do not meet.
    """
    if not re.fullmatch("[0-9a-f]{7,40}", commit := against.strip().lower()):
        raise click.BadParameter("Expected a commit or its first 7 or more hex digits.", param_hint="--against")
    if not 0 <= threshold < float("inf"):
        raise click.BadParameter("Expected a percentage of 0 or more.", param_hint="--threshold")
    # Any other command exits with 1 on an error, which a CI job would take for a regression here.
    try:
        sys.exit(_check(inputs, ImportOptions(**given), commit, threshold, as_json, target))
    except ExpectedError as error:
        click.echo(one_line(f"Error: {error.message} [{error.code}]"), err=True)
    except Exception:
        logging.getLogger(__name__).exception("The check failed.")
    sys.exit(_CANNOT_TELL)


command.params += IMPORT_OPTIONS


def _check(
    inputs: Sequence[str], options: ImportOptions, commit: str, threshold: float, as_json: bool, target: Target
) -> int:
    found = inputs_named(inputs, options)
    outcomes = [*found, *read_all([each for each in found if not isinstance(each, Refused)], options)]
    refusals = [each for each in outcomes if isinstance(each, Refused)]
    for line in refusal_lines(refusals[:20]):
        click.echo(one_line(line), err=True)
    new = NewResults(each for each in outcomes if isinstance(each, ManifestFact))
    if not new.results:
        click.echo("These files hold no result to check.", err=True)
        return _CANNOT_TELL
    result = target.run(lambda api: check(api, new, {"commit": commit}, threshold), as_operator=True)
    url = (target.url or _SERVED_HERE).strip().rstrip("/").removesuffix("/graphql")
    if as_json:
        echo_json(check_report.document(result, new, commit, threshold, url) | {"refused": len(refusals)})
    else:
        click.echo("\n".join(check_report.markdown(result, new, commit, threshold, url)))
        if refusals:
            click.echo(f"\nRefused, and so not checked: {len(refusals):,}.")
    if check_report.regressions(result):
        return _REGRESSED
    return _CANNOT_TELL if refusals or not result.pairs else 0
