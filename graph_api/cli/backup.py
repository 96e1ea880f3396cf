"""`graph-api backup`."""

from pathlib import Path

import click

from graph_api.cli.progress import progress_line
from graph_api.cli.session import with_store
from graph_api.cli.terminal import one_line
from graph_api.errors import ExpectedError
lazy from graph_api.services.backups.backup import back_up
lazy from graph_api.services.log_key import KeyFolder
lazy from graph_api.store.store import Store


@click.command("backup")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def command(file: Path) -> None:
    """Write a copy of the store, while it serves.

    The copy holds people's texts, contacts and token hashes, so only its owner can read it. It does not hold the log's
    key.
    """

    async def run(store: Store) -> list[str]:
        if file.exists() and not (await store.view()).size:  # most likely, the settings name the wrong store
            raise ExpectedError("STORE_EMPTY", f"This store is empty, so {file} is left as it is.")
        with progress_line() as progress:
            header = await back_up(store.database, file, progress)
        lines = [f"Wrote {file}: {header.size:,} entries of log {header.origin}, root hash {header.root_hash}."]
        if (key := KeyFolder(store.settings.data_dir, header.origin).key_file).exists():
            lines.append(f"The log's key is not in it. Keep a copy of {key} in another place.")
        return lines

    click.echo("\n".join(map(one_line, with_store(run))))
