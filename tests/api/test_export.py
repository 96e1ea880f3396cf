"""The real catalogue export gives the answers that KernelIndex gives."""

import csv
import io
import json
from collections import defaultdict
from compression import zstd

import pytest

PAGE = "pageInfo { hasNextPage endCursor }"


@pytest.fixture(scope="module")
def rows(export_file):
    tables = defaultdict(list)
    with zstd.open(export_file) as stream:
        for line in io.TextIOWrapper(stream, encoding="utf-8"):
            entry = json.loads(line)
            if entry["table"] in ("benchmark_runs", "record_events"):
                tables[entry["table"]].append(entry["row"])
    return tables


async def test_the_export_gives_its_runs_and_groups(export_api):
    lists = ("runs", "comparisonGroups", "implementations", "workloads", "operations", "projects", "environments")
    data = await export_api.data("{" + " ".join(f"{name} {{ totalCount }}" for name in lists) + "}")
    assert [data[name]["totalCount"] for name in lists] == [7857, 1912, 4250, 5627, 449, 615, 15]
    assert (export_api.report.new["Run"], export_api.report.refused) == (7857, 0)


async def test_every_key_rank_and_evidence_level_is_kernelindexs(export_api, shared_data):
    query = f"""query ($after: String) {{
      runs(first: 500, after: $after) {{ {PAGE} nodes {{ digest rank evidenceLevel comparisonGroup {{ key }} }} }} }}"""
    runs = await export_api.pages(query, "runs")
    ours = [[r["digest"], r["comparisonGroup"]["key"], str(r["rank"] or ""), r["evidenceLevel"].lower()] for r in runs]
    with (shared_data / "kernelindex" / "expected-ranks.csv").open(newline="") as file:
        assert sorted(ours) == sorted(list(csv.reader(file))[1:])


async def test_record_histories_are_the_exports_events(export_api, rows):
    query = f"""query ($after: String) {{ comparisonGroups(first: 200, after: $after) {{
      {PAGE} nodes {{ key recordHistory(first: 100) {{ nodes {{ digest }} }} }} }} }}"""
    groups = await export_api.pages(query, "comparisonGroups")
    ours = {group["key"]: [run["digest"] for run in group["recordHistory"]["nodes"]] for group in groups}
    runs = {row["id"]: row for row in rows["benchmark_runs"]}
    theirs = defaultdict(list)
    for event in sorted(rows["record_events"], key=lambda event: -runs[event["runId"]]["primaryValue"]):
        theirs[event["comparisonKey"]].append(runs[event["runId"]]["runDigest"])
    assert sum(map(len, theirs.values())) == 2948
    assert {key: history for key, history in ours.items() if history} == theirs


async def test_a_workload_shows_four_gpus_each_ranked_on_its_own(export_api):
    data = await export_api.data("""{ workload(ref: "fdd2286d0938") { runs { totalCount } acrossGpus {
      gpu { model } runCount
      groups { nodes {
        leader { rank } ranking(first: 100) { nodes { rank environment { gpu { model } } } } } } } } }""")
    across = data["workload"]["acrossGpus"]
    counts = {each["gpu"]["model"]: each["runCount"] for each in across}
    assert counts == {"A100": 67, "H100": 70, "B200": 40, "MI300X": 19}
    assert data["workload"]["runs"]["totalCount"] == 196
    for each in across:
        for group in each["groups"]["nodes"]:
            ranked = group["ranking"]["nodes"]
            assert {run["environment"]["gpu"]["model"] for run in ranked} == {each["gpu"]["model"]}
            assert group["leader"]["rank"] == ranked[0]["rank"] == 1
            assert [run["rank"] for run in ranked] == sorted(run["rank"] for run in ranked)


@pytest.mark.parametrize("gpu", ["B200", "b200", "NVIDIA B200"])
async def test_a_gpu_is_found_however_its_environments_spell_it(export_api, gpu):
    query = f"""query ($after: String, $gpu: String) {{
      runs(first: 500, after: $after, filter: {{gpu: $gpu}}) {{ totalCount {PAGE} nodes {{ digest observedAt }} }} }}"""
    runs = await export_api.pages(query, "runs", gpu=gpu)
    assert len({run["digest"] for run in runs}) == len(runs) == 4078
    assert [run["observedAt"] for run in runs] == sorted((run["observedAt"] for run in runs), reverse=True)
    assert (await export_api.data(query, {"gpu": gpu}))["runs"]["totalCount"] == 4078


