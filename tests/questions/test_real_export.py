from collections import Counter

FINDINGS = """query($after: String) { findings(first: 30, after: $after) {
  totalCount pageInfo { hasNextPage endCursor } nodes { kind subject { id } } } }"""


async def test_the_export_has_its_known_faults_and_no_others(export_api):
    findings = await export_api.pages(FINDINGS, "findings")
    assert Counter(each["kind"] for each in findings) == {"OPERATION_MISMATCH": 43, "SHARED_SOURCE_CODE": 57}
    assert (await export_api.data(FINDINGS))["findings"]["totalCount"] == 100


async def test_search_and_counts(export_api):
    found = await export_api.data("""{
      name: search(text: "rmsnorm", first: 1) { nodes { ... on Operation { title } } }
      id: search(text: "submission/9617") { nodes { ... on Run { origins { externalId } } } }
      digest: search(text: "fdd2286d0938") { nodes { __typename } }
      runCounts { total gpus { value count } }
    }""")
    assert found["name"]["nodes"] == [{"title": "rmsnorm_h128"}]
    assert {node["origins"][0]["externalId"] for node in found["id"]["nodes"]} == {"submission/9617"}
    assert found["digest"]["nodes"] == [{"__typename": "Workload"}]
    assert (found["runCounts"]["total"], found["runCounts"]["gpus"][0]) == (7857, {"value": "B200", "count": 4078})
