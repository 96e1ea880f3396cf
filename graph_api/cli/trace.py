"""`graph-api trace`."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple
lazy import tempfile

import click

from graph_api.cli.client import Target, target_options
from graph_api.cli.terminal import echo_json, one_line
lazy from graph_api.client.api import Api
lazy from graph_api.client.tracing import Evidence, trace_of
lazy from graph_api.client.upstream import Upstream

_SHOWN_CHARACTERS = 10_000  # of a record, in the tree
_ALARMS = ("changed", "gone", "unreachable")


@click.command("trace")
@click.argument("ref")
@click.option("--json", "as_json", is_flag=True, help="Print the trace as JSON.")
@click.option("--verify", is_flag=True, help="Read each stored snapshot again, and check that it gives the run.")
@click.option("--upstream", is_flag=True, help="Fetch each link, and say whether the record there is the one held.")
@click.option("--limit", type=click.IntRange(1), default=20, show_default=True, help="The most runs to show.")
@target_options()
def command(ref: str, as_json: bool, verify: bool, upstream: bool, limit: int, target: Target) -> None:
    """Show a run's way back to its upstream source.

    REF is a run's digest or its first 8 or more hex digits, a KernelIndex run id or a permalink. An external id, an
    upstream URL or a snapshot's digest gives each of its runs. The exit status is 1 if there is no such run, or if
    --verify or --upstream fails.

    --upstream says `same`, `changed` (with the fields that differ), `gone` or `unreachable`. The last three fail. It
    says `unknown` of an origin that has no link to a file of records.
    """
    trace = target.run(lambda api: _trace(api, ref, limit, verify, upstream), as_operator=True)
    if as_json:
        echo_json(trace)
    else:
        trees = ["\n".join(_drawn(_run(run))) for run in trace["runs"]]
        more = [f"These are the first {limit:,} runs. Raise --limit for more."] if trace["more"] else []
        click.echo("\n\n".join(trees + more))
    origins = [origin for run in trace["runs"] for origin in run["origins"]]
    sys.exit(
        any(each.get("verified") is False or each.get("upstream", {}).get("status") in _ALARMS for each in origins)
    )


async def _trace(api: Api, ref: str, limit: int, verify: bool, upstream: bool) -> dict[str, Any]:
    trace = await trace_of(api, ref, limit)
    with tempfile.TemporaryDirectory(prefix="graph-api-") as folder:
        evidence = Evidence(api, Path(folder))
        links = Upstream(evidence, lambda url: click.echo(f"Fetching {one_line(url)}", err=True))
        for run in trace["runs"]:
            for origin in run["origins"]:
                if verify:
                    problem = await evidence.problem(run, origin)
                    origin |= {"verified": problem is None, "problem": problem}
                if upstream:
                    origin["upstream"] = await links.finding(run, origin)
    return trace


class _Branch(NamedTuple):
    text: str
    branches: Sequence[_Branch | None] = ()
    lines: Sequence[str] = ()  # shown below it, as they are


def _drawn(branch: _Branch) -> Iterator[str]:
    yield one_line(branch.text)
    yield from (f"  {one_line(line.expandtabs())}" for line in branch.lines)
    below = [each for each in branch.branches if each]
    for number, each in enumerate(below, 1):
        first, *rest = _drawn(each)
        yield ("└─ " if number == len(below) else "├─ ") + first
        yield from (("   " if number == len(below) else "│  ") + line for line in rest)


def _said(label: str, value: object, *branches: _Branch | None) -> _Branch | None:
    return None if value is None else _Branch(f"{label}: {value}", branches)


def _run(run: dict[str, Any]) -> _Branch:
    primary, code = run["primary"], run["implementation"]
    measured = (
        primary and f"{primary['metric']} {primary['statistic']} {primary['value']:,.15g} {primary['displayUnit']}"
    )
    rank = f"rank {run['rank']}" if run["rank"] else f"unranked ({', '.join(run['exclusions'])})"
    return _Branch(
        f"Run {run['digest']}",
        [
            _said("Title", run["title"]),
            _said("Result", ", ".join(filter(None, (run["status"], measured, rank)))),
            _said("Observed", run["observedAt"]),
            _said("Comparison key", run["comparisonGroup"]["key"]),
            _part(
                "Implementation",
                code,
                _said("Project", code["project"] and code["project"]["name"]),
                _said("Revision", code["revision"]),
                _said("Licence", code["license"]),
            ),
            *(_part(name.title(), run[name]) for name in ("workload", "protocol", "environment")),
            *(_said(f"Finding {finding['kind']}", finding["message"]) for finding in run["findings"]),
            *(_origin(number, origin) for number, origin in enumerate(run["origins"], 1)),
        ],
    )


def _part(label: str, part: dict[str, Any], *branches: _Branch | None) -> _Branch | None:
    return _said(label, part["digest"], _said("Title", part["title"]), *branches)


def _source(label: str, source: dict[str, Any] | None) -> _Branch | None:
    if source is None:
        return None
    licence = _said("Licence", source["license"] or "not known")
    return _said(label, f"{source['name']} ({source['slug']})", licence, _said("Attribution", source["attribution"]))


def _origin(number: int, origin: dict[str, Any]) -> _Branch:
    snapshot, locator, record = origin["snapshot"], origin["locator"], origin["excerpt"] or ""
    sender = snapshot["sender"]
    withheld = "gone: they were erased" if snapshot["erased"] else None if snapshot["public"] else "private"
    cut = f", first {_SHOWN_CHARACTERS:,} characters (--json has all)" if len(record) > _SHOWN_CHARACTERS else ""
    return _Branch(
        f"Origin {number}, log entry {origin['logIndex']}",
        [
            _source("Source", origin["source"])
            or _said("Source", "none that its sender speaks for" if sender else "the file names nobody"),
            _said("External id", origin["externalId"]),
            _said("Upstream", origin["url"]),
            _said("KernelIndex", origin["kernelIndexUrl"]),
            _said(
                "Snapshot",
                snapshot["digest"],
                _said("File", snapshot["name"]),
                _said("Sent by", sender and f"{sender['name'] or 'name withheld'} (actor {sender['signer']})"),
                _said("Bytes", withheld),
                _said("URL", snapshot["url"]),
                _said("Commit", snapshot["commit"]),
                _source("Published by", snapshot["publisher"]),
                _said("Imported", "{importedAt} by {importer}, version {importerVersion}".format(**snapshot)),
            ),
            _said("Place", f"line {locator}" if locator.isdigit() else locator),
            _Branch(f"Record as written{cut}:", lines=record[:_SHOWN_CHARACTERS].splitlines()) if record else None,
            _said("Verified", "the stored snapshot gives this digest") if origin.get("verified") else None,
            _said("NOT VERIFIED", origin.get("problem")),
            _upstream(origin["upstream"]) if "upstream" in origin else None,
        ],
    )


def _upstream(found: dict[str, Any]) -> _Branch:
    fields = [_Branch("{field}: {held} here, {upstream} there".format(**each)) for each in found["fields"]]
    return _Branch("Upstream now: {status}: {detail}".format(**found), fields)
