"""Whether runs may be ranked together, and what stands in the way."""

import asyncio
from collections.abc import Sequence
from typing import Any

import strawberry

from graph_api.errors import ExpectedError
from graph_api.policy.comparison import differences
from graph_api.policy.measurement import direction
from graph_api.policy.ranking import ratio
from graph_api.schema.execution.context import Context
from graph_api.schema.execution.plan import Step, Values
from graph_api.schema.fields import batch, manifest_of, part
from graph_api.schema.loading import load
from graph_api.schema.scalars import JSON, finite
from graph_api.schema.types import names
from graph_api.store.model import graph
from graph_api.store.model.summary import score_of
from graph_api.store.read.refs import by_ref, only_match
from graph_api.store.read.shapes import Record, Shape

MOST_COMPARED = 20

_SETTING = {"workload": graph.RUN_WORKLOAD, "protocol": graph.RUN_PROTOCOL, "environment": graph.RUN_ENVIRONMENT}
_PRIMARY = ("metric", "statistic", "unit")
_COMPARED = Shape(
    graph.RUN,
    {"digest", "group", "value", *_PRIMARY},
    links={link: Shape(link.end, {"digest", "manifest"}) for link in _SETTING.values()},
)


@strawberry.type(description="A field that is not the same for all the runs.")
class Difference:
    path: str = part("Such as `environment.hardware.formFactor`; `workload.digest` where a manifest is not held.")
    values: list[JSON | None] = part("One for each run, in order; null where the field is absent.")


async def _runs(comparisons: Sequence[Record], step: Step, context: Context) -> Values:
    runs = await load(step, context, graph.RUN, [digest for each in comparisons for digest in each["digests"]])
    return [[runs[digest] for digest in each["digests"]] for each in comparisons]


@strawberry.type(description="Runs side by side.")
class Comparison:
    comparable: bool = part("Whether they are all in one comparison group.")
    runs: list[names.Run] = batch(_runs, "The runs, in the order given.", length=MOST_COMPARED)
    differences: list[Difference] = part("What keeps them apart; empty if they are comparable.")
    ratios: list[float | None] = part(
        "Each run against the first: above 1 it is better. Null where workload, metric or unit differ, or a value "
        "cannot be ranked. A ratio of runs that are not `comparable` is indicative only."
    )


async def compare(roots: Sequence[Record], step: Step, context: Context) -> Values:
    refs = context.arguments(step)["runs"]
    if not 1 <= len(refs) <= MOST_COMPARED:
        raise ExpectedError("LIMIT_EXCEEDED", f"Expected 1 to {MOST_COMPARED} runs, found {len(refs)}.", ["runs"])
    seeks = [by_ref(graph.RUN, ref, ["runs", str(index)]) for index, ref in enumerate(refs)]
    runs = []
    for index, matches in enumerate(await asyncio.gather(*(context.view.listed(_COMPARED, seek) for seek in seeks))):
        run = only_match(matches, refs[index], ["runs", str(index)])
        if run is None:
            raise ExpectedError("NOT_FOUND", f"No run matches {refs[index]!r}.", ["runs", index])
        runs.append(run)
    return [
        {
            "comparable": len({run["group"] for run in runs}) == 1,
            "digests": [run["digest"] for run in runs],
            "ratios": [_ratio(run, runs[0]) for run in runs],
            "differences": [{"path": path, "values": values} for path, values in differences(_sides(runs))],
        }
    ]


def _ratio(run: Record, first: Record) -> float | None:
    alike = {(each[graph.RUN_WORKLOAD]["digest"], each["metric"], each["unit"]) for each in (run, first)}
    if len(alike) > 1 or not direction(run["unit"] or "") or min(run["value"], first["value"]) <= 0:
        return None
    return finite(ratio(score_of(run["value"], run["unit"]), score_of(first["value"], first["unit"])))


def _sides(runs: Sequence[Record]) -> list[dict[str, Any]]:
    sides: list[dict[str, Any]] = [{"primary": {name: run[name] for name in _PRIMARY}} for run in runs]
    for name, link in _SETTING.items():
        manifests = [manifest_of(run[link]) for run in runs]
        for side, run, manifest in zip(sides, runs, manifests, strict=True):
            side[name] = manifest["spec"] if manifest and all(manifests) else {"digest": run[link]["digest"]}
    return sides
