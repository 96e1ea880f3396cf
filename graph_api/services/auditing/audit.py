"""Checks the whole store against its log, while writers go on.

A node that differs from what the log gives is only a suspect, since a writer may have changed it since the audit
began. Suspects are looked at again once the replay has caught up, and a last time under the writers' lock.
"""

import asyncio
from base64 import b64encode
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial

import orjson

from graph_api.errors import ExpectedError
from graph_api.ledger.checkpoint import Checkpoint, VerifierKey
from graph_api.ledger.cosignatures import Cosignature
from graph_api.services.auditing import comparing
from graph_api.services.auditing.beside_log import is_open
from graph_api.services.auditing.comparing import Stored
from graph_api.services.auditing.damage import Damage, differences
from graph_api.services.auditing.replay import replay_all
from graph_api.services.auditing.scratch import Scratch
from graph_api.services.auditing.snapshots import snapshot_problem
from graph_api.services.auditing.tree import Tree
from graph_api.services.log_key import KeyFolder
from graph_api.store.db.database import Database, Transaction
from graph_api.store.db.statements import statement
from graph_api.store.model import graph
from graph_api.store.model.graph import Kind
from graph_api.store.read.log import LogIdentity, identity_of_log
from graph_api.store.store import Store
from graph_api.store.views.registry import NODE_KINDS
from graph_api.store.write.lock import LogEnd, under_lock

MOST_DAMAGE_KEPT = 10_000

Progress = Callable[[str, int, int], None]  # a stage, how much of it is done, and of how much


@dataclass
class Report:
    origin: str
    size: int
    root_hash: str = ""
    checkpoints: dict[str, int] = field(default_factory=dict)  # the size of each that the log was held to
    nodes: Counter[str] = field(default_factory=Counter)
    damaged: int = 0
    damage: list[Damage] = field(default_factory=list)  # the first `MOST_DAMAGE_KEPT`
    # Only an audit from outside has the rest.
    note: str | None = None  # the checkpoint that it was made at
    cosignatures: Sequence[Cosignature] = ()
    public_snapshots: int = 0
    finished: bool = True  # not if the log itself failed, or the server stopped answering

    def add(self, damage: Damage) -> None:
        self.damaged += 1
        if len(self.damage) < MOST_DAMAGE_KEPT:
            self.damage.append(damage)


async def audit(
    store: Store,
    since: str | None = None,
    key: VerifierKey | None = None,
    progress: Progress = lambda stage, done, total: None,
) -> Report:
    """`since` is a checkpoint that the auditor kept. It must be signed by `key`, or else by the log's present key."""
    log = await identity_of_log(store.database)
    report = Report(log.origin, log.size)
    checkpoints = _checkpoints(KeyFolder(store.settings.data_dir, log.origin), log, since, key, report)
    report.size = (await identity_of_log(store.database)).size  # read after the checkpoints, so it is not behind them
    scratch = Scratch()
    with closing(scratch.sql):
        tree = Tree(store.database, list(checkpoints.values()), report.add)
        await _Audit(store.database, scratch, tree, report, progress, bool(log.mirror_of)).run()
    for name, checkpoint in checkpoints.items():
        report.checkpoints[name] = checkpoint.size
        if checkpoint.size > tree.size:
            report.add(Damage("Log", "", f"it was cut: {name} has {checkpoint.size} entries, and it has {tree.size}"))
        elif tree.roots[checkpoint.size] != checkpoint.root:
            report.add(Damage("Log", "", f"it was rewritten: its first {checkpoint.size} entries contradict {name}"))
    return report


def _checkpoints(
    folder: KeyFolder, log: LogIdentity, since: str | None, key: VerifierKey | None, report: Report
) -> dict[str, Checkpoint]:
    checkpoints = {}
    signer = folder.signer()
    if signer and (last := folder.last_checkpoint(signer)):
        checkpoints["the data folder's last checkpoint"] = last
    if since is not None:
        key = key or (VerifierKey.parse(log.verifier_key) if log.verifier_key else None)
        if key is None:
            raise ExpectedError("BAD_CHECKPOINT", "This log has signed no checkpoint yet. Give --log-key as well.")
        checkpoints["the given checkpoint"] = key.open(since)
        if key.origin != log.origin:
            report.add(Damage("Log", "", f"its origin is {log.origin!r}, and the given checkpoint's {key.origin!r}"))
    return checkpoints


