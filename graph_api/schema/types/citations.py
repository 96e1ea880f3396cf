"""Citations of runs."""

import asyncio
from collections.abc import Sequence
from enum import Enum

import strawberry

from graph_api.policy import citation
from graph_api.policy.refs import KERNELINDEX_RUNS
from graph_api.policy.states import RETRACTED, state_before
from graph_api.schema.execution.context import Context
from graph_api.schema.execution.plan import Step, Values
from graph_api.schema.types.run_lists import described
from graph_api.services.log_key import log_origin
from graph_api.store.model import graph
from graph_api.store.model.descriptions import description_before
from graph_api.store.read.lists import FIRST_ORIGINS
from graph_api.store.read.shapes import Record, Shape


@strawberry.enum(description="The form of a citation.")
class CitationFormat(Enum):
    TEXT = described("text", "One line of plain text.")
    BIBTEX = described("bibtex", "A BibTeX `@misc` entry.")
    CSL_JSON = described("csl_json", "A CSL-JSON list of one item, for Zotero and Pandoc.")


_WRITERS = {
    CitationFormat.TEXT: citation.as_text,
    CitationFormat.BIBTEX: citation.as_bibtex,
    CitationFormat.CSL_JSON: citation.as_csl_json,
}

_CITED = Shape(
    graph.RUN,
    {"digest", "title", "observedAt", "value", "unit", "metric", "statistic", "at", "states"},
    links={
        graph.RUN_SOURCE: Shape(graph.SOURCE, {"slug", "descriptions"}),
        graph.RUN_SUCCESSOR: Shape(graph.RUN, {"digest"}),
    },
    lists={"origins": Shape(graph.ORIGIN, {"url", "indexId", "source"})},
)
_CITED.lists["origins"].linked(graph.ORIGIN_SNAPSHOT).linked(graph.SNAPSHOT_SENDER).properties.update(("id", "name"))


async def citations_of(runs: Sequence[Record], step: Step, context: Context) -> Values:
    write, size = _WRITERS[context.arguments(step)["format"]], context.view.size
    digests = [run["digest"] for run in runs]
    cited, log = await asyncio.gather(context.view.load(_CITED, digests, [FIRST_ORIGINS]), log_origin(context.store))
    return [write(_cited(cited[run["digest"]], log, size)) for run in runs]


def _cited(run: Record, log: str, size: int) -> citation.Cited:
    source, successor = run[graph.RUN_SOURCE], run[graph.RUN_SUCCESSOR]
    permalinks = [KERNELINDEX_RUNS + origin["indexId"] for origin in run["origins"] if origin["indexId"]]
    # The operator's origins if there are any; else those of whoever first spoke for its source, or first sent it.
    senders = [origin[graph.ORIGIN_SNAPSHOT][graph.SNAPSHOT_SENDER] for origin in run["origins"]]
    speakers = [
        who for each, who in zip(run["origins"], senders, strict=True) if source and each["source"] == source["slug"]
    ]
    sender = (speakers or senders)[0] if all(senders) else None
    urls = [each["url"] for each, who in zip(run["origins"], senders, strict=True) if each["url"] and who == sender]
    return citation.Cited(
        digest=run["digest"],
        title=run["title"] or "Benchmark run",
        source=source and description_before(source["descriptions"], size).get("name", source["slug"]),
        sender=sender and (sender["name"] or f"actor {sender['id']}"),
        observed_on=run["observedAt"][:10],
        result=None
        if run["value"] is None
        else f"{run['metric']} ({run['statistic']}) {run['value']:.15g} {run['unit']}",
        url=citation.closest_link(urls, permalinks),
        log=log,
        log_index=run["at"],
        log_size=size,
        retracted=bool(state_before(run["states"], size) & RETRACTED),
        superseded_by=successor and successor["digest"],
    )
