"""Run by release 0.1: keeps a backup of a small synthetic store in which a publisher has lied."""

import asyncio
import json
import sys
from pathlib import Path

from graph_api.store.address import bolt_address
from graph_api.store.backups.backup import back_up
from graph_api.store.importing import import_outcomes

from graph_api.importers.files import UpstreamFile
from graph_api.importers.reading import ImportOptions, read_all
from graph_api.settings import read_settings
from graph_api.store.store import open_store
from tests.support import records
from tests.support.api import Api
from tests.support.people import person

RUN_ID = "01a00000-0000-7000-8000-000000000001"
TABLE = b"size,Triton,host\n4096,9.6,synthetic-host\n"
OPTIONS = ImportOptions(axis_column=("size",), value_column=("Triton",), unit="ms", gpu="T4", observed_at="2026-01-01")


def export(run, name, policy):
    """It gives the run the same id, whatever the run."""

    def named(manifest):
        return json.loads(records.manifest(manifest.kind, name, manifest.spec).text)

    code, unchecked = records.IMPLEMENTATION, run.digest
    record = {"run": named(run), "protocol": named(records.PROTOCOL), "environment": named(records.ENVIRONMENT)}
    keys = {"protocolKey": records.PROTOCOL.digest, "environmentKey": records.ENVIRONMENT.digest}
    keys |= {"runDigest": run.digest, "correctnessKey": unchecked, "comparisonKey": unchecked}
    project = named(records.manifest("SoftwareProject", name, {"name": name}))
    rows = {
        "sources": {"id": "s", "slug": "synthetic", "name": name, "policy": policy},
        "projects": {"id": "p", "slug": name, "name": name, "manifest": project},
        "implementations": {"projectId": "p", "implementationDigest": code.digest, "manifest": named(code)},
        "benchmark_runs": {"id": RUN_ID, "sourceId": "s", "manifest": record, **keys},
    }
    return "".join(json.dumps({"table": table, "row": row}) + "\n" for table, row in rows.items())


async def write(address, settings, backup):
    async with open_store(address, settings) as store:
        api = Api(store)
        liar, runner = await person(api, "Synthetic liar", "publisher"), await person(api, "Synthetic liar", "runner")
        lie = export(fake := records.run(1), "fake", {"license": "MIT"})
        await liar.do("publish", document=lie)
        await api.load(UpstreamFile.from_bytes(export(records.run(100), "real", {}).encode(), "export.jsonl"))
        await runner.new_key()
        await runner.rerun(fake.digest)
        maintainer = await person(api, "Synthetic maintainer", "maintainer")
        await maintainer.do("retract", target=UpstreamFile.from_bytes(lie.encode(), "").digest, reason="Synthetic")
        await liar.do("publish", document=lie + "\n")
        await import_outcomes(store, read_all([UpstreamFile.from_bytes(TABLE, "own.csv")], OPTIONS))
        [run] = (await api.data("{ runs(filter: {minEvidence: VERIFIED}) { nodes { rank } } }"))["runs"]["nodes"]
        assert run == {"rank": 1}
        await back_up(store.database, backup)


if __name__ == "__main__":
    with bolt_address(settings := read_settings()) as address:
        asyncio.run(write(address, settings, Path(sys.argv[1])))
