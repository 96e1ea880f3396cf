"""`graph-api restore`."""

from pathlib import Path
from typing import BinaryIO

import click

from graph_api.cli.session import with_store
from graph_api.cli.terminal import one_line
from graph_api.cli.verify import text_or_file
from graph_api.errors import ExpectedError
from graph_api.progress import Progress
lazy from graph_api.ledger.checkpoint import SignerKey
lazy from graph_api.services.backups.archive import checked
lazy from graph_api.services.backups.restore import restore
lazy from graph_api.services.key_history import History, bring_key
lazy from graph_api.services.log_key import adopt_key, checkpoint, log_origin, read_signer, verifier_key
lazy from graph_api.store.store import Store

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_KEY_NEWS = {
    "given": "The key that you gave signs the log.",
    "held": "The key that this data folder holds for the log goes on signing it.",
    "new": "Made a new key for the log. Auditors must pin it in place of the old one.",
}


@click.command("restore")
@click.argument("file", type=_FILE, required=False)
@click.option("--log-key", type=_FILE, help="The log's private key, to go on signing with it.")
@click.option("--new-log-key", is_flag=True, help="Without FILE: sign this store's log with a new key from now on.")
@click.option("--since", metavar="CHECKPOINT", help="The last checkpoint that the key signed: its text, or a file.")
@click.option("--latest", is_flag=True, help="State that the key has signed nothing later than this log.")
def command(file: Path | None, log_key: Path | None, new_log_key: bool, since: str | None, latest: bool) -> None:
    """Fill an empty store from a backup. One that was cut short is finished by running it again.

    Without --log-key it makes a new key, unless the data folder holds this log's. Without FILE it changes only the
    key, on a store that holds the log already.

    A key must never sign two histories. So unless its last checkpoint lies beside it, give --since or --latest.
    """
    if new_log_key == bool(file or log_key):
        raise click.UsageError("Give FILE, --log-key or both, or else --new-log-key alone.")
    if new_log_key + (since is not None) + latest > 1:
        raise click.UsageError("Give only one of --since, --latest and --new-log-key.")

    signer = read_signer(log_key) if log_key else None
    history = History(
        log_key.resolve().parent if log_key else None, None if since is None else text_or_file(since), latest
    )
    if file is None:
        with_store(lambda store: _change_key(store, signer, history))
    else:
        with file.open("rb") as opened:
            _restore(opened, file, signer, history)


def _restore(opened: BinaryIO, file: Path, signer: SignerKey | None, history: History) -> None:
    header, source = checked(opened, file), ""

    async def fill(store: Store, progress: Progress) -> None:
        nonlocal source
        source = await restore(store, opened, header, signer, progress, history)

    async def report(store: Store) -> None:
        click.echo(one_line(f"Restored {header.size:,} entries of {header.origin}, root hash {header.root_hash}."))
        await _report_key(store, source)

    with_store(report, fill)


async def _change_key(store: Store, signer: SignerKey | None, history: History) -> None:
    if signer:
        await bring_key(store, signer, history)
    else:
        await adopt_key(store, SignerKey.generate(await log_origin(store)))
    await _report_key(store, "given" if signer else "new")


async def _report_key(store: Store, source: str) -> None:
    click.echo(f"{_KEY_NEWS[source]}\nVerifier key: {await verifier_key(store)}")
    try:
        await checkpoint(store)
    except ExpectedError as refusal:
        click.echo(f"Warning: {refusal.message} [{refusal.code}]", err=True)
