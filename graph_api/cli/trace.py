"""`graph-api trace`."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from graph_api.cli.session import with_store
from graph_api.cli.terminal import echo_json, one_line
from graph_api.errors import ExpectedError

if TYPE_CHECKING:
    from graph_api.store.store import Store

_SHOWN_CHARACTERS = 10_000  # of a record, in the tree

_TRACE = """query($ref: String!, $after: String) { run(ref: $ref) {
  digest title status observedAt rank exclusions logIndex
  primary { metric statistic unit displayUnit value }
  comparisonGroup { key }
  implementation { digest title revision license project { name } }
  workload { digest title }
  protocol { digest title }
  environment { digest title }
  repeats { digest }
  findings { kind message }
  origins: allOrigins(after: $after) { pageInfo { hasNextPage endCursor } nodes {
    source { slug name url license attribution }
    externalId url kernelIndexUrl locator excerpt logIndex
    snapshot { digest name url commit importer importerVersion importedAt publisher { slug name license attribution } }
  } }
} }"""


@click.command("trace")
@click.argument("ref")
@click.option("--json", "as_json", is_flag=True, help="Print the trace as JSON.")
@click.option("--verify", is_flag=True, help="Read each stored snapshot again, and check that it gives the run.")
@click.option("--limit", type=click.IntRange(1), default=20, show_default=True, help="The most runs to show.")
def command(ref: str, as_json: bool, verify: bool, limit: int) -> None:
    """Show a run's way back to its upstream source.

    REF is a run's digest or its first 8 or more hex digits, a KernelIndex run id or a permalink. An external id, an
    upstream URL or a snapshot's digest gives each of its runs. The exit status is 1 if there is no such run, or if
    --verify fails.
    """
    trace = with_store(lambda store: _trace(store, ref, limit, verify))
    if as_json:
        echo_json(trace)
    else:
        trees = ["\n".join(_drawn(_run(run))) for run in trace["runs"]]
        more = [f"These are the first {limit:,} runs. Raise --limit for more."] if trace["more"] else []
        click.echo("\n\n".join(trees + more))
    sys.exit(any(origin.get("verified") is False for run in trace["runs"] for origin in run["origins"]))


async def _trace(store: "Store", ref: str, limit: int, verify: bool) -> dict[str, Any]:
    import tempfile

    import orjson

    from graph_api.policy.roles import Caller, Role
    from graph_api.schema.engine import Engine, Request
    from graph_api.services.tracing import Rereading, runs_named

    view, engine = await store.view(), Engine(store)
    digests = await runs_named(view, ref, limit + 1)
    if not digests:
        message = f"No run has the digest, run id, external id, upstream URL or snapshot {ref[:200]!r}."
        raise ExpectedError("NOT_FOUND", message)
    # Whoever can open the database is no anonymous reader, and sees records that hold home paths.
    operator = Caller("operator", Role.CONTRIBUTOR)

    async def ask(digest: str, after: str | None) -> Any:
        request = Request(_TRACE, {"ref": digest, "after": after}, as_of=str(view.size), caller=operator)
        answer = orjson.loads((await engine.answer(request)).body)
        if errors := answer.get("errors"):
            raise ExpectedError(errors[0]["extensions"]["code"], errors[0]["message"])
        return answer["data"]["run"]

    runs = []
    for digest in digests[:limit]:
        run = await ask(digest, None)
        page = run["origins"]
        run["origins"] = page["nodes"]
        while page["pageInfo"]["hasNextPage"]:
            page = (await ask(digest, page["pageInfo"]["endCursor"]))["origins"]
            run["origins"] += page["nodes"]
        runs.append(run)
    if verify:
        with tempfile.TemporaryDirectory(prefix="graph-api-") as folder:
            rereading = Rereading(view, Path(folder))
            for run in runs:
                for origin in run["origins"]:
                    problem = await rereading.problem(run["digest"], origin["logIndex"])
                    origin |= {"verified": problem is None, "problem": problem}
    return {"runs": runs, "more": len(digests) > limit, "logSize": view.size}


class _Branch(NamedTuple):
    text: str
    branches: Sequence["_Branch | None"] = ()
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
    cut = f", first {_SHOWN_CHARACTERS:,} characters (--json has all)" if len(record) > _SHOWN_CHARACTERS else ""
    return _Branch(
        f"Origin {number}, log entry {origin['logIndex']}",
        [
            _source("Source", origin["source"]) or _said("Source", "the file names nobody"),
            _said("External id", origin["externalId"]),
            _said("Upstream", origin["url"]),
            _said("KernelIndex", origin["kernelIndexUrl"]),
            _said(
                "Snapshot",
                snapshot["digest"],
                _said("File", snapshot["name"]),
                _said("URL", snapshot["url"]),
                _said("Commit", snapshot["commit"]),
                _source("Published by", snapshot["publisher"]),
                _said("Imported", "{importedAt} by {importer}, version {importerVersion}".format(**snapshot)),
            ),
            _said("Place", f"line {locator}" if locator.isdigit() else locator),
            _Branch(f"Record as written{cut}:", lines=record[:_SHOWN_CHARACTERS].splitlines()) if record else None,
            _said("Verified", "the stored snapshot gives this digest") if origin.get("verified") else None,
            _said("NOT VERIFIED", origin.get("problem")),
        ],
    )
