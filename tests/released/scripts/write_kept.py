"""Run by release 0.1: writes a small synthetic store, and keeps every node of it, its key and its answers."""

import asyncio
import json
import sys
from base64 import b64encode
from pathlib import Path

import zstandard
from graph_api.store.address import bolt_address
from graph_api.store.backups.backup import back_up
from graph_api.store.log_key import checkpoint
from graph_api.store.tokens import create_token, revoke_tokens

from graph_api.policy.roles import Role
from graph_api.settings import read_settings
from graph_api.store.store import open_store
from tests.auditing.history import read_from_file, write_history
from tests.support import records
from tests.support.api import Api
from tests.support.people import person

QUESTION = """{
  log { size origin rootHash verifierKey }
  runs(first: 100) { totalCount nodes {
    digest title rank evidenceLevel exclusions logIndex environment { product }
    origins { excerpt locator snapshot { importedAt } }
    attestations { nodes { digest text standing author { name } } }
  } }
  leaders { nodes { digest } }
  reports { nodes { digest text contact author { name } } }
}"""


async def write(address, settings, folder, catalogue=None, last_question=None):
    async with open_store(address, settings) as store:
        api = Api(store)
        history = await write_history(api)
        odd = records.environment("Synthetic \0 GPU")
        await read_from_file(api, "c.jsonl.gz", odd, records.run(70, within=odd))
        leaver = await person(api, "Synthetic leaver")
        report = await leaver.do("report", run=history.old, text="An erased report.", contact="leaver@example.org")
        await leaver.do("report", run=history.second, text="An open report.", contact="open@example.org")
        maintainer = await person(api, "Synthetic maintainer", "maintainer")
        await maintainer.do("erase", target=report)
        await maintainer.do("erase", target=leaver.id)
        token, revoked = [await create_token(store, "Synthetic maintainer", Role.MAINTAINER) for _ in range(2)]
        await revoke_tokens(store, revoked)
        size, note = (await store.view()).size, await checkpoint(store)
        answers = [await api.data(QUESTION, as_of=at, caller=maintainer.caller) for at in range(size + 1)]
        await back_up(store.database, folder / "backup.tar.zst")

        async def rows(text):
            return await store.database.rows(text, {})

        kept = {
            "token": token,
            "revoked": revoked,
            "checkpoint": note,
            "question": QUESTION,
            "answers": answers,
            "files": {
                path.relative_to(settings.data_dir).as_posix(): path.read_text()
                for path in settings.data_dir.glob("log/*/*")
            },
            "indexes": await rows(
                "SHOW INDEXES YIELD * WHERE type <> 'LOOKUP' RETURN name, labelsOrTypes[0], properties, "
                "CASE WHEN owningConstraint IS NULL THEN type ELSE 'UNIQUE' END, entityType"
            ),
            "nodes": await rows("MATCH (node) RETURN id(node), labels(node)[0], properties(node)"),
            "edges": await rows("MATCH (from)-[edge]->(to) RETURN id(from), type(edge), id(to), properties(edge)"),
        }
        if catalogue:
            await api.load(Path(catalogue))
            kept |= {"checkpoint": await checkpoint(store), "head": await api.data(last_question)}
    text = json.dumps(kept, default=lambda data: {"base64": b64encode(data).decode()})
    (folder / "store.json.zst").write_bytes(zstandard.compress(text.encode(), 19))


if __name__ == "__main__":
    with bolt_address(settings := read_settings()) as address:
        asyncio.run(write(address, settings, Path(sys.argv[1]), *sys.argv[2:]))
