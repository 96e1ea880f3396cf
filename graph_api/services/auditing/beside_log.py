"""What a server shows to anyone and its log holds only hashes of: files' bytes, and people's texts and names.

Whether a thing is public is read from the log, never from the server, so a token changes nothing of what is fetched.
"""

import asyncio
import tempfile
from collections.abc import Awaitable, Callable, Collection, Iterable, Iterator, Sequence
from pathlib import Path

from graph_api.client.api import BUSY, Api
from graph_api.client.snapshots import download
from graph_api.errors import ExpectedError
from graph_api.importers.files import UpstreamFile
from graph_api.ledger import facts
from graph_api.ledger.attestations import attestation_digest
from graph_api.ledger.leaves import kind_of, read_leaf
from graph_api.services.auditing.damage import Damage
from graph_api.store.model import graph
from graph_api.store.model.graph import Kind
from graph_api.store.model.moderation import is_shown, report_digest
from graph_api.store.model.projection import Properties
from graph_api.store.private import SEALED, Row, faults_of

KINDS = (graph.SNAPSHOT, graph.ATTESTATION, graph.REPORT, graph.ACTOR)
REDACTION = facts.RedactionFact.KIND

_FACTS = (facts.SnapshotFact.KIND, facts.AttestationFact.KIND, facts.ReportFact.KIND, facts.ActorFact.KIND, REDACTION)
_FILES_AT_ONCE = 4
_TEXTS_AT_ONCE = 200


def is_open(kind: Kind, node: Properties) -> bool:
    """Whether the node has such a part, and anyone may read it. `node` is as stored at the end of the log."""
    if kind is graph.SNAPSHOT:
        return is_shown(node) and node.get("publicAt") is not None
    return kind in KINDS and is_shown(node) and any(node.get(hashed) for *_, hashed in SEALED[kind.label])


def named_in(leaves: Iterable[bytes], kinds: Collection[str] = _FACTS) -> Iterator[tuple[Kind, str]]:
    """The nodes whose parts these entries bring, withhold or show again. A snapshot is named by its digest."""
    for leaf in leaves:
        match read_leaf(leaf).fact if kind_of(leaf) in kinds else None:
            case facts.SnapshotFact(digest=digest):
                yield graph.SNAPSHOT, digest
            case facts.AttestationFact() as fact:
                yield graph.ATTESTATION, attestation_digest(fact)
            case facts.ReportFact() as fact:
                yield graph.REPORT, report_digest(fact)
            case facts.ActorFact(id=key):
                yield graph.ACTOR, key
            case facts.RedactionFact(target_label=graph.SNAPSHOT.label, target=key):
                yield graph.SNAPSHOT, facts.digest_in(key)
            case facts.RedactionFact(target_label=label, target=key) if graph.KINDS.get(label) in KINDS:
                yield graph.KINDS[label], key


async def fetch_files(
    api: Api, snapshots: Sequence[Properties], keep: Callable[[UpstreamFile], Awaitable[None]] | None = None
) -> list[Damage]:
    """Gives `keep` each file that hashes to its digest, and returns what is wrong with the others."""
    waiting = iter({each["digest"]: each["size"] for each in snapshots if each["size"]}.items())
    found = []

    async def work(path: Path) -> None:
        for digest, size in waiting:
            try:
                with path.open("wb") as file:
                    await download(api, digest, size, file)
            except ExpectedError as error:
                if error.code in BUSY:  # a lost connection is how a server ends a file that it finds damaged
                    raise
                problem = f"the log says that its bytes are public, and they are not served: {error.message}"
                found.append(Damage(graph.SNAPSHOT.label, digest, problem.rstrip(".")))
            else:
                if keep:
                    await keep(UpstreamFile.from_path(path))

    with tempfile.TemporaryDirectory(prefix="graph-api-") as folder:
        workers = [work(Path(folder, str(number))) for number in range(_FILES_AT_ONCE)]
        for error in filter(None, await asyncio.gather(*workers, return_exceptions=True)):
            raise error
    return found


async def fetch_texts(api: Api, kind: Kind, nodes: Sequence[Properties]) -> tuple[list[Row], list[Damage]]:
    """The private rows whose text and salt give the log's hash, and what is wrong with the others."""
    name, salt, _ = SEALED[kind.label][0]  # a report's second is its contact, which is for maintainers
    query = f"query($ids: [ID!]!) {{ nodes(ids: $ids) {{ ... on {kind.label} {{ {name} {salt} }} }} }}"
    rows, found = [], []
    for start in range(0, len(nodes), _TEXTS_AT_ONCE):
        page = nodes[start : start + _TEXTS_AT_ONCE]
        answers = (await api.ask(query, ids=[f"{kind.label}:{node[kind.key]}" for node in page])).get("nodes")
        if not isinstance(answers, list) or len(answers) != len(page):
            raise ExpectedError("SERVER_ERROR", f"Expected an answer for each of {len(page)} nodes, found another.")
        for node, answer in zip(page, answers, strict=True):
            values = {each: answer.get(each) if isinstance(answer, dict) else None for each in (name, salt)}
            if fault := faults_of(kind.label, node | values).get(name):
                found.append(Damage(kind.label, node[kind.key], f"its `{name}` is {fault}"))
            else:
                rows.append({"label": kind.label, "key": node[kind.key], "values": values})
    return rows, found
