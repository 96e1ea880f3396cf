"""`graph-api import`."""

import dataclasses
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import click

from graph_api.cli.client import Target, target_options
from graph_api.cli.progress import progress_line
from graph_api.cli.session import with_store
from graph_api.cli.terminal import echo_json, one_line
from graph_api.errors import ExpectedError
from graph_api.importers.options import PROPOSED_COMMAND, ImportOptions, flag
from graph_api.importers.outcomes import Refused
from graph_api.importers.report import Report
from graph_api.progress import Progress
lazy from graph_api.client.importing import send_files
lazy from graph_api.importers.fetching import fetch
lazy from graph_api.importers.files import UpstreamFile
lazy from graph_api.importers.links import without_secrets
lazy from graph_api.importers.reading import read_all
lazy from graph_api.services.importing import import_outcomes
lazy from graph_api.services.sending import sent_by

_URL = re.compile(r"[a-z][a-z0-9+.-]+://", re.IGNORECASE)
_ACCESS = {
    "public": "public, which anyone may read",
    "private": "private, for their sender and the maintainers (--public opens them)",
    "erased": "erased, whose bytes are not kept",
}
_INTERRUPTED = 130
_NAME_CHARACTERS = 28  # so that progress fits one line of a terminal


@click.command("import")
@click.argument("inputs", metavar="PATH_OR_URL...", nargs=-1, required=True)
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
@click.option("--dry-run", is_flag=True, help="Report what would happen, and write nothing.")
@click.option(
    "--public", is_flag=True, help="Let anyone read these files' bytes. Your own files are private without it."
)
@target_options()
def command(inputs: Sequence[str], as_json: bool, dry_run: bool, public: bool, target: Target, **given: Any) -> None:
    """Load benchmark files, folders or URLs. `-` is standard input.

    The format is recognised and every digest is recomputed. Importing again adds nothing, so an import that was cut
    short is finished by running it again. The exit status is 0 only if nothing was refused.

    Hidden folders and links to folders are not entered.
    """
    options = ImportOptions(**given)
    try:
        with progress_line() as show:
            found = inputs_named(inputs, options)
            files = [each for each in found if not isinstance(each, Refused)]
            report = _import(target, files, options, show, dry_run=dry_run, public=public)
            report.leave_out(each for each in found if isinstance(each, Refused))
    except KeyboardInterrupt:
        kept = "Nothing was written." if dry_run else "What was written stays. Run the same command again to finish."
        click.echo(f"Interrupted. {kept}", err=True)
        sys.exit(_INTERRUPTED)
    report.refusals.sort(key=lambda refusal: refusal.file)  # some are found here and some by a server
    if as_json:
        echo_json(_document(report, dry_run))
    else:
        click.echo("\n".join(map(one_line, _lines(report, dry_run))))
    sys.exit(1 if report.refused else 0)


IMPORT_OPTIONS = [
    click.Option([flag(field.name)], multiple=field.default == (), help=field.metadata["help"])
    for field in dataclasses.fields(ImportOptions)
]
command.params += IMPORT_OPTIONS


def inputs_named(texts: Sequence[str], options: ImportOptions) -> list[Path | UpstreamFile | Refused]:
    return [each for text in dict.fromkeys(texts) for each in _input(text, options)]


def _input(text: str, options: ImportOptions) -> Sequence[Path | UpstreamFile | Refused]:
    if text == "-":
        return [UpstreamFile.from_stream(sys.stdin.buffer)]
    if not text:  # as a path it would be the current folder, and it is usually a variable that was never set
        raise click.UsageError("Expected a path or a URL, found an empty argument.")
    if not _URL.match(text):
        return [Path(text)]

    name = without_secrets(text) or "the URL"
    click.echo(f"Fetching {one_line(name)}", err=True)
    try:
        return fetch(text, options)
    except ExpectedError as error:
        return [Refused(name, None, error.code, error.message, error.field)]


def _import(
    target: Target,
    inputs: Sequence[Path | UpstreamFile],
    options: ImportOptions,
    show: Progress,
    *,
    dry_run: bool,
    public: bool,
) -> Report:
    def progress(report: Report) -> None:
        if file := report.file:
            records, name = report.new.total() + report.known.total(), one_line(file.name)[-_NAME_CHARACTERS:]
            show(f"{records:,} records; kB of {name}", file.bytes_read // 1000, file.size // 1000)

    if target.url:
        return target.on_server(
            lambda server: send_files(
                server, inputs, options, dry_run=dry_run, public=public, sending=show, progress=progress
            )
        )

    outcomes = sent_by(None, read_all(inputs, options), public=public)
    return with_store(lambda store: import_outcomes(store, outcomes, dry_run=dry_run, progress=progress))


def _totals(report: Report) -> dict[str, int]:
    return {
        "new": report.new.total(),
        "known": report.known.total(),
        "skipped": report.skipped.total(),
        "refused": report.refused,
    }


def _by_kind(report: Report) -> dict[str, dict[str, int]]:
    return {kind: {"new": report.new[kind], "known": report.known[kind]} for kind in sorted(report.new + report.known)}


def _document(report: Report, dry_run: bool) -> dict[str, Any]:
    return _totals(report) | {
        "byKind": _by_kind(report),
        "skippedByReason": dict(sorted(report.skipped.items())),
        "files": dict(sorted(report.files.items())),
        "refusals": [dataclasses.asdict(refusal) for refusal in report.refusals],
        "dryRun": dry_run,
        "logSize": report.log_size,
    }


def refusal_lines(refusals: Sequence[Refused]) -> Iterator[str]:
    for refusal in refusals:
        message, proposes, arguments = refusal.message.partition(PROPOSED_COMMAND)
        yield f"Refused {', '.join(filter(None, (refusal.file, refusal.place)))}: {message} [{refusal.code}]"
        if proposes:
            yield proposes.lstrip() + arguments


def _lines(report: Report, dry_run: bool) -> Iterator[str]:
    yield from refusal_lines(report.refusals)
    if unlisted := report.refused - len(report.refusals):
        yield f"Refused {unlisted:,} more."
    for reason, count in sorted(report.skipped.items()):
        yield f"Skipped {count:,}: {reason}"
    if report.files:
        yield (
            "Files: "
            + "; ".join(f"{report.files[key]:,} {text}" for key, text in _ACCESS.items() if report.files[key])
            + "."
        )
    if by_kind := _by_kind(report):
        yield f"{'':<15}{'new':>10}{'known':>10}"
        yield from (f"{kind:<15}{counts['new']:>10,}{counts['known']:>10,}" for kind, counts in by_kind.items())
    totals = ", ".join(f"{count:,} {name}" for name, count in _totals(report).items())
    yield f"{totals}. This was a dry run: nothing was written." if dry_run else f"{totals}."
