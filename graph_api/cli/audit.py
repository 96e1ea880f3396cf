"""`graph-api audit`."""

import gc
import sys
from collections.abc import Iterator
from typing import Any

import click

from graph_api.cli.client import Target, target_options
from graph_api.cli.progress import progress_line
from graph_api.cli.session import with_store
from graph_api.cli.terminal import echo_json, one_line
from graph_api.cli.verify import cosigned_line, text_or_file, witness_option
from graph_api.progress import Progress
lazy from graph_api.client.server import PATIENT_RETRIES, Server
lazy from graph_api.ledger.checkpoint import VerifierKey
lazy from graph_api.ledger.cosignatures import WitnessKey, require_cosignatures
lazy from graph_api.services.auditing.audit import Report, audit
lazy from graph_api.services.auditing.outside import audit_server
lazy from graph_api.settings import read_settings


@click.command("audit")
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
@click.option("--since", metavar="CHECKPOINT", help="A checkpoint that you kept, or its file. The log must extend it.")
@click.option(
    "--log-key",
    metavar="KEY",
    help="The log's verifier key as you pinned it, or its file. On the local store, only that of --since.",
)
@witness_option
@target_options()
def command(as_json: bool, since: str | None, log_key: str | None, witnesses: list[WitnessKey], target: Target) -> None:
    """Check the whole store against its log, while it serves. The exit status is 0 if it is intact, and 1 if not.

    Every digest, signature and tree hash is recomputed, and every node and relationship is compared with what the
    log gives.

    With --url and --log-key it needs no database and no token, and compares what the server's API says. It remembers
    the checkpoint in GRAPH_API_DATA_DIR, and the next audit demands that the log extend it.
    """
    if target.url and log_key is None:
        raise click.UsageError("An audit of a server needs --log-key: its verifier key, by a route that you trust.")
    if not target.url and since is None and (log_key is not None or witnesses):
        raise click.UsageError("--log-key and --witness are for the checkpoint that --url or --since gives. Give one.")

    key = None if log_key is None else VerifierKey.parse(text_or_file(log_key))
    note = None if since is None else text_or_file(since)
    gc.set_threshold(100_000)  # pages of nodes hold no cycles, and collecting them took a fifth of the time
    with progress_line() as progress:
        if target.url and key:
            report = target.on_server(lambda server: _from_outside(server, key, note, witnesses, progress))
        else:
            cosignatures = require_cosignatures(note or "", witnesses)
            report = with_store(lambda store: audit(store, note, key, progress))
            report.cosignatures = cosignatures
    if as_json:
        echo_json(_document(report))
    else:
        click.echo("\n".join(map(one_line, _lines(report, outside=bool(target.url)))))
    sys.exit(1 if report.damaged else 0)


async def _from_outside(
    server: Server, key: VerifierKey, since: str | None, witnesses: list[WitnessKey], progress: Progress
) -> Report:
    server.retries = PATIENT_RETRIES
    return await audit_server(server, key, read_settings(for_store=False).data_dir, since, witnesses, progress)


def _document(report: Report) -> dict[str, Any]:
    return {
        "intact": not report.damaged,
        "origin": report.origin,
        "logSize": report.size,
        "rootHash": report.root_hash,
        "checkpoints": report.checkpoints,
        "checkpoint": report.note,
        "witnesses": [each.witness for each in report.cosignatures],
        "nodes": report.nodes,
        "damaged": report.damaged,
        "damage": [damage._asdict() for damage in report.damage],
    }


def _lines(report: Report, *, outside: bool) -> Iterator[str]:
    for label, key, problem in report.damage:
        yield f"{f'{label} {key}'.strip()}: {problem}."
    if unlisted := report.damaged - len(report.damage):
        yield f"And {unlisted:,} more."
    if report.finished:
        yield from _summary(report, outside=outside)
    if outside:
        good, bad = "What the server says agrees with its signed log.", "The server fails the audit."
    else:
        good, bad = "The store is intact.", "The store is damaged."
    yield f"{bad} Problems found: {report.damaged:,}." if report.damaged else good


def _summary(report: Report, *, outside: bool) -> Iterator[str]:
    yield f"Log {report.origin}: {report.size:,} entries, root hash {report.root_hash}."
    yield from map(cosigned_line, report.cosignatures)
    yield f"Compared {report.nodes.total():,} nodes with it, {report.nodes['Run']:,} of them runs."
    if outside:
        public, snapshots = report.public_snapshots, report.nodes["Snapshot"]
        yield f"Hashed the bytes of the public snapshots: {public:,} of {snapshots:,}."
    for name, size in report.checkpoints.items():
        yield f"Compared it with {name}, of {size:,} entries."
    if not report.checkpoints:
        advice = "The next audit will demand that the log extend this one" if outside else "Give one with --since"
        yield f"No earlier checkpoint was at hand, so a log rewritten together with the graph would pass. {advice}."
