"""Dumps and puts back all that lives outside the log: texts, names, contacts, their salts, and token hashes.

A row is `{"label", "key", "values"}`. `Token` nodes are private whole. On other nodes the private properties are
`PRIVATE_PROPERTIES[label]`, which a comparison of graph and log leaves out.

To check a node against the log, compare its public properties with its fact's projection, and then call
`faults_of(label, properties)`. That recomputes `salted_hash(value, salt)` for each of `SEALED[label]`, which must give
the hash that the fact holds; an erased node must hold nothing private. `lookup` only finds repeats and namesakes.
"""

from collections import defaultdict
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping
from itertools import islice
from typing import Any, Literal

from graph_api.errors import ExpectedError
from graph_api.ledger.salted import salted_hash
from graph_api.store.db.database import Database, Rows, Transaction
from graph_api.store.db.statements import statement
from graph_api.store.model import graph

Row = dict[str, Any]
Fault = Literal["missing", "altered", "not erased"]

TOKEN = "Token"
PRIVATE_PROPERTIES = {label: kind.private for label, kind in graph.REDACTABLE.items() if kind.private}
# The properties that hold a value, its salt, and the hash that the log has.
SEALED = {
    graph.ACTOR.label: [("name", "salt", "nameHash")],
    graph.ATTESTATION.label: [("text", "salt", "textHash")],
    graph.REPORT.label: [("text", "salt", "textHash"), ("contact", "contactSalt", "contactHash")],
}

SET_ASIDE = [f"Private{label}" for label in PRIVATE_PROPERTIES]

_PAGE = 1000


async def dump_private(database: Database) -> AsyncIterator[Row]:
    """Every node's row, a page at a time while writers go on."""
    for label in PRIVATE_PROPERTIES:
        after = ""
        while page := await database.rows(_about("dump", label), {"after": after, "limit": _PAGE}):
            for row in _rows(label, page):
                yield row
            after = page[-1][0]


async def dump_rest(database: Database, since: int) -> AsyncIterator[Row]:
    """What a dump that began at this log size may lack: the rows of later nodes, and the tokens."""
    for label in PRIVATE_PROPERTIES:
        for row in _rows(label, await database.rows(_about("dump_since", label), {"since": since})):
            yield row
    for token, *_ in await database.rows(statement("private/tokens"), {}):
        yield {"label": TOKEN, "key": token.pop("hash"), "values": token}


async def restore_private(database: Database, rows: Iterable[Row]) -> None:
    """May be called with the rows in several parts. It sets nothing but private properties, whatever they hold."""
    rest = iter(rows)
    while page := list(islice(rest, _PAGE)):
        by_label = defaultdict(list)
        for row in page:
            by_label[row["label"]].append((row["key"], row["values"]))
        if tokens := [values | {"hash": key} for key, values in by_label[TOKEN]]:
            await database.rows(statement("private/create_token"), {"rows": tokens})
        for label, names in PRIVATE_PROPERTIES.items():
            if kept := [[key, {name: values.get(name) for name in names}] for key, values in by_label[label]]:
                await database.rows(_about("restore", label), {"rows": kept})
    await database.rows(statement("private/new_epoch"), {})


async def set_aside(transaction: Transaction, label: str, ids: list[str]) -> None:
    """Copies the rows of these nodes to ones labelled as in `SET_ASIDE`, which outlast a rebuild's deletions."""
    await transaction.rows(_about("set_aside", label), ids=ids)


async def put_back(transaction: Transaction) -> bool:
    """Moves some of the rows that were set aside to their nodes. False once there are none."""
    for label in PRIVATE_PROPERTIES:
        if await transaction.rows(_about("put_back", label), limit=_PAGE) != [[0]]:
            return True
    return False


def faults_of(label: str, node: Mapping[str, Any]) -> dict[str, Fault]:
    """What is wrong with a stored node's private properties, by name."""
    if node.get("erasedAt") is not None:
        return {name: "not erased" for name in PRIVATE_PROPERTIES[label] if node.get(name) is not None}
    faults: dict[str, Fault] = {}
    for name, salt, logged in SEALED[label]:
        if node.get(name) is None:
            if node.get(logged):
                faults[name] = "missing"
        elif not _gives(node[name], node.get(salt), node.get(logged)):
            faults[name] = "altered"
    return faults


def _about(name: str, label: str) -> str:
    properties = ", ".join(f".{each}" for each in PRIVATE_PROPERTIES[label])
    return statement(f"private/{name}", label=label, key=graph.KINDS[label].key, properties=properties)


def _rows(label: str, stored: Rows) -> Iterator[Row]:
    for key, properties in stored:
        if values := {name: value for name, value in properties.items() if value is not None}:
            yield {"label": label, "key": key, "values": values}


def _gives(value: Any, salt: Any, logged: str | None) -> bool:
    try:
        return salted_hash(value, salt) == logged
    except ExpectedError, TypeError:
        return False
