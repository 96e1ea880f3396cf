"""The explorer over the real export."""

import pytest

LEADER = "sha256:371d647c0cab473af6ae0a02b6194c561588371252ef98705c812ca4dbad75c9"
PERMALINK = "https://kernelindex.com/runs/01a00737-aa99-7e50-802b-f7493a6217ce"
OF_EACH_SOURCE = "query ($first: Int!) { sources { nodes { runs(first: $first) { nodes { digest } } } } }"


@pytest.fixture
async def tab(tab_on, export_site):
    return await tab_on(export_site)


@pytest.mark.long
async def test_the_runs_of_every_source_match_the_log_at_any_of_their_refs(tab):
    sources = tab.server.data(OF_EACH_SOURCE, {"first": 40})["sources"]["nodes"]
    for ref in (*(run["digest"] for source in sources for run in source["runs"]["nodes"]), PERMALINK):
        await tab.open(f"/runs/{ref}")
        assert "Matches the log" in await tab.texts(".heading .badge"), await tab.text(".callout")
    assert await tab.texts(".figure") == ["12.91 µs", "#1 of 163 held here", "NVIDIA B200"]
    assert LEADER in await tab.text("#identity")
    assert await tab.page.locator(".lineage path[d]").count() == 13


@pytest.mark.long
async def test_every_box_of_a_lineage_leads_to_its_page_or_upstream(tab):
    await tab.open(f"/runs/{LEADER}")
    boxes = await tab.page.eval_on_selector_all(
        ".box:not(.self)", "boxes => boxes.map(box => [box.firstChild.textContent, box.getAttribute('href')])"
    )
    addresses = dict(boxes)
    assert addresses.pop("Upstream ↗").endswith("/datasets/GPUMODE/kernelbot-data")
    assert len(addresses) == 11
    for address in addresses.values():
        await tab.open(address)
        assert await tab.texts("main table, main .lane, dt:text-is('Files')"), address
    await tab.open(addresses["Read from"])
    assert (await tab.text("#content pre")).startswith('{"table":"sources"')  # though the file is compressed


@pytest.mark.long
async def test_search_leads_to_an_operation_and_its_gpus_stay_apart(tab):
    await tab.open("/")
    assert (await tab.texts(".tiles > *"))[:2] == ["7,857 runs", "449 operations"]
    await tab.page.keyboard.press("/")
    await tab.submit("input:focus", "vector sum reduction")
    await tab.follow("tr:has-text('Operation') a")
    assert await tab.texts(".result a") == ["135.3 µs", "40.77 µs", "77.32 µs", "864.8 µs"]
    await tab.follow("td.main a")
    assert await tab.texts(".lane > :first-child a") == ["NVIDIA A100", "NVIDIA B200", "NVIDIA H100", "NVIDIA L4"]
    assert await tab.texts(".apart") == ["not comparable"] * 3


@pytest.mark.long
async def test_a_group_pages_its_ranking_and_compares_a_run_with_its_leader(tab):
    await tab.open("/groups/25ad78ee")
    assert await tab.page.locator(".area circle").count() == 34
    first_page = await tab.texts("#ranking td.main")
    await tab.follow("a[rel=next]")
    assert len(set(first_page) | set(await tab.texts("#ranking td.main"))) == 100
    await tab.follow("a[title='Compare with the leader']")
    assert "They are comparable" in await tab.text(".callout")
    await tab.submit("input[name=b]", "40cb52f4")
    assert "workload.operationSpecDigest" in await tab.texts("#what-keeps-them-apart td")
