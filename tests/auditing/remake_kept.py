"""Remakes the synthetic bundle and backup in `kept/`: `python -m tests.auditing.remake_kept`.

Every later release must read those of a released format, so run this only for a format that is not released yet.
"""

import asyncio
import json
import tempfile
from pathlib import Path

from graph_api.services.backups.backup import back_up
from graph_api.services.exports.bundling import bundle_of
from graph_api.services.log_key import verifier_key
from graph_api.settings import Settings
from graph_api.store.db.address import bolt_address
from graph_api.store.db.format import FORMAT
from graph_api.store.store import open_store
from tests.auditing.history import write_history
from tests.support.api import Api

KEPT = Path(__file__).with_name("kept")
KEPT_QUESTION = """{
  log { size origin rootHash }
  runs { nodes { digest rank evidenceLevel origins { excerpt } attestations { nodes { text standing } } } }
}"""


async def remake(address, settings):
    async with open_store(address, settings) as store:
        api = Api(store)
        history = await write_history(api)
        (KEPT / f"bundle-{FORMAT}.json").write_text(await bundle_of(store, await store.view(), history.best))
        (KEPT / f"bundle-{FORMAT}.pub").write_text(await verifier_key(store) + "\n")
        await back_up(store.database, KEPT / f"backup-{FORMAT}.tar.zst")
        (KEPT / f"backup-{FORMAT}.json").write_text(json.dumps(await api.data(KEPT_QUESTION), indent=1) + "\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        settings = Settings(data_dir=folder, neo4j_uri=None, neo4j_heap_mb=1024, deadline_seconds=120)
        with bolt_address(settings) as address:
            asyncio.run(remake(address, settings))
