"""`graph-api audit`."""

import gc
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from graph_api.cli.progress import progress_line
from graph_api.cli.session import with_store
from graph_api.cli.terminal import echo_json, one_line
from graph_api.cli.verify import text_or_file

if TYPE_CHECKING:
    from graph_api.services.auditing.audit import Report


@click.command("audit")
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
@click.option("--since", metavar="CHECKPOINT", help="A checkpoint that you kept, or its file. The log must extend it.")
@click.option(
    "--log-key", metavar="KEY", help="The verifier key of that checkpoint, if it is not the log's present key."
)
def command(as_json: bool, since: str | None, log_key: str | None) -> None:
    """Check the whole store against its log, while it serves.

    Every digest, signature and tree hash is recomputed, and every node and relationship is compared with what the
    log gives. The exit status is 0 if the store is intact, and 1 if not.
    """
    if log_key is not None and since is None:
        raise click.UsageError("--log-key is the key of the checkpoint that --since gives. Give both.")
    from graph_api.ledger.checkpoint import VerifierKey
    from graph_api.services.auditing.audit import audit

    key = None if log_key is None else VerifierKey.parse(text_or_file(log_key))
    note = None if since is None else text_or_file(since)
    gc.set_threshold(100_000)  # pages of nodes hold no cycles, and collecting them took a fifth of the time
    with progress_line() as progress:
        report = with_store(lambda store: audit(store, note, key, progress))
    if as_json:
        echo_json(_document(report))
    else:
        click.echo("\n".join(map(one_line, _lines(report))))
    sys.exit(1 if report.damaged else 0)


def _document(report: Report) -> dict[str, Any]:
    return {
        "intact": not report.damaged,
        "origin": report.origin,
        "logSize": report.size,
        "rootHash": report.root_hash,
        "checkpoints": report.checkpoints,
        "nodes": report.nodes,
        "damaged": report.damaged,
        "damage": [damage._asdict() for damage in report.damage],
    }


def _lines(report: Report) -> Iterator[str]:
    for label, key, problem in report.damage:
        yield f"{f'{label} {key}'.strip()}: {problem}."
    if unlisted := report.damaged - len(report.damage):
        yield f"And {unlisted:,} more."
    yield f"Log {report.origin}: {report.size:,} entries, root hash {report.root_hash}."
    yield f"Compared {report.nodes.total():,} nodes with it, {report.nodes['Run']:,} of them runs."
    for name, size in report.checkpoints.items():
        yield f"Compared it with {name}, of {size:,} entries."
    if not report.checkpoints:
        yield "No checkpoint was at hand, so a log rewritten together with the graph would pass. Give one with --since."
    yield f"The store is damaged. Problems found: {report.damaged:,}." if report.damaged else "The store is intact."
