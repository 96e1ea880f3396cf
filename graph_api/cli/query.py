"""`graph-api query`."""

import os
import sys
from typing import Any

import click
import orjson

from graph_api.cli.client import Target, target_options
from graph_api.cli.terminal import echo_json
from graph_api.errors import ExpectedError
lazy from graph_api.cli.answer_table import write_table


@click.command("query")
@click.argument("operation", metavar="TEXT_OR_FILE")
@click.option("--variables", metavar="JSON", default="{}", help="The operation's variables, as one JSON object.")
@click.option("--operation-name", metavar="NAME", help="Which operation to run, if the text holds several.")
@click.option("--as-of", metavar="SIZE_OR_TIME", help="Read at this log size or RFC 3339 time.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["json", "csv"], case_sensitive=False),
    default="json",
    help="`csv` prints the answer's one list as a table, and follows its pages if the operation takes $after.",
)
@target_options()
def command(
    operation: str, variables: str, operation_name: str | None, as_of: str | None, form: str, target: Target
) -> None:
    """Run one GraphQL operation and print the answer. `-` is standard input.

    The exit status is 1 if the answer holds errors, or a mutation's `userErrors`.

    In CSV, each selected value is a column such as `primary.value`, null is an empty cell and an inner list is JSON.
    Text that a spreadsheet would run as a formula gets a leading apostrophe.
    """
    text, given = _text_of(operation), _variables_of(variables)
    if form == "csv":
        return target.run(lambda api: write_table(api, text, given, operation_name, as_of))
    answer = target.run(lambda api: api.answer(text, given, operation_name, as_of))
    echo_json(answer)
    payloads = [each for each in (answer.get("data") or {}).values() if isinstance(each, dict)]
    sys.exit(1 if "errors" in answer or any(payload.get("userErrors") for payload in payloads) else 0)


def _text_of(operation: str) -> str:
    if "{" in operation and not os.path.exists(operation):  # noqa: PTH110 (Path.exists raises for a long text)
        return operation
    try:
        with click.open_file(operation, encoding="utf-8-sig") as file:
            return str(file.read())
    except OSError as error:
        message = f"Expected a GraphQL operation or a file with one, and cannot read {operation!r}: {error.strerror}."
        raise ExpectedError("FILE_UNREADABLE", message) from None
    except UnicodeDecodeError:
        message = f"Expected UTF-8 text in {operation!r}, found other bytes. Save the file as UTF-8."
        raise ExpectedError("ENCODING_INVALID", message) from None


def _variables_of(text: str) -> dict[str, Any]:
    try:
        variables = orjson.loads(text)
    except orjson.JSONDecodeError as error:
        raise click.BadParameter(f"Expected JSON: {error}.", param_hint="--variables") from None
    if not isinstance(variables, dict):
        raise click.BadParameter('Expected a JSON object, such as {"ref": "3a3d8e7f"}.', param_hint="--variables")
    return variables
