"""The synthetic store in `kept/`, node for node as release 0.1 wrote it. Its key and tokens guard nothing."""

import json
from base64 import b64decode
from compression import zstd
from pathlib import Path
from types import SimpleNamespace

from graph_api.services.auditing.audit import audit
from graph_api.services.log_key import checkpoint
from graph_api.services.tokens import caller_of, list_tokens
from graph_api.store.db.database import Database
from graph_api.store.db.indexes import Index, ensure_indexes
from tests.support.api import Api, wipe

BACKUP = Path(__file__).with_name("kept") / "backup.tar.zst"


def read(folder):
    """What `scripts/write_kept.py` has put there."""
    text = zstd.decompress((folder / "store.json.zst").read_bytes())
    kept = json.loads(text, object_hook=lambda each: b64decode(each["base64"]) if each.keys() == {"base64"} else each)
    return SimpleNamespace(**kept)


KEPT = read(BACKUP.parent)


def write_key(folder):
    """Returns the key's file."""
    for name, text in KEPT.files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return next(folder / name for name in KEPT.files if name.endswith("log.key"))


async def load(address, settings, *, indexes=False):
    await wipe(address, settings)
    write_key(settings.data_dir)
    database = Database(address)
    try:
        if indexes:
            await ensure_indexes(database, [Index(*each[:2], tuple(each[2]), *each[3:]) for each in KEPT.indexes])
        text = """UNWIND $nodes AS row CREATE (node:$(row[1])) SET node = row[2] RETURN row[0], elementId(node)"""
        ids = dict(await database.rows(text, {"nodes": KEPT.nodes}))
        text = """UNWIND $edges AS row MATCH (from), (to) WHERE elementId(from) = row[0] AND elementId(to) = row[2]
          CREATE (from)-[edge:$(row[1])]->(to) SET edge = row[3]"""
        await database.rows(text, {"edges": [[ids[a], type_, ids[b], rest] for a, type_, b, rest in KEPT.edges]})
    finally:
        await database.close()


async def assert_whole(store, positions=(-1,), kept=KEPT):
    api, maintainer = Api(store), await caller_of(store, kept.token)
    for position in positions:
        answer = kept.answers[position]
        assert await api.data(kept.question, as_of=answer["log"]["size"], caller=maintainer) == answer
    tokens = [properties["hash"][:12] for _, label, properties in kept.nodes if label == "Token"]
    assert sorted(token.id for token in await list_tokens(store)) == sorted(tokens)
    assert await checkpoint(store) == kept.checkpoint
    assert (await audit(store, kept.checkpoint)).damage == []
