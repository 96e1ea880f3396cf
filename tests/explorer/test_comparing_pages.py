"""Finding runs and comparing them."""

import csv
from statistics import geometric_mean

import pytest

from graph_api.importers.synthetic_sweep import TOKENS, record_of
from tests.explorer.demo_runs import AURORA, BASALT, CINDER, LEADER, OPERATION, RETRACTED, run_of

pytestmark = pytest.mark.long

SIZES = [f"Softmax, {tokens} tokens (synthetic)" for tokens in sorted(TOKENS)]


def median_of(revision, tokens, gpu):
    return record_of(revision, tokens, gpu)[1]["run"]["spec"]["timing"]["latencyNs"]["median"]


async def test_filters_stay_in_the_address_and_any_is_no_filter(tab):
    await tab.open("/runs?gpu=B200")
    given = {"operation": "synthetic-softmax-sweep", "dtype": "bfloat16", "from": "2026-08-04", "to": "2026-08-08"}
    for name, value in given.items():
        await tab.page.fill(f"[name={name}]", value)
    await tab.submit("[name=shape]", "tokens >= 4,096, hidden=8000..9000")
    assert (await tab.text(".heading .note")).startswith("9 runs")  # three revisions at three sizes
    assert "status" not in tab.page.url and await tab.page.input_value("[name=to]") == "2026-08-08"
    await tab.follow("a[title='Remove this filter']:has-text('GPU')")
    assert (await tab.text(".heading .note")).startswith("19 runs")  # Cinder has a second on H100
    await tab.submit("[name=shape]", "big", operations=0)
    assert "found “big”" in await tab.text("[role=alert]") and await tab.page.input_value("[name=shape]") == "big"


async def test_a_csv_has_the_whole_list(tab):
    await tab.open("/runs?source=synthetic&from=2026-01-02")
    rows = list(csv.DictReader((await tab.download("CSV")).decode().splitlines()))
    total = len({row["digest"] for row in rows})
    assert total == len(rows) > 100 and (await tab.text(".heading .note")).startswith(f"{total} runs")
    [leader] = [row for row in rows if row["digest"] == LEADER]
    assert (leader["primary.value"], leader["workload.title"]) == ("20079", SIZES[2])


async def test_workloads_are_in_order_of_size_and_can_be_filtered(tab):
    await tab.open(f"/operations/{OPERATION}")
    assert await tab.texts("td.main a") == SIZES
    await tab.submit("[name=shape]", "tokens=1000..5000")
    assert await tab.texts("td.main a") == SIZES[1:3]
    await tab.follow("td.main a")
    rows = csv.DictReader((await tab.download("CSV")).decode().splitlines())
    assert {row["environment.gpu.name"]: row["ranked"] for row in rows} == {"NVIDIA B200": "7", "NVIDIA H100": "7"}


async def test_home_leads_to_the_fastest_and_on_to_time_against_size(tab):
    await tab.open("/")
    assert set(await tab.texts("#latest-records .rank")) == {"#1"}
    assert (await tab.texts("#standings li"))[0].startswith("synthetic-aurora")
    await tab.page.select_option("[name=gpu]", "H100")
    await tab.submit("[name=text]", "softmax")
    assert await tab.texts("td:first-child > a") == SIZES
    assert [name.split()[0] for name in await tab.texts("td:nth-child(2) > a")] == ["Aurora"] * 3 + ["Cinder"] * 2

    await tab.follow("a:text-is('Time against size')")
    assert await tab.texts("main h2") == ["NVIDIA H100 · hidden = 8,192 · bf16"]
    assert sorted(name.split()[0] for name in await tab.texts(".legend li")) == ["Aurora", "Basalt", "Cinder"]
    assert await tab.texts(".x text") == ["256", "1,024", "4,096", "16,384", "65,536"]
    assert await tab.texts("text.y") == ["10 µs", "20 µs", "50 µs", "100 µs", "200 µs", "500 µs"]
    assert await tab.page.locator(".series circle").count() == 15


async def test_compare_says_which_is_faster_and_whether_to_rely_on_it(tab):
    for (a, b), (tone, *said) in {
        (run_of(BASALT), LEADER): ("good", "The second run, Aurora softmax (synthetic), is 1.64× faster", "beyond"),
        (run_of(CINDER, gpu="H100"), run_of(AURORA[-1], gpu="H100")): ("warn", "may be noise"),
        (LEADER, run_of(BASALT, gpu="H100")): ("warn", "The first run", "but they are not comparable"),
        (RETRACTED, run_of(BASALT, gpu="H100")): ("warn", "Neither", "The first run is not ranked: retracted"),
    }.items():
        await tab.open(f"/compare?a={a}&b={b}")
        verdict = await tab.text(f".callout.{tone}")
        assert all(each in verdict for each in said), verdict


async def test_a_kernel_over_its_commits_leads_to_one_commit_against_another(tab):
    await tab.open(f"/history/{LEADER}")
    assert await tab.texts("td .badge") == ["1.29× faster", "1.18× faster", "1.18× slower", "1.52× faster"]
    assert await tab.texts(".x text") == await tab.texts("td.main a")

    await tab.follow("tr:has(.badge.bad) a:text-is('On all workloads')")
    before, after = AURORA[2:4]
    cells = [(tokens, gpu) for tokens in TOKENS for gpu in ("B200", "H100")]
    mean = geometric_mean(median_of(after, *cell) / median_of(before, *cell) for cell in cells)
    verdict = await tab.text(".callout")
    assert verdict.startswith(f"fbf78936 is {mean:.3}× faster than c83e08c8") and "wins 0, loses 10" in verdict
    assert await tab.page.locator(".bar.bad").count() == 10


async def test_a_day_or_a_log_size_holds_from_page_to_page(tab):
    arrival = tab.server.data(f'{{ run(ref: "{LEADER}") {{ logIndex }} }}')["run"]["logIndex"]
    await tab.open(f"/history/{LEADER}")
    await tab.page.click("button:has-text('As of')")
    await tab.submit("[inputmode=numeric]", f"{arrival:,}")
    assert await tab.text("h1") == "No such run"
    await tab.follow(".top a:text-is('Runs')")
    assert f"log size {arrival:,}" in await tab.text("#position")
    await tab.page.click("button:has-text('As of')")
    await tab.submit(".panel [type=date]", "2020-02-29")
    assert (await tab.text(".heading .note")).startswith("0 runs")
    assert await tab.text("#size") == "2020-02-29"
    assert "the end of 2020-02-29 UTC, at log size 0" in await tab.text("#position")
