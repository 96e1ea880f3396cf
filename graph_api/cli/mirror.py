"""`graph-api mirror`."""

import signal
from base64 import b64encode
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import click

from graph_api.cli.client import Target, target_options
from graph_api.cli.session import with_store
from graph_api.cli.terminal import one_line
from graph_api.cli.verify import text_or_file, witness_option
from graph_api.errors import ExpectedError
from graph_api.progress import Progress
lazy from graph_api.client.log import RemoteLog
lazy from graph_api.client.server import PATIENT_RETRIES, connect
lazy from graph_api.ledger.checkpoint import Checkpoint, VerifierKey
lazy from graph_api.ledger.cosignatures import WitnessKey
lazy from graph_api.services.mirroring.mirror import Mirror, sole_mirror
lazy from graph_api.services.watching import Watch
lazy from graph_api.settings import read_settings
lazy from graph_api.store.store import Store


@click.command("mirror")
@click.option("--log-key", metavar="KEY", required=True, help="The log's verifier key as you pinned it, or its file.")
@click.option("--follow", is_flag=True, help="Go on copying what is new, until stopped.")
@witness_option
@target_options(url_argument=True)
def command(target: Target, log_key: str, follow: bool, witnesses: list[WitnessKey]) -> None:
    """Make this data folder a checked, read-only copy of the server at URL. `serve` then serves it.

    Every entry is checked against the signed checkpoint, and the graph is derived here. Run it again to go on where
    it stopped. If the log has forked, it keeps both checkpoints as evidence, changes nothing and exits with 1.
    """

    watch = Watch(read_settings().data_dir, VerifierKey.parse(text_or_file(log_key)), witnesses)
    target.on_server(lambda server: RemoteLog.open(server, watch.key, witnesses))  # before Neo4j is fetched for it
    if not follow:
        return _mirror(target, watch, follow=False)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        _mirror(target, watch, follow=True)


def _mirror(target: Target, watch: Watch, *, follow: bool) -> None:
    started: list[Checkpoint] = []
    last = None

    def reached(checkpoint: Checkpoint) -> None:
        nonlocal last
        if last != (last := checkpoint):
            root = b64encode(checkpoint.root).decode()
            click.echo(one_line(f"Mirrored {checkpoint.size:,} entries of {checkpoint.origin}, root hash {root}."))

    def trouble(error: ExpectedError) -> None:
        click.echo(one_line(f"Will try again: {error.message} [{error.code}]"), err=True)

    @asynccontextmanager
    async def mirror_in(store: Store) -> AsyncIterator[Mirror]:
        async with connect(target.url or "", target.token, allow_http=target.allow_http) as server:
            server.retries = PATIENT_RETRIES
            yield Mirror(store, server, watch)

    async def start(store: Store, progress: Progress) -> None:
        async with mirror_in(store) as mirror:
            started.append(await mirror.start(progress))

    async def go_on(store: Store) -> None:
        reached(*started)
        if follow:
            async with mirror_in(store) as mirror:
                await mirror.follow(reached, trouble)

    with sole_mirror(watch.data_dir):
        with_store(go_on, start)
