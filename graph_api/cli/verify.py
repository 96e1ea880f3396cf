"""`graph-api verify`."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import click

from graph_api.cli.terminal import one_line

if TYPE_CHECKING:
    from graph_api.ledger.bundle import Verified
    from graph_api.ledger.facts import Fact


@click.command("verify")
@click.argument("file", type=click.File("rb"))
@click.option("--log-key", metavar="KEY", required=True, help="The log's verifier key as you pinned it, or its file.")
def command(file: BinaryIO, log_key: str) -> None:
    """Check a bundle, without a database. The exit status is 0 if it holds, and 1 if not."""
    from graph_api.ledger.bundle import MAX_BUNDLE_BYTES, verify_bundle
    from graph_api.ledger.checkpoint import VerifierKey

    verified = verify_bundle(file.read(MAX_BUNDLE_BYTES + 1), VerifierKey.parse(text_or_file(log_key)))
    click.echo("\n".join(map(one_line, _lines(verified))))


def text_or_file(given: str) -> str:
    """For a key or a checkpoint. Each holds a '+' or a line break, so anything else can only be meant as a file."""
    if not os.path.exists(given) and ("+" in given or "\n" in given):  # noqa: PTH110 (pathlib raises on a long name)
        return given
    try:
        return Path(given).read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise click.FileError(given, error.strerror) from None


def _lines(verified: "Verified") -> Iterator[str]:
    checkpoint = verified.checkpoint
    yield f"Verified: run {verified.run}"
    yield f"These {len(verified.records):,} entries are among the {checkpoint.size:,} of log {checkpoint.origin}:"
    for at, fact, time in verified.records:
        yield f"{at:>10}  {time[:19]}Z  {_described(fact)}"
    for digest in verified.absent:
        yield f"Not in the bundle: {digest}. The log did not hold it, or it was left out."
    yield "This does not prove that the measurement is true, or that nothing was left out, such as a later dispute."


def _described(fact: "Fact") -> str:
    from graph_api.ledger import facts

    match fact:
        case facts.ManifestFact(manifest):
            return f"{manifest.kind} {manifest.digest} {manifest.metadata.get('title', '')}".strip()
        case facts.SnapshotFact():
            return f"Snapshot {fact.digest} {fact.name}"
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
