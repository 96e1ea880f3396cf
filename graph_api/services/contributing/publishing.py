"""Publishing a document: an import of one small file, taken whole or not at all."""

import asyncio
from typing import NamedTuple

from graph_api.errors import ExpectedError
from graph_api.importers.files import UpstreamFile
from graph_api.importers.outcomes import Outcome, Refused, Skipped
from graph_api.importers.reading import ImportOptions, read_all
from graph_api.ledger.facts import CorrectionFact, ManifestFact
from graph_api.policy.roles import Caller
from graph_api.services.contributing.inputs import checked_text
from graph_api.services.importing import BATCH_FACTS, import_outcomes
from graph_api.services.sending import sent_by
from graph_api.store.store import Store

MOST_CHARACTERS = 1_000_000
MOST_RUNS = 500
MOST_REFUSALS = 100


class Published(NamedTuple):
    runs: list[str]  # new or known, in the document's order
    refusals: list[ExpectedError]
    size: int | None = None  # of the log, if anything was written


async def publish(store: Store, caller: Caller, document: str) -> Published:
    data = checked_text(document, "document", MOST_CHARACTERS).encode()
    file = UpstreamFile.from_bytes(data, f"published by actor {caller.actor}")
    outcomes = await asyncio.to_thread(list, read_all([file], ImportOptions()))
    if refusals := [refusal for outcome in outcomes if (refusal := _refusal(outcome))]:
        return Published([], refusals[:MOST_REFUSALS])
    manifests = [outcome.manifest for outcome in outcomes if isinstance(outcome, ManifestFact)]
    runs = list(dict.fromkeys(manifest.digest for manifest in manifests if manifest.kind == "BenchmarkRun"))
    if not manifests:
        skipped = "".join(f" Skipped: {outcome.reason}." for outcome in outcomes if isinstance(outcome, Skipped))
        raise ExpectedError("NOTHING_TO_PUBLISH", f"Expected manifests, found none.{skipped}", ["document"])
    if len(runs) > MOST_RUNS or len(outcomes) > BATCH_FACTS:  # one batch is one transaction
        raise ExpectedError(
            "TOO_LARGE",
            f"Expected at most {MOST_RUNS} runs and {BATCH_FACTS:,} records, found {len(runs):,} and "
            f"{len(outcomes):,}. Split the document, or use `graph-api import`.",
            ["document"],
        )
    return Published(runs, [], (await import_outcomes(store, sent_by(caller, outcomes, public=True))).log_size)


def _refusal(outcome: Outcome | UpstreamFile) -> ExpectedError | None:
    if isinstance(outcome, Refused):
        place = f"At {outcome.place}: " if outcome.place else ""
        return ExpectedError(outcome.code, place + outcome.message, ["document", *outcome.field])
    if isinstance(outcome, CorrectionFact):  # or a publisher could retract anyone's run
        message = f"The document holds a {outcome.kind} of {outcome.target}. Use `retract`, `supersede` or an import."
        return ExpectedError("CORRECTION_NOT_PUBLISHABLE", message, ["document"])
    return None
