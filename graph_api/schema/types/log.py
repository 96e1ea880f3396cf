"""The log and its proofs."""

import asyncio
from base64 import b64encode
from collections.abc import Awaitable, Callable, Sequence
from enum import Enum
from typing import Any

import orjson
import strawberry

from graph_api.errors import ExpectedError
from graph_api.ledger.cosignatures import cosigners
from graph_api.schema.connections import PAGE_ARGUMENTS, Page, connection_type, number_after, page_size
from graph_api.schema.execution.context import Context
from graph_api.schema.execution.plan import Step, Values
from graph_api.schema.fields import Arguments, argument, batch, derived, part
from graph_api.schema.positions import Cursor
from graph_api.schema.scalars import DateTime, Long
from graph_api.services import log_key
from graph_api.services.cosigned import cosigned_checkpoint
from graph_api.services.exports.bundling import bundle_of
from graph_api.services.exports.formats import LINEAGE_FORMATS
from graph_api.store.read import log
from graph_api.store.read.lineage import MOST_ATTESTATIONS, lineages_of
from graph_api.store.read.shapes import Record

_ORDER = "entry"
_INDEX = argument("index", Long, "The entry's position, from 0.")


def _base64(hashes: Sequence[bytes]) -> list[str]:
    return [b64encode(each).decode() for each in hashes]


def _of_leaf(value_of: Callable[[bytes], Any], description: str) -> Any:
    async def resolve(entries: Sequence[Record], step: Step, context: Context) -> Values:
        unread = [entry for entry in entries if "leaf" not in entry]
        leaves = await log.leaves_at(context.store.database, {entry["index"] for entry in unread})
        for entry in unread:
            entry["leaf"] = leaves[entry["index"]]
        return [value_of(entry["leaf"]) for entry in entries]

    return batch(resolve, description, cost=10)


async def _inclusion_proofs(entries: Sequence[Record], step: Step, context: Context) -> Values:
    indexes = [entry["index"] for entry in entries]
    proofs = await log.inclusion_proofs(context.store.database, set(indexes), context.view.size)
    return [_base64(proofs[index]) for index in indexes]


@strawberry.type(description="One fact, as the log holds it.")
class LogEntry:
    index: Long = part("Its position, from 0.")
    leaf: str = _of_leaf(bytes.decode, "The exact bytes that are hashed, as UTF-8 text: JSON in RFC 8785 form.")
    kind: str = _of_leaf(lambda leaf: orjson.loads(leaf)["kind"], "The kind of fact, such as `manifest`.")
    time: DateTime = _of_leaf(lambda leaf: orjson.loads(leaf)["time"], "When it entered the log.")
    inclusion_proof: list[str] = batch(
        _inclusion_proofs, "Its RFC 6962 audit path, in base64, under this operation's `log.checkpoint`.", cost=50
    )


LogEntryConnection = connection_type("LogEntry", LogEntry, "log entries")


def _of_log(read: Callable[[Context, Arguments], Awaitable[Any]], description: str, *arguments: Any) -> Any:
    async def resolve(logs: Sequence[Record], step: Step, context: Context) -> Values:
        return [await read(context, context.arguments(step))] * len(logs)

    return batch(resolve, description, arguments=arguments, cost=50)


async def _mirror_of(context: Context, given: Arguments) -> str | None:
    return (await log.identity_of_log(context.store.database)).mirror_of


async def _root_hash(context: Context, given: Arguments) -> str:
    return b64encode(await log.root_hash(context.store.database, context.view.size)).decode()


async def _checkpoint(context: Context, given: Arguments) -> str:
    """Read once, so that `witnesses` agrees with it."""
    size = context.view.size
    if size not in context.checkpoints:
        context.checkpoints[size] = asyncio.ensure_future(cosigned_checkpoint(context.store, size))
    context.cacheable = not context.store.settings.witnesses
    return await context.checkpoints[size]


async def _witnesses(context: Context, given: Arguments) -> list[str]:
    return cosigners(await _checkpoint(context, given))


async def _entry(context: Context, given: Arguments) -> str | None:
    index = given["index"]
    if not 0 <= index < context.view.size:
        return None
    return (await log.leaves_at(context.store.database, [index]))[index].decode()


async def _inclusion_proof(context: Context, given: Arguments) -> list[str]:
    index = given["index"]
    return _base64((await log.inclusion_proofs(context.store.database, [index], context.view.size))[index])


async def _consistency_proof(context: Context, given: Arguments) -> list[str]:
    return _base64(await log.consistency_proof(context.store.database, given["fromSize"], context.view.size))


