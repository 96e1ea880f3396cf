"""Whichever index serves a list, it holds the runs that looking at every run would give."""

import random
from datetime import datetime

import pytest

pytestmark = pytest.mark.long

EVERY_RUN = """query ($after: String) { runs(first: 500, after: $after) { pageInfo { hasNextPage endCursor } nodes {
  id status observedAt evidenceLevel source { id slug } origins { externalId url snapshot { id } }
  implementation { id project { id slug } } workload { id operation { id family } } protocol { id }
  environment { id gpu { id name model } } comparisonGroup { id } } } }"""

PARENTS = {
    "Workload": lambda run: run["workload"],
    "Operation": lambda run: run["workload"]["operation"],
    "Implementation": lambda run: run["implementation"],
    "Project": lambda run: run["implementation"]["project"],
    "Protocol": lambda run: run["protocol"],
    "Environment": lambda run: run["environment"],
    "Gpu": lambda run: run["environment"]["gpu"],
    "ComparisonGroup": lambda run: run["comparisonGroup"],
    "Source": lambda run: run["source"],
    "Snapshot": lambda run: run["origins"][0]["snapshot"],
}
VALUES = {
    "gpu": lambda run: run["environment"]["gpu"]["model"],
    "source": lambda run: run["source"]["slug"],
    "externalId": lambda run: run["origins"][0]["externalId"],
    "upstreamUrl": lambda run: run["origins"][0]["url"],
    "project": lambda run: run["implementation"]["project"]["slug"],
    "operationFamily": lambda run: run["workload"]["operation"]["family"],
    "status": lambda run: run["status"],
    "minEvidence": lambda run: run["evidenceLevel"],
    "observedAfter": lambda run: run["observedAt"],
    "observedBefore": lambda run: run["observedAt"],
}


@pytest.fixture(scope="module")
async def every_run(export_api):
    return await export_api.pages(EVERY_RUN, "runs")


def matches(run, name, wanted):
    value = VALUES[name](run)
    if name.startswith("observed"):
        value, wanted = datetime.fromisoformat(value), datetime.fromisoformat(wanted)
        return value > wanted if name == "observedAfter" else value < wanted
    return value == wanted or (name == "minEvidence" and wanted == "REPORTED")


@pytest.mark.parametrize("parent", [None, *PARENTS])
async def test_a_filtered_list_holds_exactly_the_matching_runs(export_api, every_run, parent):
    generator = random.Random(str(parent))
    runs = "runs(first: 30, filter: $filter) { totalCount nodes { id } }"
    query = f"query ($filter: RunFilter, $id: ID!) {{ node(id: $id) {{ ... on {parent} {{ {runs} }} }} }}"
    filters = [[], ["gpu"], *(generator.sample(sorted(VALUES), count) for count in (1, 2, 2, 3))]
    for names in filters if parent else [*filters, *([name] for name in VALUES)]:
        like = generator.choice(every_run)
        wanted = {name: VALUES[name](like) for name in names if VALUES[name](like)}
        expected = [
            {"id": run["id"]}
            for run in every_run
            if (not parent or PARENTS[parent](run) == PARENTS[parent](like))
            and all(matches(run, *condition) for condition in wanted.items())
        ]
        if parent:
            data = (await export_api.data(query, {"filter": wanted, "id": PARENTS[parent](like)["id"]}))["node"]
        else:
            data = await export_api.data(f"query ($filter: RunFilter) {{ {runs} }}", {"filter": wanted})
        assert data["runs"] == {"totalCount": len(expected), "nodes": expected[:30]}, wanted


async def test_a_filter_hides_runs_of_a_ranking_and_changes_no_rank(export_api):
    query = """query ($filter: RunFilter) { workload(ref: "fdd2286d0938") { comparisonGroups(first: 1) { nodes {
      ranking(first: 100, filter: $filter) { totalCount nodes { rank observedAt } } } } } }"""

    async def ranking(wanted):
        return (await export_api.data(query, {"filter": wanted}))["workload"]["comparisonGroups"]["nodes"][0]["ranking"]

    whole = (await ranking(None))["nodes"]
    middle = sorted(run["observedAt"] for run in whole)[len(whole) // 2]
    expected = [run for run in whole if run["observedAt"] > middle]
    assert await ranking({"observedAfter": middle}) == {"totalCount": len(expected), "nodes": expected}
