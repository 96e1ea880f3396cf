"""A page must not mislead: what is checked is what is shown, and what is withdrawn says so first."""

import json
from base64 import b64encode

from graph_api.ledger.checkpoint import SignerKey
from graph_api.ledger.facts import SourceFact
from tests.explorer.demo_runs import BASALT, LEADER, RETRACTED, SUPERSEDED, UNCONFIRMED, run_of
from tests.support import records
from tests.support.people import person

PAGE = f"/runs/{LEADER}"
FIRST = ".page > :first-child"


async def assert_fails(tab, *said):
    first = await tab.text(f"{FIRST}.bad")
    assert first.startswith("Do not rely on this page") and all(each in first for each in said), first
    assert "Does not match the log" in await tab.texts(".heading .badge")


async def test_a_value_changed_in_neo4j_fails_in_red(demo, tab):
    await tab.open(PAGE)
    assert await tab.texts("#proof .badge") == ["Checked"] * 4 + ["First visit"]
    assert await tab.texts(".heading .badge.good") == ["Passed", "Matches the log"]
    change = "MATCH (run:Run {digest: $digest}) SET run.value = run.value * $factor"
    await demo.store.database.rows(change, {"digest": LEADER, "factor": 0.5})
    try:
        await tab.open(PAGE)
    finally:
        await demo.store.database.rows(change, {"digest": LEADER, "factor": 2})
    await assert_fails(tab, "Result latency median 10039.5 ns latency median 20079 ns")
    assert await tab.page.locator(".summary.unsound").count() == 1
    assert await tab.texts(".stack .download") == ["Bundle", "Upstream file"]


async def test_every_lie_about_a_run_is_named(tab):
    await tab.open(PAGE)
    query = (await tab.page.locator("footer pre").all_text_contents())[0]
    other = tab.server.data(query, {"ref": run_of(BASALT, gpu="H100")})["run"]

    def about_the_run(data):
        run = data["run"]
        run |= {"observedAt": "2020-01-01T00:00:00Z", "title": "Other", "status": "REVOKED"}
        run["primary"]["unit"] = "ms"
        run["environment"]["gpu"]["name"] = "NVIDIA GB200"
        run["implementation"]["id"] = other["implementation"]["id"]
        run["implementation"]["sourceCode"]["text"] = "pass"
        run["workload"]["manifest"]["spec"]["axes"]["tokens"] = 1
        run["origins"][0]["url"] = "https://example.org/other"
        run["source"]["name"] = "NVIDIA"

    await tab.open_with_lie(PAGE, about_the_run)
    assert set(await tab.texts(f"{FIRST} td:first-child")) == {
        *("Observed", "Run name", "Status", "Unit", "GPU", "Implementation link", "Implementation name"),
        *("Digest of the source text", "Workload manifest", "Upstream", "Source name", "Environment name", "Rank"),
    }

    def in_disguise(data):
        run = data["run"]
        run["environment"]["gpu"] |= {"__typename": "Node", "name": "NVIDIA GB200"}
        run["protocol"]["title"] = "Another harness"
        run["workload"]["name"] = "Another workload"
        del run["workload"]["title"], run["workload"]["manifest"]["metadata"]["name"]
        run["implementation"] = other["implementation"] | {"__typename": "Node"}

    await tab.open_with_lie(PAGE, in_disguise)
    named = set(await tab.texts(f"{FIRST} td:first-child"))
    assert {"Type", "GPU", "Protocol name", "Workload name", "Implementation"} < named

    await tab.open_with_lie(PAGE, lambda data: data["run"]["environment"].update(title="NVIDIA GB200"))
    await assert_fails(tab, "Environment name NVIDIA GB200")

    await tab.open_with_lie(PAGE, lambda data: data.update(run=other))
    await assert_fails(tab, "another run than the address names")

    def hiding_the_retraction(data):
        data["run"] |= {"exclusions": [], "corrections": [], "rank": 1}

    await tab.open_with_lie(f"/runs/{RETRACTED}", hiding_the_retraction)
    await assert_fails(tab, "Retracted false true", "Rank 1 nothing", "it returns a cached output")


async def test_a_false_proof_fails(tab):
    def in_bundle(change):
        def alter(data):
            bundle = json.loads(data["run"]["bundle"])
            change(bundle)
            data["run"]["bundle"] = json.dumps(bundle)

        return alter

    def backdated(bundle):
        for entry in bundle["entries"]:
            entry["leaf"] = entry["leaf"].replace('"time":"2', '"time":"1')

    def signed_by_another(bundle):
        origin, size, *_ = bundle["checkpoint"].split("\n")
        signature = SignerKey.generate(origin).sign(int(size), bytes(32)).partition("\n\n")[2]
        bundle["checkpoint"] = bundle["checkpoint"].partition("\n\n")[0] + "\n\n" + signature

    lies = {backdated: "not proved to be in the log", signed_by_another: "did not sign", dict.clear: "not proved"}
    for lie, said in lies.items():
        await tab.open_with_lie(PAGE, in_bundle(lie))
        await assert_fails(tab, said)