async def _entries(context: Context, given: Arguments) -> Page:
    since, size = given["since"], context.view.size
    if not 0 <= since <= size:
        raise ExpectedError("OUT_OF_RANGE", f"The log of size {size} never had size {since}.", ["since"])
    start = number_after(given, _ORDER, since)
    indexes = range(start, min(start + page_size(given), size))
    leaves = await log.leaves_between(context.store.database, start, indexes.stop) if indexes else []
    nodes = [{"index": index, "leaf": leaf} for index, leaf in zip(indexes, leaves, strict=True)]
    return Page(
        nodes, indexes.stop < size, start > since, lambda at: Cursor(size, _ORDER, str(start + at + 1)), size - since
    )


@strawberry.type(description="The Merkle log of every fact, at this operation's position. Hashes are base64.")
class Log:
    size: Long = part("How many entries it holds.")
    origin: str = _of_log(
        lambda context, given: log_key.log_origin(context.store),
        "Its name, which never changes. Signed attestations give it as their audience.",
    )
    mirror_of: str | None = _of_log(
        _mirror_of, "If this server is a read-only mirror, its origin's address. It then holds nothing private."
    )
    root_hash: str = _of_log(_root_hash, "The RFC 6962 hash of all its entries.")
    checkpoint: str = _of_log(
        _checkpoint, "Its origin, size and root hash as a C2SP signed note, with the cosignatures that it has so far."
    )
    witnesses: list[str] = _of_log(_witnesses, "The names of the witnesses whose cosignatures `checkpoint` carries.")
    verifier_key: str = _of_log(
        lambda context, given: log_key.verifier_key(context.store),
        "The note verifier key. An auditor pins it once, out of band.",
    )
    entry: str | None = _of_log(_entry, "The exact bytes of one leaf, as UTF-8 text; null past the end.", _INDEX)
    inclusion_proof: list[str] = _of_log(_inclusion_proof, "Shows that an entry is under the root hash.", _INDEX)
    consistency_proof: list[str] = _of_log(
        _consistency_proof,
        "Shows that the log has only grown since it had an earlier size.",
        argument("fromSize", Long, "The size in the earlier checkpoint."),
    )
    entries: LogEntryConnection = _of_log(  # type: ignore[valid-type]
        _entries,
        "The entries added since the log had a given size, oldest first.",
        argument("since", Long, "A log size, such as that of your last checkpoint.", 0),
        *PAGE_ARGUMENTS,
    )


@strawberry.enum(description="A form that a run's lineage is exported in.")
class LineageFormat(Enum):
    PROV_JSON = strawberry.enum_value("prov-json", description="W3C PROV-JSON.")
    TURTLE = strawberry.enum_value("turtle", description="W3C PROV-O, as Turtle.")
    MERMAID = strawberry.enum_value("mermaid", description="A Mermaid flowchart.")
    DOT = strawberry.enum_value("dot", description="A Graphviz graph.")


_MOST_WHOLE_LINEAGES = 5  # each can be megabytes


async def _lineages(runs: Sequence[Record], step: Step, context: Context) -> Values:
    given, digests = context.arguments(step), [run["digest"] for run in runs]
    if given["allAttestations"] and len(runs) > _MOST_WHOLE_LINEAGES:
        message = f"Expected `allAttestations` on at most {_MOST_WHOLE_LINEAGES} runs, found it on {len(runs)}."
        raise ExpectedError("LIMIT_EXCEEDED", message, ["allAttestations"])
    lineages = await lineages_of(context.view, digests, all_attestations=given["allAttestations"])
    write = LINEAGE_FORMATS[str(LineageFormat(given["format"]).value)]
    return [write(lineages[digest], context.view.size) for digest in digests]


async def _bundles(runs: Sequence[Record], step: Step, context: Context) -> Values:
    context.cacheable = not context.store.settings.witnesses
    bundles: list[str] = []
    for run in runs:
        bundles.append(await bundle_of(context.store, context.view, run["digest"]))
        context.budget.expect(sum(map(len, bundles)))
    return bundles


@strawberry.type
class RunProofs:
    bundle: str = batch(
        _bundles, "Its evidence with proofs: the file that `graph-api verify` checks.", needs=["digest"], cost=1000
    )
    lineage: str = batch(
        _lineages,
        "Its `provenance` as a document. People's names and texts are left out.",
        needs=["digest"],
        arguments=[
            argument("format", LineageFormat, "The form of the document."),
            argument(
                "allAttestations",
                bool,
                f"Every attestation, origin and correction, not {MOST_ATTESTATIONS} of each. For up to 5 runs.",
                False,
            ),
        ],
        cost=200,
    )
    log_entry: LogEntry = derived(
        lambda run: {"index": run["at"]}, "The fact that first brought it, with its proof.", needs=["at"]
    )


@strawberry.type
class LogQuery:
    log: Log = batch(lambda roots, step, context: [{"size": context.view.size}], "The log that the graph is a view of.")