async def test_a_run_is_found_by_whatever_a_person_has_in_hand(export_api, rows):
    row = rows["benchmark_runs"][0]
    digest, start = row["runDigest"], row["runDigest"][7:17]
    permalink = f"https://kernelindex.com/runs/{row['id']}"
    for ref in (digest, digest[7:], start, f" {start.upper()}… ", f"sha256:{start}...", row["id"], permalink):
        assert await export_api.data("query ($r: String!) { run(ref: $r) { digest } }", {"r": ref}) == {
            "run": {"digest": digest}
        }
    assert await export_api.data('{ run(ref: "00000000") { digest } }') == {"run": None}
    assert (await export_api.error('{ run(ref: "abc") { digest } }'))["code"] == "REF_MALFORMED"


async def test_an_origin_leads_to_the_line_as_written(export_api, export_file, rows):
    row = rows["benchmark_runs"][7000]
    query = """query ($r: String!) { run(ref: $r) { origins {
      locator excerpt source { slug license } snapshot { name publisher { slug } } } } }"""
    [origin] = (await export_api.data(query, {"r": row["runDigest"]}))["run"]["origins"]
    with zstd.open(export_file) as stream:
        lines = stream.read().decode().split("\n")
    assert origin["excerpt"] == lines[int(origin["locator"]) - 1]
    assert json.loads(origin["excerpt"])["row"] == row
    assert origin["source"] == {"slug": "flashinfer-bench", "license": "Apache-2.0"}
    assert origin["snapshot"] == {"name": export_file.name, "publisher": {"slug": "kernelindex"}}


async def test_runs_on_different_gpus_are_not_comparable_and_the_fields_say_why(export_api):
    across = await export_api.data(
        '{ workload(ref: "fdd2286d0938") { comparisonGroups { nodes { ranking(first: 2) { nodes { digest } } } } } }'
    )
    groups = across["workload"]["comparisonGroups"]["nodes"]
    (first, second), (other, _) = ([run["digest"] for run in group["ranking"]["nodes"]] for group in groups[:2])
    query = "query ($r: [String!]!) { compare(runs: $r) { comparable runs { digest } differences { path values } } }"
    together = (await export_api.data(query, {"r": [second, first]}))["compare"]
    assert together == {"comparable": True, "runs": [{"digest": second}, {"digest": first}], "differences": []}
    apart = (await export_api.data(query, {"r": [first, other]}))["compare"]
    assert not apart["comparable"]
    assert "environment.hardware.product" in [difference["path"] for difference in apart["differences"]]


async def test_lineage_reaches_from_a_run_to_its_publisher(export_api, rows):
    query = "query ($r: String!) { run(ref: $r) { id provenance { nodes { id __typename } edges { from to kind } } } }"
    run = (await export_api.data(query, {"r": rows["benchmark_runs"][0]["id"]}))["run"]
    nodes, edges = run["provenance"]["nodes"], run["provenance"]["edges"]
    assert nodes[0]["id"] == run["id"]
    assert {edge[end] for edge in edges for end in ("from", "to")} == {node["id"] for node in nodes}
    assert {edge["kind"] for edge in edges} == {
        *("OF", "ON", "UNDER", "IN", "COMPARED_IN", "REPORTED_BY", "READ_FROM"),
        *("PART_OF", "IMPLEMENTS", "INSTANCE_OF", "ON_GPU", "PUBLISHED_BY"),
    }
    for node in nodes:
        again = await export_api.data("query ($id: ID!) { node(id: $id) { id __typename } }", {"id": node["id"]})
        assert again["node"] == node


@pytest.mark.long
async def test_importing_again_adds_nothing(export_api, export_file):
    report = await export_api.load(export_file)
    assert (report.new.total(), report.known["Run"]) == (0, 7857)
    assert report.log_size == export_api.report.log_size
