"""Ways for a test's own server to be dishonest."""

from contextlib import contextmanager

import httpx

from graph_api.services.log_key import KeyFolder, adopt_key, amend_head, log_origin
from graph_api.store.store import set_up
from tests.support.api import wipe
from tests.support.http_server import http_server


@contextmanager
def relay(url, alter):
    """The URL of a front for a real server. `alter(path, body)` gives the body to send, or a whole response."""

    def respond(request, body):
        response = http.request(request.command, request.path, content=body)
        altered = alter(request.path, response.content)
        return altered if isinstance(altered, tuple) else (response.status_code, altered)

    headers = {"content-type": "application/json", "accept": "application/json"}
    with (
        httpx.Client(base_url=url, headers=headers, timeout=60, trust_env=False) as http,
        http_server(respond) as front,
    ):
        yield front


async def another_history(api, server, *facts):
    """The operator keeps the key, forgets what it signed, and starts the log again."""
    signer = KeyFolder(api.store.settings.data_dir, await log_origin(api.store)).signer()
    await wipe(*server)
    await set_up(api.store.database)
    await amend_head(api.store.database, origin=signer.origin)
    await adopt_key(api.store, signer)
    await api.write(*facts)
