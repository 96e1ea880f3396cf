"""Checks a server from another machine. Only the pinned key is trusted: the graph is derived here, from the leaves."""

from base64 import b64encode
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import aclosing, closing
from pathlib import Path

from graph_api.client.log import RemoteLog
from graph_api.client.server import Server
from graph_api.errors import ExpectedError
from graph_api.ledger.checkpoint import VerifierKey
from graph_api.ledger.cosignatures import WitnessKey, require_cosignatures
from graph_api.ledger.leaves import in_batches
from graph_api.progress import Progress, silent
from graph_api.services.auditing import beside_log, served
from graph_api.services.auditing.audit import Report
from graph_api.services.auditing.damage import Damage, failure
from graph_api.services.auditing.replay import replay_all
from graph_api.services.auditing.scratch import Scratch
from graph_api.services.watching import Watch
from graph_api.store.model import graph

# These say that the log is not what it should be. Any other error says only that the audit could not be made.
_OF_THE_LOG = {"BAD_CHECKPOINT", "BAD_SIGNATURE", "BAD_PROOF", "LOG_CONTRADICTED", "LOG_DAMAGED", "NOT_WITNESSED"}


async def audit_server(
    server: Server,
    key: VerifierKey,
    data_dir: Path,
    since: str | None = None,
    witnesses: Sequence[WitnessKey] = (),
    progress: Progress = silent,
) -> Report:
    """`since` is a checkpoint that the auditor kept. The one that an earlier audit left in `data_dir` counts too."""
    watch = Watch(data_dir, key, witnesses)
    named = {"the checkpoint of the last audit": watch.last_audited(), "the given checkpoint": since}
    earlier = {name: note for name, note in named.items() if note is not None}
    report = Report(key.origin, 0, checkpoints={name: key.open(note).size for name, note in earlier.items()})
    try:
        log = await watch.open(server, earlier.values())
        watch.remember_audited(log.note)
        report.size, report.root_hash = log.checkpoint.size, b64encode(log.checkpoint.root).decode()
        report.note, report.cosignatures = log.note, require_cosignatures(log.note, witnesses)
        scratch = Scratch()
        with closing(scratch.sql):
            async with aclosing(log.leaves()) as tiles:
                await replay_all(scratch, key.origin, _numbered(tiles, report.size, progress), report.add)
            await served.compare(server, scratch, report, progress)
            lacking = await _check_beside_log(server, scratch, report, progress)
        if lacking:
            later = await Watch(data_dir, key).open(server, [log.note])
            for damage in await _unless_withheld(lacking, later, report.size):
                report.add(damage)
    except ExpectedError as error:
        if error.code in _OF_THE_LOG:
            report.add(failure("Log", error))
        elif report.damaged:  # a server must not bury what was found by hanging up
            report.add(failure("Audit", error, "it could not be finished: "))
        else:
            raise
        report.finished = False
    return report


async def _numbered(
    tiles: AsyncIterator[list[bytes]], size: int, progress: Progress
) -> AsyncIterator[list[tuple[int, bytes]]]:
    done = 0
    async for leaves in in_batches(tiles):
        yield list(enumerate(leaves, done))
        progress("Replaying the log", done := done + len(leaves), size)


async def _check_beside_log(server: Server, scratch: Scratch, report: Report, progress: Progress) -> dict[str, Damage]:
    """What the server should show to anyone and does not, by key."""
    lacking = {}
    for kind in beside_log.KINDS:
        done = 0
        for keys in scratch.keys(kind):
            shown = [node for _, node, _ in scratch.read(kind, keys) if beside_log.is_open(kind, node)]
            if kind is graph.SNAPSHOT:
                report.public_snapshots += len(shown)
                found = await beside_log.fetch_files(server, shown)
            else:
                _, found = await beside_log.fetch_texts(server, kind, shown)
            lacking.update({damage.key: damage for damage in found})
            progress("Hashing files and texts", done := done + len(keys), max(done, scratch.counts.get(kind.label, 0)))
    return lacking


async def _unless_withheld(lacking: Mapping[str, Damage], later: RemoteLog, size: int) -> list[Damage]:
    """Hiding and erasing hold at every position, so an entry made during the audit can account for a refusal."""
    left = dict(lacking)
    async for leaves in later.leaves(size):
        for _, key in beside_log.named_in(leaves, kinds=[beside_log.REDACTION]):
            left.pop(key, None)
    return list(left.values())
