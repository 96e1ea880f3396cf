"""Gathers a trace through the API, and derives its runs again on this machine from the snapshots' bytes."""

from operator import attrgetter, itemgetter
from pathlib import Path
from typing import Any

from graph_api.client.api import NO_VERDICT, Api, check_named, data_of
from graph_api.client.snapshots import download
from graph_api.errors import ExpectedError
from graph_api.importers.files import UpstreamFile
from graph_api.importers.rereading import Snapshots, check_again, companions_of
from graph_api.ledger.facts import ManifestFact, SnapshotFact
from graph_api.ledger.leaves import read_leaf
from graph_api.policy.measurement import primary_measurement
from graph_api.policy.refs import MOST_RUNS_NAMED, read_ref

_NAMED = "query($text: String!, $limit: Int!) { runsNamed(text: $text, limit: $limit) }"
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
    snapshot {
      digest name url commit importer importerVersion importedAt publisher { slug name license attribution }
      sender { name signer } public erased
    }
  } }
} }"""
_PARTS = ("implementation", "workload", "protocol", "environment")
_RESULT = ("metric", "statistic", "value", "unit")


async def trace_of(api: Api, text: str, limit: int) -> dict[str, Any]:
    limit = min(limit, MOST_RUNS_NAMED - 1)
    answer = await api.answer(_NAMED, {"text": text, "limit": limit + 1})
    digests, size = data_of(answer)["runsNamed"], answer["extensions"]["logSize"]
    if not digests:
        message = f"No run has the digest, run id, external id, upstream URL or snapshot {text[:200]!r}."
        raise ExpectedError("NOT_FOUND", message)
    runs = []
    for digest in digests[:limit]:
        run = (await api.ask(_TRACE, as_of=size, ref=digest))["run"]
        check_named(digest, run["digest"])
        page, run["origins"] = run["origins"]["pageInfo"], run["origins"]["nodes"]
        if page["hasNextPage"]:
            run["origins"] = [each async for each in api.nodes(_TRACE, "run", "origins", as_of=size, ref=digest)]
        if start := read_ref(text).digest_start:
            _check_is_named(run, text.strip(), start)
        runs.append(run)
    return {"runs": runs, "more": len(digests) > limit, "logSize": size}


def _check_is_named(run: dict[str, Any], text: str, start: str) -> None:
    """What looks like a digest can also be a snapshot's, an external id or an upstream URL."""
    for origin in run["origins"]:
        snapshot, external_id = origin["snapshot"], origin["externalId"] or ""
        by_id = external_id.rpartition("/")[2] == text.rpartition("/")[2]
        if snapshot["digest"].startswith(start) or by_id or text in (origin["url"], snapshot["url"]):
            return
    check_named(text, run["digest"])


class Evidence:
    """Copies each snapshot that it needs to `folder`, once."""

    def __init__(self, api: Api, folder: Path) -> None:
        self._api = api
        self._folder = folder
        self._snapshots: dict[str, tuple[SnapshotFact, UpstreamFile]] = {}

    async def problem(self, run: dict[str, Any], origin: dict[str, Any]) -> str | None:
        """Why this origin of a trace does not give its run as shown; None if it does."""
        try:
            fact = await self.shown_fact(run, origin)
            check_again(run["digest"], fact.origin, await self.files(fact.origin.snapshot, *companions_of(fact.origin)))
        except ExpectedError as error:
            if error.code in NO_VERDICT:
                raise
            return f"{error.message} [{error.code}]"
        return None

    async def shown_fact(self, run: dict[str, Any], origin: dict[str, Any]) -> ManifestFact:
        fact = await self._fact_at(origin["logIndex"], ManifestFact)
        _check_shown(run, origin, fact)
        return fact

    async def _fact_at[Logged: (ManifestFact, SnapshotFact)](self, index: int, kind: type[Logged]) -> Logged:
        leaf = (await self._api.ask("query($at: Long!) { log { entry(index: $at) } }", at=index))["log"]["entry"]
        try:
            if isinstance(fact := read_leaf(leaf.encode()).fact, kind):
                return fact
        except AttributeError, KeyError, TypeError, ValueError:
            pass
        raise ExpectedError("LOG_DAMAGED", f"Entry {index} of the log is no {kind.KIND} that this release can read.")

    async def files(self, *digests: str) -> Snapshots:
        for digest in digests:
            if digest not in self._snapshots:
                held = await self._api.one("snapshot", digest, "logIndex")
                snapshot = await self._fact_at(held["logIndex"], SnapshotFact)
                path = self._folder / str(len(self._snapshots))
                with path.open("wb") as copy:
                    await download(self._api, digest, snapshot.size, copy)
                self._snapshots[digest] = snapshot, UpstreamFile.from_path(path)
        return self._snapshots


def _check_shown(run: dict[str, Any], origin: dict[str, Any], fact: ManifestFact) -> None:
    """The digest vouches for the manifest, and not for what a server says beside it."""
    if fact.manifest.digest != run["digest"]:
        message = f"Expected entry {origin['logIndex']} of the log to hold this run, found {fact.manifest.digest}."
        raise ExpectedError("DIGEST_MISMATCH", message)
    spec, primary = fact.manifest.spec, primary_measurement(fact.manifest.spec)
    for name, shown, logged in (
        ("result", run["primary"] and itemgetter(*_RESULT)(run["primary"]), primary and attrgetter(*_RESULT)(primary)),
        ("status", run["status"], spec["status"].upper()),
        ("time", run["observedAt"], spec["observedAt"]),
        *((part, run[part]["digest"], spec[f"{part}Digest"]) for part in _PARTS),
        ("place", (origin["snapshot"]["digest"], origin["locator"]), (fact.origin.snapshot, fact.origin.locator)),
    ):
        if shown != logged:
            raise ExpectedError("DIGEST_MISMATCH", f"The {name} is shown as {shown}, and the log has {logged}.")
