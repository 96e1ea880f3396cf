"""Synthetic attestations for the stores."""

from collections.abc import Sequence
from typing import Any

from benchmarks.stores import Neo4j
from graph_api.errors import ExpectedError
from graph_api.ledger.attestations import attestation_digest
from graph_api.services.contributing.attesting import unsigned_entry
from graph_api.services.tokens import actor_named
from graph_api.store.write.change import Entry
from graph_api.store.write.writer import write

_CHAINS, _DEPTH = 200, 20
_AUTHORS = 10
_BATCH = 1000


def add_chains(neo4j: Neo4j, runs: Sequence[str]) -> dict[str, list[str]]:
    """One on each of the first runs. Returns their keys."""
    authors, discussed = _authors(neo4j), list(runs[:_CHAINS])
    entries, ends = [], []
    for subject in discussed:
        for depth in range(_DEPTH):
            kind = "REPLY" if depth else "REPRODUCED"
            entries.append(unsigned_entry(authors[depth % _AUTHORS], subject, kind, _text(len(entries))))
            subject = attestation_digest(entries[-1].fact)
        ends.append(subject)
    _write(neo4j, entries)
    return {"chainEnd": ends, "discussedRun": discussed}


def add_crowd(neo4j: Neo4j, run: str, count: int) -> None:
    authors = _authors(neo4j)
    _write(neo4j, [unsigned_entry(authors[n % _AUTHORS], run, "ENVIRONMENT_NOTE", _text(n)) for n in range(count)])


def _authors(neo4j: Neo4j) -> list[str]:
    return [neo4j.run(actor_named(neo4j.store, f"Synthetic author {number}")) for number in range(_AUTHORS)]


def _text(number: int) -> str:
    return f"Synthetic remark {number}, written for a benchmark. Nobody ran this kernel again."


def _write(neo4j: Neo4j, entries: Sequence[Entry[Any]]) -> None:
    for start in range(0, len(entries), _BATCH):
        for result in neo4j.run(write(neo4j.store.database, entries[start : start + _BATCH])).results:
            if isinstance(result, ExpectedError):
                raise result
