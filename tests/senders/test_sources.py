"""Nobody speaks for a source without its grant."""

from graph_api.importers.files import UpstreamFile
from graph_api.importers.reading import ImportOptions, read_all
from graph_api.services.importing import import_outcomes
from tests.importers.reading_support import RUN_PAGES
from tests.support import records as make
from tests.support.people import person

PAGE = (RUN_PAGES / "qk-norm-attention.txt").read_text()
SEEN = """{
  runs { nodes { digest citation source { slug } findings { kind } origins { externalId url kernelIndexUrl } } }
  reported: runs(filter: {source: "sol-execbench"}) { totalCount nodes { digest } }
  sources { nodes { slug license runs { totalCount } snapshots { totalCount } } }
}"""


async def check_unconfirmed(api, **options):
    seen = await api.data(SEEN, **options)
    [run] = seen["runs"]["nodes"]
    assert run["source"] is None and {"kind": "UNCONFIRMED_SOURCE"} in run["findings"]
    assert run["origins"] == [{"externalId": None, "url": None, "kernelIndexUrl": None}]
    assert run["citation"].startswith("mallory. ")
    assert seen["reported"] == {"totalCount": 0, "nodes": []} and seen["sources"]["nodes"] == []
    return run["digest"]


async def check_confirmed(api):
    seen = await api.data(SEEN)
    [run] = seen["runs"]["nodes"]
    assert run["source"] == {"slug": "sol-execbench"} and {"kind": "UNCONFIRMED_SOURCE"} not in run["findings"]
    assert seen["reported"] == {"totalCount": 1, "nodes": [{"digest": run["digest"]}]}
    return run


async def test_a_claim_is_the_senders_own_until_the_operator_brings_the_same_record(api, cli, tmp_path):
    await (await person(api, "mallory", "publisher")).do("publish", document=PAGE)
    size, digest = (await api.store.view()).size, await check_unconfirmed(api)
    assert "Sent by: mallory" in (await cli("trace", digest)).stdout
    await cli("bundle", digest, "-o", bundle := tmp_path / "bundle.json")
    key = (await api.data("{ log { verifierKey } }"))["log"]["verifierKey"]
    assert "Source: UNCONFIRMED" in (await cli("verify", bundle, "--log-key", key)).stdout

    await api.load(UpstreamFile.from_bytes(PAGE.encode(), "page.txt"))
    assert "mallory" not in (await check_confirmed(api))["citation"]
    await check_unconfirmed(api, as_of=size)
    await cli("audit")


async def test_a_token_with_the_grant_speaks_for_the_source(api):
    await (await person(api, "mallory", "publisher")).do("publish", document=PAGE)
    await (await person(api, "mallory", "publisher", ["sol-execbench"])).do("publish", document=PAGE)
    granted = (await check_confirmed(api))["origins"][1]
    assert granted["externalId"] and granted["kernelIndexUrl"] is None


async def test_what_release_0_1_logged_of_a_sender_gets_the_same_rules(api, cli):
    mallory = await person(api, "mallory", "publisher")
    file = UpstreamFile.from_bytes(PAGE.encode(), f"published by actor {mallory.caller.actor}")
    await import_outcomes(api.store, read_all([file], ImportOptions()))
    await cli("rebuild")
    await check_unconfirmed(api)
    await api.load(UpstreamFile.from_bytes(PAGE.encode(), "page.txt"))
    await check_confirmed(api)
    await cli("audit")


async def test_a_senders_source_native_run_leaves_the_others_ties_alone(api, cli):
    best, newer = [make.run(value, second=value, interval=(90, 115), source=None) for value in (100, 105)]
    await api.write(*make.facts(*make.PARENTS, best, newer))
    between, slow = make.run(102, second=200), make.run(500, source="table")
    await (await person(api, "mallory", "publisher")).publish(between, slow)
    [group] = (
        await api.data("{ comparisonGroups { nodes { profile leader { digest } ranking { nodes { digest rank } } } } }")
    )["comparisonGroups"]["nodes"]
    assert (group["profile"], group["leader"]) == ("STRICT", {"digest": newer.digest})
    ranks = [(newer, 1), (best, 1), (between, 1), (slow, 2)]
    assert group["ranking"]["nodes"] == [{"digest": run.digest, "rank": rank} for run, rank in ranks]
    await cli("audit")
