"""The API of a real store, called in process."""

import json
import shutil

from graph_api.importers.reading import ImportOptions, read_all
from graph_api.schema.engine import Engine, Request
from graph_api.services.importing import import_outcomes
from graph_api.store.db.database import Database


class Api:
    def __init__(self, store):
        self.store = store
        self.engine = Engine(store)

    async def answer(self, query, variables=None, *, as_of=None, caller=None):
        request = Request(query, variables, as_of=None if as_of is None else str(as_of), caller=caller)
        return json.loads((await self.engine.answer(request)).body)

    async def data(self, query, variables=None, **options):
        answer = await self.answer(query, variables, **options)
        assert "errors" not in answer, answer["errors"]
        return answer["data"]

    async def error(self, query, variables=None, **options):
        [error] = (await self.answer(query, variables, **options))["errors"]
        return {"message": error["message"], **error["extensions"]}

    async def pages(self, query, *path, **variables):
        """Every node of the connection at `path`. The query takes `$after` and selects `pageInfo` and `nodes`."""
        nodes, after = [], None
        while True:
            page = await self.data(query, variables | {"after": after})
            for key in path:
                page = page[key]
            nodes += page["nodes"]
            if not page["pageInfo"]["hasNextPage"]:
                return nodes
            after = page["pageInfo"]["endCursor"]

    async def load(self, *inputs, dry_run=False):
        return await import_outcomes(self.store, read_all(inputs, ImportOptions()), dry_run=dry_run)

    async def write(self, *facts):
        """Returns the log size after the write."""
        return (await self.store.write(facts)).size


async def wipe(address, settings):
    """Leaves the database without data, and the data folder with nothing but the server."""
    database = Database(address)
    try:
        # Relationships go first: one protocol can have more than a transaction may hold.
        for pattern in ("()-[part]->()", "(part)"):
            await database.rows(f"MATCH {pattern} CALL (part) {{ DELETE part }} IN TRANSACTIONS OF 5000 ROWS", {})
    finally:
        await database.close()
    for path in settings.data_dir.iterdir():
        if path.name != "neo4j":
            shutil.rmtree(path) if path.is_dir() else path.unlink()
