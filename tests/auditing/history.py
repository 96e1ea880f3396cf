"""A small synthetic store with every kind of fact in it."""

import gzip
from dataclasses import replace
from types import SimpleNamespace

from graph_api.importers.files import UpstreamFile
from graph_api.ledger.facts import ManifestFact, Origin, SnapshotFact, SourceFact
from graph_api.store.db.files import keep_file
from tests.support import records
from tests.support.people import person

TITLE = 'Synthetic "run" <b>&amp;</b> \\N ] --> `x`\n%%{init: {}}%% \x1b[2J 🚀'

QUESTIONS = """{
  log { size origin rootHash }
  runs(first: 100) { totalCount nodes {
    digest title rank evidenceLevel exclusions logIndex lineage(format: TURTLE, allAttestations: true)
    origins { excerpt locator snapshot { importedAt } }
    attestations { nodes { digest text standing author { name } } }
  } }
}"""


async def read_from_file(api, name, *manifests):
    """Writes the manifests as lines of a compressed file that is really kept."""
    lines = [manifest.text.encode() + b"\n" for manifest in manifests]
    file = UpstreamFile.from_bytes(gzip.compress(b"".join(lines), mtime=0), name)
    await keep_file(api.store.database, file)
    facts, start = [SnapshotFact(file.digest, file.size, name, "test", "1", "gzip", publisher="synthetic")], 0
    for number, (manifest, line) in enumerate(zip(manifests, lines, strict=True), 1):
        origin = Origin(file.digest, str(number), (start, start + len(line) - 1))
        facts.append(ManifestFact(manifest, origin, "synthetic" if manifest.kind == "ImplementationRevision" else None))
        start += len(line)
    await api.write(*facts)
    return file.digest


async def write_history(api):
    late = records.workload(2, of=records.operation("attention"))
    cheat = records.implementation("cheat", source=True)
    best, second, old = records.run(100, title=TITLE), records.run(200, second=1), records.run(300, second=2)
    cheated, early = records.run(1, of=cheat), records.run(50, on=late)
    await api.write(SourceFact("synthetic", "Synthetic data"))
    snapshot = await read_from_file(api, "a.jsonl.gz", *records.PARENTS, cheat, best, second, old, cheated, early)
    await read_from_file(api, "b.jsonl.gz", late, records.operation("attention"), best)
    await api.write(replace(records.correction("retraction", "Implementation", cheat.digest), reason="It cheats."))

    maintainer, runner = (
        await person(api, "Synthetic maintainer", "maintainer"),
        await person(api, "Synthetic runner", "runner"),
    )
    await maintainer.do("supersede", run=old.digest, by=second.digest, reason="Measured again.")
    retraction = await maintainer.do("retract", target=best.digest, reason="A mistake.")
    await maintainer.do("reinstate", target=best.digest, reason="It was none.")
    first_key = await runner.new_key()
    await runner.rerun(best.digest, text="First rerun.")
    await runner.do("declareKeyCompromised", key=first_key)
    await runner.new_key()
    rerun = await runner.rerun(best.digest, text="Second rerun.")
    dispute = await maintainer.attest("DISPUTE", rerun, "Wrong clocks.")
    secret = await runner.attest("REPLY", dispute, "An erased secret.")
    await runner.attest("WITHDRAW", secret)
    await maintainer.do("erase", target=secret)
    await maintainer.do("hide", target=await runner.attest("ENVIRONMENT_NOTE", second.digest, "Hidden."))
    report = await runner.do("report", run=best.digest, text="Look at this.", contact="runner@example.org")
    await maintainer.do("resolveReport", report=report, outcome="DISMISSED", reason="Looked.")
    runs = {"best": best, "second": second, "old": old, "cheated": cheated, "early": early}
    others = {"snapshot": snapshot, "rerun": rerun, "dispute": dispute, "retraction": retraction.partition(":")[2]}
    return SimpleNamespace(**{name: run.digest for name, run in runs.items()}, **others, report=report)
