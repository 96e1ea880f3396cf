"""Works out what the scratch graph's runs and groups derive from their neighbours."""

import marshal
from collections.abc import Sequence
from typing import Any

import orjson

from graph_api.services.auditing.scratch import EDGES, Scratch
from graph_api.store.model import graph
from graph_api.store.model.marks import Sighting, repeat_marks
from graph_api.store.periods import period_of
from graph_api.store.summary import MEMBER_PROPERTIES
from graph_api.store.write.draft import Node
from graph_api.store.write.records import give_keys
from graph_api.store.write.runs import NOT_YET, RunLinks, derived, find_linked, footing_of, sighting_of, stays_of

_LINKS = (graph.RUN_IMPLEMENTATION, graph.RUN_WORKLOAD, graph.RUN_PROTOCOL, graph.RUN_ENVIRONMENT)

# Nodes are told apart by `at`. Several can share one, which only costs a needless look.
_OUTDATED = """
SELECT digest FROM runs WHERE EXISTS (SELECT 1 FROM revised) AND EXISTS (
  SELECT 1 FROM json_each(rests_on) JOIN revised ON revised.at = value WHERE revised.round > runs.round
)
"""
_REPEATS = """
SELECT json_array(sighted_at, at, digest, fingerprint, first) FROM (
  SELECT *, (SELECT at FROM runs WHERE fingerprint = run.fingerprint ORDER BY sighted_at, at LIMIT 1) AS first
  FROM runs AS run WHERE round >= ?
) WHERE first != at
"""


async def derive(scratch: Scratch, nodes: Sequence[Node]) -> None:
    """Completes these runs from what has been replayed so far, and flushes."""
    runs = [(run, _links_of(run)) for run in nodes]
    await find_linked(scratch, [links for _, links in runs])
    await scratch.find(graph.GROUP, [run["group"] for run in nodes])
    for run, links in runs:
        run.properties.setdefault("source", None)
        scratch.set(run, derived(scratch, run, links))
    groups = {run["group"]: (links.workload, links.protocol, links.environment) for run, links in runs}
    keyless = [(key, *ends) for key, ends in groups.items() if scratch.held(graph.GROUP, key)["key"] is None]
    give_keys(scratch, keyless)
    rows = [_row(scratch, run, links) for run, links in runs]
    scratch.sql.executemany("INSERT OR REPLACE INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
    numbered = [(scratch.held(graph.GROUP, key)["seq"], key) for key in groups]
    scratch.sql.executemany("INSERT OR IGNORE INTO groups VALUES (?, ?)", numbered)
    _note_stays(scratch, runs)
    await scratch.flush()


async def settle_runs(scratch: Scratch, first_round: int) -> None:
    """Ends a replay: derives again the runs that later facts have touched, and marks those that repeat another."""
    for digests in scratch.pages(_OUTDATED):
        await scratch.find(graph.RUN, digests)
        await derive(scratch, [scratch.held(graph.RUN, digest) for digest in digests])
    for page in scratch.pages(_REPEATS, first_round):
        rows = [orjson.loads(row) for row in page]
        marks = repeat_marks([Sighting(*row[:4]) for row in rows], {row[3]: row[4] for row in rows})
        await scratch.find(graph.RUN, marks)
        for digest, properties in marks.items():
            scratch.set(scratch.held(graph.RUN, digest), properties)
        await scratch.flush()
    scratch.sql.execute("DELETE FROM revised")


def _note_stays(scratch: Scratch, runs: Sequence[tuple[Node, RunLinks]]) -> None:
    scratch.sql.executemany("DELETE FROM stays WHERE run = ?", [(run["at"],) for run, _ in runs])
    stays = []
    for run, links in runs:
        moves, placed = stays_of(run, links), (run["at"], period_of(run["observed"]))
        ends = [since for since, _ in moves[1:]] + [NOT_YET]
        stays += [(*placed, since, until, cell) for (since, cell), until in zip(moves, ends, strict=True)]
    keys = {cell: cell.key for cell in {cell for *_, cell in stays}}
    scratch.sql.executemany(
        "INSERT OR IGNORE INTO tallies VALUES (?, ?)", [(key, marshal.dumps(tuple(cell))) for cell, key in keys.items()]
    )
    scratch.sql.executemany("INSERT INTO stays VALUES (?, ?, ?, ?, ?)", [(*stay, keys[cell]) for *stay, cell in stays])


def _links_of(run: Node) -> RunLinks:
    ends = {edge[0]: edge[2] for edge in run[EDGES]}
    implementation, workload, protocol, environment = [ends[link.type] for link in _LINKS]
    origins = [(said["at"], key) for kind, _, key, said in run[EDGES] if kind == graph.ORIGIN.label]
    return RunLinks(implementation, workload, protocol, environment, origins)


def _row(scratch: Scratch, run: Node, links: RunLinks) -> tuple[Any, ...]:
    below = [scratch.held(link.end, key) for link, key in zip(_LINKS, links[:4], strict=True)]
    below += [scratch.held(graph.SNAPSHOT, snapshot) for _, snapshot in links.origins]
    if operation := scratch.held(graph.WORKLOAD, links.workload)["operation"]:
        below.append(scratch.held(graph.OPERATION, operation))
    implementation, _, _, environment, *_ = below
    settled_at = max(implementation["heldAt"] or 0, environment["heldAt"] or 0, *(at for at, _ in links.origins))
    return (
        run["at"],
        scratch.round,
        run.key,
        run["group"],
        orjson.dumps([node["at"] for node in (run, *below)]).decode(),
        marshal.dumps([run[name] for name in MEMBER_PROPERTIES]),
        marshal.dumps((settled_at, tuple(footing_of(scratch, run, links)))),
        run["fingerprint"],
        None if run["fingerprint"] is None else sighting_of(scratch, run, links).since,
    )