async def test_the_browser_holds_the_log_to_its_key_and_to_what_it_saw(demo, tab):
    async def having_seen(**known):
        await tab.page.evaluate("known => localStorage.setItem('log', JSON.stringify(known))", known)

    await tab.open("/log")
    log = tab.server.data("{ log { origin size verifierKey } }")["log"]
    assert f"Origin {log['origin']} Entries {log['size']:,}" in await tab.text("#checkpoint")
    await demo.write(SourceFact("synthetic-growth"))
    await tab.open(PAGE, operations=2)
    assert await tab.texts("#proof .badge") == ["Checked"] * 5
    assert f"the {log['size']:,} entries that this browser saw" in await tab.text("#proof")

    for size in (log["size"], log["size"] + 1, 10**6):
        await having_seen(
            key=log["verifierKey"], checkpoint=f"{log['origin']}\n{size}\n{b64encode(bytes(32)).decode()}\n"
        )
        await tab.open(PAGE, operations=None)
        await assert_fails(tab, "does not extend what this browser saw")

    another = SignerKey.generate(log["origin"]).verifier.text
    await having_seen(key=another)
    await tab.open(PAGE)
    assert "key is not the one that this browser saw" in await tab.text(f"{FIRST}.warn")
    await tab.follow(f"{FIRST} a")
    await tab.submit("#key input", another)
    assert "The key that you pinned did not sign" in await tab.text(f"{FIRST}.bad")
    await tab.submit("#key input", log["verifierKey"])
    assert await tab.texts("main .badge") == ["Checked", "First visit", "The same"]


async def test_the_browser_takes_every_true_consistency_proof_and_no_altered_one(tab):
    cases = []
    for size in range(1, 10):
        proofs = " ".join(f"from{older}: consistencyProof(fromSize: {older})" for older in range(1, size + 1))
        log = tab.server.data(f"{{ log {{ checkpoint {proofs} }} }}", asOf=size)["log"]
        cases.append([log.pop("checkpoint"), list(log.values())])
    await tab.open("/log")
    verdicts = await tab.page.evaluate(
        """async (cases) => {
          const address = new URL("lib/merkle.js", document.querySelector("script").src);
          const { isConsistent, readCheckpoint } = await import(address);
          return Promise.all(cases.flatMap(([newer, proofs]) => proofs.map((proof, index) => {
            const [a, b] = [readCheckpoint(cases[index][0]), readCheckpoint(newer)];
            const forged = { ...a, root: a.root.toReversed() };
            return Promise.all([isConsistent(a, b, proof), isConsistent(forged, b, proof)]);
          })));
        }""",
        cases,
    )
    assert verdicts == [[True, False]] * 45


async def test_a_run_says_first_that_it_is_retracted_superseded_or_unconfirmed(tab):
    for run, said in {
        SUPERSEDED: "This run is superseded Synthetic example: the GPU was throttling",
        UNCONFIRMED: "Its source is unconfirmed It names the source synthetic, but it was sent by Synthetic stranger",
        RETRACTED: "This run is retracted With its implementation, Dune softmax (synthetic): Synthetic example: it",
    }.items():
        await tab.open(f"/runs/{run}")
        assert (await tab.text(FIRST)).startswith(said)
        assert "Matches the log" in await tab.texts(".heading .badge")
    await tab.follow(f"{FIRST} a")
    assert (await tab.text(FIRST)).startswith("This implementation is retracted Synthetic example: it returns")
    await tab.open(f"/search?q={RETRACTED}")
    assert await tab.texts("td .badge") == ["Retracted"]


async def test_a_speedup_that_rests_on_an_unconfirmed_run_or_on_ties_is_not_green(tab):
    page = "/speedup?candidate=synthetic-cinder&baseline=synthetic-basalt&text=softmax"
    await tab.open(f"{page}&observedBefore=2026-08-04T10:00:00Z")
    verdict = await tab.text(".callout.warn")
    assert "wins 1, loses 0" in verdict and "has not confirmed" in verdict
    await tab.open_with_lie(page, lambda data: data["speedup"].update(wins=0, losses=0, ties=10))
    assert "do not rely on the difference" in await tab.text(".callout.warn")


async def test_a_protocol_and_a_file_say_that_they_are_retracted_until_they_are_reinstated(demo, tab):
    protocol = records.protocol("retracted")
    file, _ = facts = records.facts(protocol, file="retracted")
    await demo.write(*facts)
    maintainer = await person(demo, "synthetic corrector", "maintainer")
    for kind, target in {"protocol": f"Protocol:{protocol.digest}", "file": f"Snapshot:{file.digest}"}.items():
        await maintainer.do("retract", target=target, reason="synthetic fault")
        await tab.open(f"/nodes/{target}")
        assert (await tab.text(FIRST)).startswith(f"This {kind} is retracted synthetic fault synthetic corrector")
    await maintainer.do("reinstate", target=target, reason="synthetic")
    await tab.open(f"/nodes/{target}")
    assert await tab.texts(".callout") == []


async def test_a_later_page_names_its_position_and_leads_back(demo, tab):
    await tab.open("/runs")
    first, size = await tab.texts("td.main"), (await demo.store.view()).size
    assert await tab.text("#size") == "now"
    await demo.write(SourceFact("synthetic-later"))
    await tab.follow("a[rel=next]")
    second = await tab.texts("td.main")
    assert await tab.text("#size") == str(size) and f"at log size {size}" in await tab.text("#position")
    await tab.follow("a[rel=next]")
    await tab.follow("a[rel=prev]")
    assert await tab.texts("td.main") == second != first
    await tab.follow("a[rel=prev]")
    assert await tab.texts("td.main") == first


async def test_no_two_rows_of_a_ranking_read_the_same(tab):
    key = tab.server.data(f'{{ run(ref: "{UNCONFIRMED}") {{ comparisonGroup {{ key }} }} }}')["run"]["comparisonGroup"]
    await tab.open(f"/groups/{key['key']}")
    rows = await tab.texts("#ranking td.main")
    assert len(set(rows)) == len(rows) == 8
    assert rows[0] == "Aurora softmax (synthetic) Aurora Kernels (synthetic) · a3ca63d9 · 2026-08-15"
    assert rows[2].endswith("2026-08-04 09:13 UTC · Unconfirmed source")
    for ticks in (".area .x text", ".area text.y", ".axis text"):
        assert len(set(await tab.texts(ticks))) >= 3
