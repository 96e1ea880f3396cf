"""Whatever people do, in any order, every position shows what a small model does, and the log replays to the same."""

import random
from contextlib import suppress
from dataclasses import dataclass

import pytest

from graph_api.ledger.leaves import read_leaf
from graph_api.services.auditing.audit import audit
from graph_api.store.private import dump_private, dump_rest, restore_private
from graph_api.store.store import Store, open_store
from graph_api.store.write.change import entry_of
from graph_api.store.write.writer import write
from tests.attestations.copies import graph_of, leaves_of
from tests.support import records as make
from tests.support.api import Api, wipe
from tests.support.cases import long_after
from tests.support.people import person

QUERY = """{
  runs { nodes { digest rank evidenceLevel attestations(first: 0) { totalCount } } }
  attestations(first: 100) { nodes {
    digest text standing signature endorserCount chain { digest } descendants(first: 0) { totalCount } } }
}"""
RUNS = [make.run(value, second=number) for number, value in enumerate([20, 10, 20, 30])]
VALUES = {run.digest: run.spec["timing"]["latencyNs"]["mean"] for run in RUNS}
NEVER = 10**9


@dataclass
class Said:
    kind: str
    subject: str
    author: str
    at: int
    text: str
    key: str | None
    passed: bool


class Model:
    """The present only: it knows nothing of timelines."""

    def __init__(self):
        self.runs, self.said, self.compromised = [], {}, {}
        self.retracted, self.superseded, self.hidden, self.erased = set(), {}, set(), set()

    def about(self, subject, kind):
        return [digest for digest, said in self.said.items() if (said.subject, said.kind) == (subject, kind)]

    def standing_about(self, subject, kind):
        return [each for each in self.about(subject, kind) if each not in self.hidden and not self.withdrawn(each)]

    def withdrawn(self, digest):
        return bool(self.about(digest, "WITHDRAW"))

    def distrusted(self, digest):
        return self.said[digest].at >= self.compromised.get(self.said[digest].key, NEVER)

    def chain(self, digest):
        return [*self.chain(self.said[digest].subject), digest] if digest in self.said else []

    def replaces(self, newer, older):
        return newer == older or (older in self.superseded and self.replaces(newer, self.superseded[older]))

    def allows(self, kind, subject, author):
        parent = self.said.get(subject)
        if kind == "WITHDRAW":
            return parent.author == author and parent.kind != "WITHDRAW" and not self.withdrawn(subject)
        return kind != "ENDORSE" or parent.author != author

    def run(self, digest):
        out = self.retracted | self.superseded.keys()
        ranked = [] if make.PROTOCOL.digest in out else [run for run in self.runs if run not in out]
        reruns = [
            self.said[each] for each in self.standing_about(digest, "CONTROLLED_RERUN") if not self.distrusted(each)
        ]
        return {
            "digest": digest,
            "rank": len({VALUES[run] for run in ranked if VALUES[run] <= VALUES[digest]}) if digest in ranked else None,
            "evidenceLevel": ["REPORTED", "VERIFIED", "REPLICATED"][
                len({said.author for said in reruns if said.passed})
            ],
            "attestations": {"totalCount": sum(said.subject == digest for said in self.said.values())},
        }

    def attestation(self, digest):
        standings = {
            "HIDDEN": digest in self.hidden,
            "WITHDRAWN": self.withdrawn(digest),
            "DISPUTED": self.standing_about(digest, "DISPUTE"),
            "ACTIVE": True,
        }
        signed = "KEY_COMPROMISED" if self.distrusted(digest) else "VALID"
        return {
            "digest": digest,
            "standing": next(name for name, holds in standings.items() if holds),
            "signature": signed if self.said[digest].key else "UNSIGNED",
            "endorserCount": len({self.said[each].author for each in self.standing_about(digest, "ENDORSE")}),
            "chain": [{"digest": each} for each in self.chain(digest)],
            "descendants": {"totalCount": sum(digest in self.chain(each)[:-1] for each in self.said)},
        }

    def answer(self):
        runs = [self.run(run.digest) for run in reversed(RUNS) if run.digest in self.runs]
        return runs, [self.attestation(digest) for digest in self.said]

    def with_todays_texts(self, answer):
        withheld = self.hidden | self.erased
        nodes = [
            each | {"text": None if each["digest"] in withheld else self.said[each["digest"]].text}
            for each in answer[1]
        ]
        return {"runs": {"nodes": answer[0]}, "attestations": {"nodes": nodes}}


