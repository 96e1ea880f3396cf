"""`graph-api serve`."""

import json
import shlex
import signal
import sys
from contextlib import suppress
lazy import asyncio

import click

from graph_api.cli.session import preparing
from graph_api.cli.terminal import one_line
lazy from graph_api.cli.demo import DEMO_QUERY, demo_settings, load_demo
lazy from graph_api.schema.engine import Engine, Request
lazy from graph_api.server.app import Shared
lazy from graph_api.server.logs import start_logging
lazy from graph_api.server.metrics import Metrics
lazy from graph_api.server.sites import Sites
lazy from graph_api.server.witnesses import listed_witnesses
lazy from graph_api.server.workers import listen, run_workers
lazy from graph_api.server.write_limit import WriteLimit
lazy from graph_api.settings import Settings, read_settings
lazy from graph_api.store.db.address import BoltAddress, bolt_address
lazy from graph_api.store.store import open_store

# A new JVM loads its Cypher planner with the first statement. That wait belongs to the start, not to a user.
_WARM_UP = "{ runs(first: 1) { nodes { rank implementation { project { name } } environment { gpu { name } } } } }"


@click.command("serve")
@click.option("--demo", is_flag=True, help="Serve sample data from the built-in Neo4j, in a data folder of its own.")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", default=8000, show_default=True, type=click.IntRange(0, 65535), help="0 picks a free one.")
@click.option("--workers", default=1, show_default=True, type=click.IntRange(1, 256), help="Processes to serve with.")
def command(demo: bool, host: str, port: int, workers: int) -> None:
    """Serve the GraphQL API at /graphql and the explorer at /."""
    if not host.strip():  # it would mean every address, and it is usually a variable that was never set
        raise click.UsageError("Expected an address after --host, found an empty argument.")
    if workers > 1 and sys.platform == "win32":
        raise click.UsageError("Several workers need Linux or macOS.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        _serve(demo, host, port, workers)


def _serve(demo: bool, host: str, port: int, workers: int) -> None:
    settings = demo_settings(read_settings()) if demo else read_settings()
    sites, witnesses = Sites(settings, host), listed_witnesses(settings.witnesses)
    start_logging()
    with listen(host, port) as listener:
        if not settings.neo4j_uri:
            click.echo(one_line(f"Opening the built-in Neo4j in {settings.data_dir}"))
        with bolt_address(settings) as address:
            asyncio.run(_prepare(address, settings, demo))
            url = _url(*listener.getsockname()[:2])
            if demo:
                body = shlex.quote(json.dumps({"query": DEMO_QUERY}))
                click.echo(f"\nTry:\n  curl {url}/graphql -H 'Content-Type: application/json' -d {body}\n")
            click.echo(f"Serving {url}/graphql and the explorer at {url}/. Ctrl-C stops it.")
            shared = Shared(
                settings, address, sites, Metrics(workers), WriteLimit(settings.writes_per_minute), witnesses
            )
            run_workers(shared, listener, workers)


async def _prepare(address: BoltAddress, settings: Settings, demo: bool) -> None:
    async with open_store(address, settings, preparing()) as store:
        if demo:
            await load_demo(store)
        await Engine(store).answer(Request(_WARM_UP))


def _url(address: str, port: int) -> str:
    reachable = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
    return f"http://[{reachable}]:{port}" if ":" in reachable else f"http://{reachable}:{port}"
