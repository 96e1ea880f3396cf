"""graph-api serve"""

import signal
from contextlib import suppress

import click


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", default=8000, show_default=True, type=click.IntRange(0, 65535), help="0 picks a free one.")
@click.option("--workers", default=1, show_default=True, type=click.IntRange(1, 256), help="Processes to serve with.")
def command(host: str, port: int, workers: int) -> None:
    """Serve the GraphQL API at /graphql and the explorer at /."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        _serve(host, port, workers)


def _serve(host: str, port: int, workers: int) -> None:
    from graph_api.server.app import Shared
    from graph_api.server.logs import start_logging
    from graph_api.server.metrics import Metrics
    from graph_api.server.sites import Sites
    from graph_api.server.workers import listen, run_workers
    from graph_api.server.write_limit import WriteLimit
    from graph_api.settings import read_settings
    from graph_api.store.address import bolt_address

    settings = read_settings()
    sites = Sites(settings)
    start_logging()
    with listen(host, port) as listener, bolt_address(settings) as address:
        click.echo(f"Serving http://{host}:{listener.getsockname()[1]}/graphql")
        shared = Shared(settings, address, sites, Metrics(workers), WriteLimit(settings.writes_per_minute))
        run_workers(shared, listener, workers)
