"""`graph-api verify`."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

import click

from graph_api.cli.terminal import one_line
from graph_api.times import time_of
lazy from graph_api.cli.proved import summary_of
lazy from graph_api.ledger import facts
lazy from graph_api.ledger.bundle import MAX_BUNDLE_BYTES, Verified, verify_bundle
lazy from graph_api.ledger.checkpoint import VerifierKey
lazy from graph_api.ledger.cosignatures import Cosignature, WitnessKey
lazy from graph_api.ledger.facts import Fact


def _witness_keys(context: click.Context, option: click.Parameter, given: Sequence[str]) -> list[WitnessKey]:
    return [WitnessKey.parse(text_or_file(each)) for each in given]


witness_option = click.option(
    "--witness",
    "witnesses",
    metavar="KEY",
    multiple=True,
    callback=_witness_keys,
    help="Require this witness's cosignature: its key, or the key's file. Repeat it for each.",
)


@click.command("verify")
@click.argument("file", type=click.File("rb"))
@click.option("--log-key", metavar="KEY", required=True, help="The log's verifier key as you pinned it, or its file.")
@witness_option
def command(file: BinaryIO, log_key: str, witnesses: list[WitnessKey]) -> None:
    """Check a bundle, without a database. The exit status is 0 if it holds, and 1 if not."""
    verified = verify_bundle(file.read(MAX_BUNDLE_BYTES + 1), VerifierKey.parse(text_or_file(log_key)), witnesses)
    click.echo("\n".join(map(one_line, _lines(verified))))


def text_or_file(given: str) -> str:
    """For a key or a checkpoint. Each holds a '+' or a line break, so anything else can only be meant as a file."""
    if not os.path.exists(given) and ("+" in given or "\n" in given):  # noqa: PTH110 (pathlib raises on a long name)
        return given
    try:
        return Path(given).read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise click.FileError(given, error.strerror) from None


def cosigned_line(cosignature: Cosignature) -> str:
    return f"Cosigned by {cosignature.witness} at {time_of(cosignature.time * 10**6)[:19]}Z."


def _lines(verified: Verified) -> Iterator[str]:
    checkpoint = verified.checkpoint
    yield f"Verified: run {verified.run}"
    yield from summary_of(verified)
    yield f"These {len(verified.records):,} entries are among the {checkpoint.size:,} of log {checkpoint.origin}:"
    for at, fact, time in verified.records:
        yield f"{at:>10}  {time[:19]}Z  {_described(fact)}"
    yield from map(cosigned_line, verified.cosignatures)
    for digest in verified.absent:
        yield f"Not in the bundle: {digest}. The log did not hold it, or it was left out."
    yield "This does not prove that the measurement is true, or that nothing was left out, such as a later dispute."


def _described(fact: Fact) -> str:
    match fact:
        case facts.ManifestFact(manifest):
            return f"{manifest.kind} {manifest.digest} {manifest.metadata.get('title', '')}".strip()
        case facts.SnapshotFact():
            speaking = f", speaking for {', '.join(fact.sources) or 'no source'}"
            sent = f" (sent by actor {fact.brought_by}{speaking})" if fact.brought_by else ""
            return f"Snapshot {fact.digest}{sent} {fact.name}"
        case facts.SourceFact():
            return f"Source {fact.slug}"
        case facts.CorrectionFact():
            return f"{fact.kind.upper()} of {fact.target_label} {fact.target}: {fact.reason}"
        case facts.AttestationFact():
            said = f"{fact.kind} {fact.outcome}" if fact.outcome else fact.kind
            return (
                f"{said} about {fact.subject} by {fact.author}, {f'signed by {fact.key}' if fact.key else 'unsigned'}"
            )
        case facts.ActorFact():
            return f"Actor {fact.id}"
        case facts.KeyFact():
            return f"Key of {fact.actor}"
        case facts.KeyRetirementFact():
            return f"RETIREMENT of key {fact.key}"
        case facts.KeyCompromiseFact():
            return f"COMPROMISE of key {fact.key}, from entry {fact.since} on"
        case facts.RedactionFact():
            return f"{fact.action.upper()} {fact.target_label} {fact.target}"
    return fact.KIND
