"""`graph-api restore`."""

from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import click

from graph_api.cli.progress import progress_line
from graph_api.cli.session import with_store
from graph_api.cli.terminal import one_line
from graph_api.errors import ExpectedError

if TYPE_CHECKING:
    from graph_api.ledger.checkpoint import SignerKey
    from graph_api.store.store import Store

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
def command(file: Path | None, log_key: Path | None, new_log_key: bool) -> None:
    """Fill an empty store from a backup. One that was cut short is finished by running it again.

    Without --log-key it makes a new key, unless the data folder holds this log's. Without FILE it changes only the
    key, on a store that holds the log already.
    """
    if new_log_key == bool(file or log_key):
        raise click.UsageError("Give FILE, --log-key or both, or else --new-log-key alone.")
    from graph_api.services.log_key import read_signer

    signer = read_signer(log_key) if log_key else None
    if file is None:
        with_store(lambda store: _change_key(store, signer))
    else:
        with file.open("rb") as opened:
            _restore(opened, file, signer)


def _restore(opened: BinaryIO, file: Path, signer: "SignerKey | None") -> None:
    import asyncio

    from graph_api.services.backups.archive import checked
    from graph_api.services.backups.restore import restore
    from graph_api.settings import read_settings
    from graph_api.store.db.address import BoltAddress, bolt_address
    from graph_api.store.store import open_store

    header, settings = checked(opened, file), read_settings()

    async def run(address: BoltAddress) -> None:
        async with open_store(address, settings, restoring=True) as store:
            with progress_line() as progress:
                source = await restore(store, opened, header, signer, progress)
            click.echo(one_line(f"Restored {header.size:,} entries of {header.origin}, root hash {header.root_hash}."))
            await _report_key(store, source)

    with bolt_address(settings) as address:
        asyncio.run(run(address))


async def _change_key(store: "Store", signer: "SignerKey | None") -> None:
    from graph_api.ledger.checkpoint import SignerKey
    from graph_api.services.log_key import adopt_key, log_origin

    await adopt_key(store, signer or SignerKey.generate(await log_origin(store)))
    await _report_key(store, "given" if signer else "new")


async def _report_key(store: "Store", source: str) -> None:
    from graph_api.services.log_key import checkpoint, verifier_key

    click.echo(f"{_KEY_NEWS[source]}\nVerifier key: {await verifier_key(store)}")
    try:
        await checkpoint(store)
    except ExpectedError as refusal:
        click.echo(f"Warning: {refusal.message} [{refusal.code}]", err=True)
