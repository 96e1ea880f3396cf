"""`graph-api rebuild`."""

from base64 import b64encode

import click

from graph_api.cli.session import with_store
from graph_api.cli.terminal import one_line
lazy from graph_api.services.rebuilding.upgrade import repair
lazy from graph_api.store.read.log import identity_of_log, root_hash
lazy from graph_api.store.store import Store


@click.command("rebuild")
def command() -> None:
    """Make the graph again from the log, in place. This cures the damage that `audit` finds in the graph.

    It checks the log first. It keeps the log, the files, people's texts and the tokens, and deletes every other node
    in the database. Servers answer 503 until it is done. One that was cut short is finished by running it again.
    """

    async def report(store: Store) -> str:
        log = await identity_of_log(store.database)
        root = b64encode(await root_hash(store.database, log.size)).decode()
        return f"Rebuilt the graph from {log.size:,} entries of {log.origin}, root hash {root}."

    click.echo(one_line(with_store(report, repair)))