class Story:
    """Each step does one thing to the store and the same to the model. With nothing to act on, it raises IndexError."""

    def __init__(self, api, seed, runners, maintainer):
        self.api, self.runners, self.maintainer = api, runners, maintainer
        self.random, self.model, self.size = random.Random(seed), Model(), 0

    async def arrive(self):
        run = self.random.choice(RUNS)
        await self.api.write(*make.facts(run))
        self.model.runs += [run.digest] * (run.digest not in self.model.runs)

    async def say(self, kind, subject, who, signed, outcome=None):
        text = f"Text {self.size}"
        name, given = "attest", {"kind": kind, "subject": subject, "text": text}
        if signed:
            name, given = "attestSigned", await who.signed(kind, subject, text, outcome=outcome)
        if not self.model.allows(kind, subject, who.id):
            await who.refused(name, **given)
            return
        said = Said(kind, subject, who.id, self.size, text, who.key_id if signed else None, outcome == "PASSED")
        self.model.said[await who.do(name, **given)] = said

    async def rerun(self):
        run, outcome = self.random.choice(self.model.runs[:2]), self.random.choice(["PASSED"] * 4 + ["FAILED"])
        await self.say("CONTROLLED_RERUN", run, self.random.choice(self.runners), True, outcome)

    async def respond(self):
        kind = self.random.choice(["REPLY", "ENDORSE", "DISPUTE", "DISPUTE", "WITHDRAW", "WITHDRAW"])
        subject = self.random.choice(list(self.model.said))
        await self.say(kind, subject, self.random.choice(self.runners), self.random.random() < 0.5)

    async def lose_key(self):
        who, since = self.random.choice(self.runners), self.random.randint(self.size // 2, self.size)
        key = self.random.choice([who.key_id, *self.model.compromised])
        await self.maintainer.do("declareKeyCompromised", key=key, since=since)
        self.model.compromised[key] = min(since, self.model.compromised.get(key, NEVER))
        if key == who.key_id:
            await who.do("retireKey", key=key)
            who.key_id = await who.new_key()

    async def redact(self):
        hidden = [digest for digest in self.model.said if digest in self.model.hidden]  # digests sort by chance
        target = self.random.choice([*self.model.said, *hidden * 5])
        if self.random.random() < 0.25:
            await self.maintainer.do("erase", target=target)
            self.model.erased.add(target)
        else:
            await self.maintainer.do("unhide" if target in self.model.hidden else "hide", target=target)
            self.model.hidden ^= {target}

    async def correct(self):
        target = self.random.choice([*self.model.runs, make.PROTOCOL.digest, *sorted(self.model.retracted) * 3])
        await self.maintainer.do(
            "reinstate" if target in self.model.retracted else "retract", target=target, reason="A"
        )
        self.model.retracted ^= {target}

    async def supersede(self):
        run, by = self.random.choice(self.model.runs), self.random.choice(self.model.runs)
        given = {"run": run, "by": by, "reason": f"Reason {self.size}"}
        if run in self.model.superseded or self.model.replaces(run, by):
            await self.maintainer.refused("supersede", **given)
        else:
            await self.maintainer.do("supersede", **given)
            self.model.superseded[run] = by

    async def report(self):
        run = self.random.choice(self.model.runs)
        report = await self.runners[0].do("report", run=run, text="Odd", contact="synthetic@example.org")
        await self.maintainer.do("resolveReport", report=report, outcome="UPHELD", reason="So")

    async def step(self):
        steps = [
            self.arrive,
            self.rerun,
            self.respond,
            self.lose_key,
            self.redact,
            self.correct,
            self.supersede,
            self.report,
        ]
        [step] = self.random.choices(steps, [4, 6, 10, 2, 4, 3, 1, 1])
        with suppress(IndexError):
            await step()


@pytest.mark.parametrize("seed", long_after(1, range(12)))
async def test_every_position_agrees_with_the_model_and_the_log_replays(api, scratch_server, runner, maintainer, seed):
    other = await person(api, "Second synthetic runner", "runner")
    other.key_id = await other.new_key()
    uncached = Api(Store(api.store.database, api.store.settings.model_copy(update={"cache_mb": 0})))
    story, history = Story(api, seed, [runner, other], maintainer), {}
    model = story.model
    story.size = await api.write(*make.facts(*make.PARENTS))
    for number in range(50):
        await (story.step() if number else story.arrive())
        story.size = (await api.store.view()).size
        history[story.size] = model.answer()
        earlier = story.random.choice(list(history)[:25])  # few enough that cached answers are asked for again
        assert await api.data(QUERY) == model.with_todays_texts(history[story.size])
        assert await api.data(QUERY, as_of=earlier) == model.with_todays_texts(history[earlier])
    assert len(model.said) > 5
    for size, answer in history.items():
        assert await uncached.data(QUERY, as_of=size) == model.with_todays_texts(answer)

    # The synthetic snapshot has no bytes to check.
    assert [each for each in (await audit(api.store)).damage if each.label != "Snapshot"] == []

    database = api.store.database
    leaves, graph = await leaves_of(database), await graph_of(database)
    private = [row for rows in (dump_private(database), dump_rest(database, story.size)) async for row in rows]
    await wipe(*scratch_server)
    async with open_store(*scratch_server) as copy:
        await write(copy.database, [entry_of(*read_leaf(leaf)) for leaf in leaves])
        await restore_private(copy.database, private)
        assert await leaves_of(copy.database) == leaves
        assert await graph_of(copy.database) == graph
        assert await Api(copy).data(QUERY) == model.with_todays_texts(model.answer())
