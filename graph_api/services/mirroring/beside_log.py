"""Makes a mirror hold, of files, texts and names, exactly what its log says that anyone may read."""

from collections import defaultdict
from functools import partial

from graph_api.client.api import Api
from graph_api.progress import Progress
from graph_api.services.auditing.beside_log import fetch_files, fetch_texts, is_open, named_in
from graph_api.services.auditing.damage import Damage
from graph_api.services.auditing.snapshots import snapshot_problem
from graph_api.store.db.database import Database
from graph_api.store.db.files import destroy_files, keep_file
from graph_api.store.model import graph
from graph_api.store.model.graph import Kind
from graph_api.store.model.projection import Properties
from graph_api.store.private import restore_private
from graph_api.store.read.log import all_leaves
from graph_api.store.write.storage import Neo4jStorage


async def settle(database: Database, origin: Api, entries: range, progress: Progress) -> Damage | None:
    """For the nodes that these entries name. It goes by how they stand now, so it can be begun again.

    Returns the first thing that the origin did not give. What has to go is gone even then.
    """
    lacking, done = None, entries.start
    async for leaves in all_leaves(database, entries.stop, entries.start):
        named = defaultdict[Kind, set[str]](set)
        for kind, key in named_in(leaves):
            named[kind].add(key)
        for kind, keys in named.items():
            if kind is graph.SNAPSHOT:
                found = await _settle_files(database, origin, keys)
            else:
                found = await _settle_texts(database, origin, kind, keys)
            lacking = lacking or next(iter(found), None)
        progress("Fetching files and texts", done := done + len(leaves), entries.stop)
    return lacking


async def _settle_files(database: Database, origin: Api, digests: set[str]) -> list[Damage]:
    """The same bytes may be several senders' snapshots, and stay while one of those is public."""
    copies = await _stored(database, graph.SNAPSHOT, "digest", digests)
    public = {each["digest"]: each for each in copies if is_open(graph.SNAPSHOT, each)}
    wanted = [each for each in public.values() if await snapshot_problem(database, each)]
    await destroy_files(database, (digests - public.keys()) | {each["digest"] for each in wanted})
    return await fetch_files(origin, wanted, partial(keep_file, database, late=True))


async def _settle_texts(database: Database, origin: Api, kind: Kind, keys: set[str]) -> list[Damage]:
    nodes = await _stored(database, kind, kind.key, keys)
    if withheld := [node[kind.key] for node in nodes if "salt" in node and not is_open(kind, node)]:
        await restore_private(database, [{"label": kind.label, "key": key, "values": {}} for key in withheld])
    rows, found = await fetch_texts(
        origin, kind, [node for node in nodes if "salt" not in node and is_open(kind, node)]
    )
    if rows:
        await restore_private(database, rows)
    return found


async def _stored(database: Database, kind: Kind, name: str, values: set[str]) -> list[Properties]:
    """As a writer sees them: readers are still at the checkpoint before."""
    nodes = await database.transact(lambda transaction: Neo4jStorage(transaction).where(kind, name, list(values), {}))
    return [node.properties for node in nodes]
