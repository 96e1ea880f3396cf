"""Run by release 0.1: writes the export with synthetic corrections and attestations, and keeps all its answers."""

import asyncio
import json
import random
import sys
from pathlib import Path

import zstandard
from graph_api.store.address import bolt_address
from graph_api.store.backups.backup import back_up
from graph_api.store.importing import import_outcomes
from graph_api.store.tokens import create_token
from questions import answer, questions

from graph_api.importers.files import UpstreamFile
from graph_api.importers.reading import ImportOptions, read_all
from graph_api.ledger.facts import ManifestFact
from graph_api.policy.roles import Role
from graph_api.settings import read_settings
from graph_api.store.store import open_store
from tests.auditing.history import read_from_file, write_history
from tests.support import records
from tests.support.api import Api
from tests.support.people import person
from tests.support.serving import serving

ROUNDS = 3
chance = random.Random(0)


def kind_of(outcome):
    return outcome.manifest.kind if isinstance(outcome, ManifestFact) else None


def spec_of(fact):
    return json.loads(fact.manifest.text)["spec"]


def rounds_of(export, percent):
    """The runs of some workloads, so that groups stay whole. A few of their parents come only after them."""
    outcomes = list(read_all([export], ImportOptions()))
    runs = [each for each in outcomes if kind_of(each) == "BenchmarkRun"]
    runs = [run for run in runs if int(spec_of(run)["workloadDigest"][-6:], 16) % 100 < percent]
    named = {value for run in runs for value in spec_of(run).values() if isinstance(value, str)}
    first, late = [], []
    for each in outcomes:
        if kind_of(each) in ("ImplementationRevision", "WorkloadCase", "ExecutionEnvironment", "BenchmarkProtocol"):
            if each.manifest.digest in named:
                (late if chance.random() < 0.1 else first).append(each)
        elif kind_of(each) != "BenchmarkRun":
            (late if getattr(each, "KIND", None) == "correction" else first).append(each)
    chance.shuffle(runs)
    rounds = [runs[number::ROUNDS] for number in range(ROUNDS)]
    return [first + rounds[0], *rounds[1:-1], rounds[-1] + late]


def strict_runs(number):
    """The export has no group that is ranked strictly."""
    for second in range(number * 30, number * 30 + 30):
        value, width = chance.randint(100, 160), chance.choice([0, 2, 9])
        status, interval = chance.choice(["passed"] * 9 + ["timeout"]), width and (value - width, value + width)
        yield records.run(value, second=second + 10, interval=interval, source=None, status=status, logs=second % 2)


async def act(api, people, runs, said, retracted):
    """One thing that people do. A refusal, such as of a second supersession, is as good as a pause."""
    maintainer, somebody, run = people[0], chance.choice(people), chance.choice(runs)
    deed = chance.choice(["retract"] * 2 + ["reinstate", "supersede", "rerun", "rerun", "attest", "respond", "other"])
    if deed == "retract":
        spec = (await api.data("query($ref: String!) { run(ref: $ref) { manifest } }", {"ref": run}))["run"]["manifest"]
        parents = [spec["spec"][f"{name}Digest"] for name in ("implementation", "protocol", "environment")]
        retracted.append(target := chance.choice([run, run, run, parents[0], parents[0], chance.choice(parents)]))
        await maintainer.send("retract", target=target, reason="Synthetic")
    elif deed == "reinstate" and retracted:
        await maintainer.send("reinstate", target=retracted.pop(chance.randrange(len(retracted))), reason="Synthetic")
    elif deed == "supersede":
        await maintainer.send("supersede", run=run, by=chance.choice(runs), reason="Synthetic")
    elif deed == "rerun":
        for runner in people[1 : chance.choice([2, 3])]:
            said.append(await runner.rerun(run, chance.choice(["PASSED"] * 3 + ["FAILED"]), "Synthetic rerun"))
    elif deed == "attest" or not said:
        kind = chance.choice(["REPRODUCED", "COULD_NOT_REPRODUCE", "REGRESSION_OBSERVED", "ENVIRONMENT_NOTE"])
        said.append(await somebody.attest(kind, run, f"Synthetic {len(said)}"))
    elif deed == "respond":
        for kind in chance.choices(["REPLY", "ENDORSE", "DISPUTE", "DISPUTE", "WITHDRAW"], k=4):
            text = f"Synthetic {len(said)}" if kind in ("REPLY", "DISPUTE") else None
            sent = await chance.choice(people).send("attest", kind=kind, subject=chance.choice(said[-3:]), text=text)
            said += [sent["attestation"]["digest"]] if sent["attestation"] else []
    else:
        await maintainer.send(chance.choice(["hide", "erase"]), target=chance.choice(said))
        await somebody.send("report", run=run, text=f"Synthetic {len(said)}", contact="someone@example.org")


async def write(store, export, percent):
    """Returns the runs that people acted on, and the log sizes to ask at."""
    api, subjects, positions, said, retracted = Api(store), [], {0}, [], []
    await write_history(api)
    people = [await person(api, "Synthetic keeper", "maintainer")]
    people += [await person(api, f"Synthetic runner {number}", "runner") for number in range(2)]
    keys = [await runner.new_key() for runner in people[1:]]
    for number, outcomes in enumerate(rounds_of(export, percent)):
        before = (await store.view()).size
        await read_from_file(api, f"strict-{number}.jsonl.gz", *(strict := list(strict_runs(number))))
        size = (await import_outcomes(store, iter(outcomes))).log_size
        positions |= {size, *chance.sample(range(before, size), 3)}
        leaders = (await api.data("{ leaders(first: 200) { nodes { digest } } }"))["leaders"]["nodes"]
        runs = [each.manifest.digest for each in outcomes if kind_of(each) == "BenchmarkRun"]
        subjects += chance.sample(runs, 6) + chance.sample([each["digest"] for each in leaders], 6)
        subjects += [run.digest for run in chance.sample(strict, 3)]
        for step in range(1, 41):
            await act(api, people, subjects, said, retracted)
            if step % 10 == 0:
                positions.add((await store.view()).size)
    await people[1].do("declareKeyCompromised", key=keys[0])
    snapshot = UpstreamFile.from_path(export).digest
    await people[0].do("retract", target=snapshot, reason="Synthetic")
    positions.add((await store.view()).size)
    await people[0].do("reinstate", target=snapshot, reason="Synthetic")
    return subjects, sorted(positions | {(await store.view()).size})


async def main(address, settings, export, percent, folder):
    async with open_store(address, settings) as store:
        subjects, positions = await write(store, export, percent)
        token = await create_token(store, "Synthetic keeper", Role.MAINTAINER)
        await back_up(store.database, folder / "backup.tar.zst")
    with serving(settings, max_cost=10**7) as server:
        answers = [[each, answer(server, token, *each)] for each in questions(server, subjects, positions)]
    kept = json.dumps({"token": token, "answers": answers})
    (folder / "answers.json.zst").write_bytes(zstandard.compress(kept.encode()))


if __name__ == "__main__":
    with bolt_address(settings := read_settings()) as address:
        asyncio.run(main(address, settings, Path(sys.argv[1]), int(sys.argv[2]), Path(sys.argv[3])))