@dataclass
class _Audit:
    database: Database
    scratch: Scratch
    tree: Tree
    report: Report
    progress: Progress
    mirror: bool  # which holds nothing private

    async def run(self) -> None:
        await self._replay_to(self.report.size, self.progress)
        self.report.root_hash = b64encode(self.tree.frontier.root()).decode()
        await self._check_snapshots()
        await self._find_suspects()
        await self._replay_to((await identity_of_log(self.database)).size)
        for kind, keys in self._suspects():
            cleared = set(keys) - {damage.key for damage in await self._compare(kind, keys)}
            self._mark("DELETE FROM suspects WHERE label = ? AND key = ?", kind, cleared)
        for kind, keys in self._suspects():
            await self._while_writers_wait(partial(self._confirm, kind, keys))
        if await comparing.strays(self.database, 1):
            await self._while_writers_wait(self._confirm_strays)
        await self._while_writers_wait(self._check_ends)

    async def _replay_to(self, size: int, progress: Progress | None = None) -> None:
        async def batches() -> AsyncIterator[list[tuple[int, bytes]]]:
            async for leaves in self.tree.read_to(size):
                yield leaves
                if progress:
                    progress("Replaying the log", self.tree.size, size)

        if size > self.tree.size:
            await replay_all(self.scratch, self.report.origin, batches(), self.report.add)

    async def _check_snapshots(self) -> None:
        """Their bytes are written before their facts and never change, so these findings need no second look."""
        for digests in self.scratch.keys(graph.SNAPSHOT):
            for done, (digest, snapshot, _) in enumerate(self.scratch.read(graph.SNAPSHOT, digests), 1):
                held = "size" in snapshot and (not self.mirror or is_open(graph.SNAPSHOT, snapshot))
                if held and (problem := await snapshot_problem(self.database, snapshot)):
                    self.report.add(Damage(graph.SNAPSHOT.label, digest, problem))
                self.progress("Hashing snapshots", done, len(digests))

    async def _find_suspects(self) -> None:
        suspect = partial(self._mark, "INSERT OR IGNORE INTO suspects VALUES (?, ?)")
        self.report.nodes.update(dict(self.scratch.sql.execute("SELECT label, count(*) FROM nodes GROUP BY label")))
        done = 0
        async for stored in self._all_expected():
            suspect(stored.kind, [damage.key for damage in comparing.compare(self.scratch, stored, self.mirror)])
            done += len(stored.keys)
            self.progress("Comparing the graph", done, self.report.nodes.total())
        for kind in NODE_KINDS:
            async for keys in comparing.stored_keys(self.database, kind):
                suspect(kind, self.scratch.lacking(kind, keys))

    async def _all_expected(self) -> AsyncIterator[Stored]:
        """Neo4j reads each page while the one before is being compared."""
        reading = None
        for kind in NODE_KINDS:
            for keys in self.scratch.keys(kind):
                stored = reading and await reading
                reading = asyncio.create_task(comparing.fetch(self.database, kind, keys))
                await asyncio.sleep(0.001)  # lets the request go out
                if stored:
                    yield stored
        if reading:
            yield await reading

    def _suspects(self) -> Iterator[tuple[Kind, list[str]]]:
        for kind in NODE_KINDS:
            for keys in self.scratch.keys(kind, "suspects"):
                yield kind, keys

    def _mark(self, change: str, kind: Kind, keys: Iterable[str]) -> None:
        self.scratch.sql.executemany(change, [(kind.label, key) for key in keys])

    async def _compare(self, kind: Kind, keys: Sequence[str]) -> list[Damage]:
        return list(comparing.compare(self.scratch, await comparing.fetch(self.database, kind, keys), self.mirror))

    async def _while_writers_wait(self, check: Callable[[LogEnd], Awaitable[list[Damage]]]) -> None:
        async def work(transaction: Transaction, end: LogEnd) -> list[Damage]:
            await self._replay_to(end.size)
            return await check(end)

        for damage in await under_lock(self.database, work):
            self.report.add(damage)

    async def _confirm(self, kind: Kind, keys: Sequence[str], end: LogEnd) -> list[Damage]:
        return await self._compare(kind, keys)

    async def _confirm_strays(self, end: LogEnd) -> list[Damage]:
        """A node of a commit that is half seen can lack its label or key."""
        return await comparing.strays(self.database, MOST_DAMAGE_KEPT)

    async def _check_ends(self, end: LogEnd) -> list[Damage]:
        tree = self.tree
        [[head, segments, ends]] = await self.database.rows(statement("audit/ends"), {})
        problems = []
        if head > end.size or ends != 2:
            problems.append(f"its head, at {head}, does not go with its end, at {end.size}")
        if segments != tree.segments:
            problems.append(f"{segments - tree.segments} of its segments lie outside its {tree.size} entries")
        if tree.whole:
            wanted = {"size": tree.size, "frontier": tree.frontier.packed, "counts": self.scratch.counts}
            stored = {"size": end.size, "frontier": end.frontier or b"", "counts": orjson.loads(end.counts)}
            problems += [f"at its end, {problem}" for problem in differences(wanted, stored)]
        return [Damage("Log", "", problem) for problem in problems]
