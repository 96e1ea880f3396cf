"""The explorer in Chromium, over the real export."""

import json

import pytest
from playwright.async_api import expect

LEADER = "sha256:371d647c0cab473af6ae0a02b6194c561588371252ef98705c812ca4dbad75c9"
GROUP = "/groups/25ad78ee"
ON_ANOTHER_GPU = "40cb52f4"


async def test_home_counts_the_store_and_search_leads_to_an_operation(tab):
    await tab.open("/")
    assert (await tab.texts(".tiles > *"))[:2] == ["7,857 runs", "449 operations"]
    assert set(await tab.texts("#recent-records .rank")) == {"#1"}

    await tab.page.keyboard.press("/")
    await tab.submit("input:focus", "vector sum reduction")
    await tab.follow("tr:has-text('Operation') a")
    assert await tab.texts("th") == ["Workload", "NVIDIA A100", "NVIDIA B200", "NVIDIA H100", "NVIDIA L4"]
    assert await tab.texts(".result a") == ["135.3 µs", "40.77 µs", "77.32 µs", "864.8 µs"]

    await tab.follow("td.main a")
    assert await tab.texts(".lane > :first-child a") == ["NVIDIA A100", "NVIDIA B200", "NVIDIA H100", "NVIDIA L4"]
    assert await tab.texts(".apart") == ["not comparable"] * 3


@pytest.mark.parametrize("ref", [LEADER, "https://kernelindex.com/runs/01a00737-aa99-7e50-802b-f7493a6217ce"])
async def test_a_run_is_at_any_of_its_refs_with_its_proof_checked(tab, ref):
    await tab.open(f"/runs/{ref}")
    assert await tab.texts(".figure") == ["12.91 µs", "#1 of 163 held here", "NVIDIA B200"]
    assert LEADER in await tab.text("#identity")
    assert await tab.texts("#proof .badge") == ["Checked"] * 3


async def test_a_proof_of_something_else_fails_in_the_browser(tab, export_site):
    other = export_site.data(f'{{ run(ref: "{ON_ANOTHER_GPU}") {{ logEntry {{ index leaf time inclusionProof }} }} }}')

    def another_entry(data):
        data["run"] |= other["run"]

    def another_path(data):
        data["run"]["logEntry"]["inclusionProof"].reverse()

    def another_origin(data):
        data["log"]["checkpoint"] = "x" + data["log"]["checkpoint"]

    for failing, alter in enumerate((another_entry, another_path, another_origin)):

        async def altered(route, _, alter=alter):
            answer = export_site.post(**route.request.post_data_json).json()
            alter(answer["data"])
            await route.fulfill(json=answer)

        await tab.page.route("**/graphql", altered, times=1)
        await tab.open(f"/runs/{LEADER}")
        assert await tab.texts("#proof .badge") == ["Failed" if each == failing else "Checked" for each in range(3)]


async def test_every_box_of_a_lineage_leads_to_its_page_or_upstream(tab):
    await tab.open(f"/runs/{LEADER}")
    boxes = await tab.page.eval_on_selector_all(
        ".box:not(.self)", "boxes => boxes.map(box => [box.firstChild.textContent, box.getAttribute('href')])"
    )
    addresses = dict(boxes)
    assert addresses.pop("Upstream ↗").endswith("/datasets/GPUMODE/kernelbot-data")
    assert len(addresses) == 11
    await expect(tab.page.locator(".lineage path[d]")).to_have_count(13)
    for address in addresses.values():
        await tab.open(address)
        assert await tab.texts("main table, main .lane, dt:text-is('Files')"), address


async def test_a_group_pages_its_ranking_and_compares_a_run_with_its_leader(tab):
    await tab.open(GROUP)
    assert await tab.page.locator(".steps circle").count() == 34
    assert (await tab.texts("#ranking td.number"))[:4] == ["12.9134 µs", "", "13.1237 µs", "+1.6%"]
    first_page = await tab.texts("#ranking td.main")
    await tab.follow("a[rel=next]")
    assert len(first_page) == 50
    assert not set(first_page) & set(await tab.texts("#ranking td.main"))

    await tab.follow("a[title='Compare with the leader']")
    assert (await tab.text(".callout")).startswith("Comparable.")
    await tab.submit("input[name=b]", ON_ANOTHER_GPU)
    assert (await tab.text(".callout")).startswith("Not comparable.")
    assert "workload.operationSpecDigest" in await tab.texts("#what-keeps-them-apart td")


async def test_filters_narrow_the_runs_and_their_counts(tab):
    await tab.open("/runs")
    await tab.follow("#gpu a:text-is('L4')")
    assert await tab.texts("#source li") == ["gpumode-kernelbot 126"]
    await tab.follow("a[rel=next]")
    assert set(await tab.texts("td.main small")) == {"NVIDIA L4 · GPU MODE KernelBot"}
    await tab.follow("a[title='Remove this filter']")
    assert "7,857 runs" in await tab.text(".heading")


async def test_an_earlier_position_holds_from_page_to_page(tab, export_site):
    arrival = export_site.data(f'{{ run(ref: "{LEADER}") {{ logIndex }} }}')["run"]["logIndex"]
    await tab.open(f"/runs/{LEADER}")
    await tab.page.click("button:has-text('As of')")
    await tab.submit("input:focus", f"{arrival:,}")
    assert await tab.text("h1") == "No such run"

    await tab.follow(".top a:text-is('Runs')")
    held = export_site.data("{ runs { totalCount } }", asOf=arrival)["runs"]["totalCount"]
    assert f"{held:,} runs" in await tab.text(".heading")
    assert f"log size {arrival:,}" in await tab.text("#position")
    await tab.follow("#position a")
    assert "7,857 runs" in await tab.text(".heading")


async def test_a_page_opens_its_query_in_a_console_that_documents_the_schema(tab):
    await tab.open(GROUP)
    await tab.follow("footer a:text-is('Open in the console')")
    assert await tab.text(".answer") == ""
    await tab.page.get_by_label("Variables").press("Control+Enter")
    await expect(tab.page.locator(".answer")).not_to_be_empty()
    assert json.loads(await tab.text(".answer"))["data"]["comparisonGroup"]["leader"]["digest"] == LEADER

    await tab.page.get_by_label("Find a type or field").fill("gapToLeader")
    await tab.page.click(".reference button:text-is('Run')")
    assert "observedAt: DateTime!" in await tab.texts(".reference li > code")


async def test_bad_input_gets_the_servers_own_message(tab):
    for path, code in {"/runs/abc": "REF_MALFORMED", "/?asOf=soon": "POSITION_INVALID"}.items():
        await tab.open(path)
        assert code in await tab.text("[role=alert]")


async def test_no_page_is_wider_than_a_phone(tab):
    await tab.page.set_viewport_size({"width": 360, "height": 740})
    lists = "/", "/runs", "/operations", "/findings", "/search?q=rmsnorm", "/compare", "/console"
    for path in (*lists, f"/runs/{LEADER}", GROUP, "/workloads/28d9c802", "/operations/b416884b"):
        await tab.open(path)
        assert await tab.texts("[role=alert]") == [], path
        assert await tab.page.evaluate("document.documentElement.scrollWidth") == 360, path


def test_pages_forbid_foreign_and_inline_code(export_site):
    policy = export_site.http.get("/").headers["content-security-policy"]
    assert {"default-src 'none'", "script-src 'self'", "require-trusted-types-for 'script'"} <= set(policy.split("; "))
