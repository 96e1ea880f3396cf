"""Nobody speaks for a source without its grant."""

import pytest

from graph_api.importers.files import UpstreamFile
from graph_api.importers.reading import ImportOptions, read_all
from graph_api.ledger.facts import ManifestFact, Origin, SourceFact
from graph_api.services.auditing.audit import audit
from graph_api.services.importing import import_outcomes
from graph_api.services.sending import sent_by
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


async def test_a_citation_has_the_link_of_who_speaks_for_the_source_and_not_of_who_came_first(api):
    run, file = make.run(1, source=None), make.snapshot()
    for name, source in (("mallory", None), ("ada", "synthetic")):
        sender = await person(api, name, "publisher", [source] if source else [])
        origin = Origin(file.digest, "1", source=source, url=f"https://{name}.invalid/1")
        await api.write(*sent_by(sender.caller, [file, ManifestFact(run, origin)], public=True))
    [seen] = (await api.data(SEEN))["runs"]["nodes"]
    assert "sent by ada" in seen["citation"] and seen["citation"].endswith("https://ada.invalid/1")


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


async def send(api, sender, name, *manifests, **said):
    """Each manifest under this name, with what a file says beside it."""
    file = make.snapshot(name)
    facts = [
        ManifestFact(make.manifest(each.kind, name, each.spec), Origin(file.digest, each.digest), **said)
        for each in manifests
    ]
    return await api.write(*sent_by(sender and sender.caller, [file, *facts], public=True))


WORDS = """query($name: String!) {
  runs { nodes { title environment { title } workload { operation { title aliases tags } }
    implementation { title project { slug } projects { slug } } } }
  project: runs(filter: {project: $name}) { totalCount } kernel: runs(filter: {kernel: $name}) { totalCount }
  operation: runs(filter: {operation: $name}) { totalCount } tag: runs(filter: {tag: $name}) { totalCount }
  text: runs(filter: {text: $name}) { totalCount } search(text: $name) { nodes { __typename } }
  runCounts(filter: {leading: true}) { projects { value } } }"""


async def check_worded(api, name, outranked, **options):
    seen, other = [await api.data(WORDS, {"name": each}, **options) for each in (name, outranked)]
    assert seen["runs"]["nodes"] == [
        {
            "title": name,
            "environment": {"title": name},
            "workload": {"operation": {"title": name, "aliases": [f"{name}-alias"], "tags": [name]}},
            "implementation": {"title": name, "project": {"slug": name}, "projects": [{"slug": name}]},
        }
    ]
    for field in ("project", "kernel", "operation", "tag", "text"):
        assert (seen[field]["totalCount"], other[field]["totalCount"]) == (1, 0), field
    assert [node["__typename"] for node in seen["search"]["nodes"]] == ["Operation", "Implementation"]
    assert other["search"]["nodes"] == [] and seen["runCounts"]["projects"] == [{"value": name}]


@pytest.mark.long
async def test_the_operators_words_replace_a_senders_from_the_moment_that_they_arrive(api, cli, tmp_path):
    mallory, run = await person(api, "mallory", "publisher"), make.run(1)

    async def say(sender, name):
        return await send(api, sender, name, *make.PARENTS, run, project=name, aliases=(f"{name}-alias",), tags=(name,))

    before = await say(mallory, "fake")
    await say(None, "real")
    await say(mallory, "again")
    await check_worded(api, "real", "fake")
    await check_worded(api, "fake", "real", as_of=before)
    await cli("bundle", run.digest, "-o", bundle := tmp_path / "bundle.json")
    key = (await api.data("{ log { verifierKey } }"))["log"]["verifierKey"]
    assert f"{make.IMPLEMENTATION.digest} real" in (await cli("verify", bundle, "--log-key", key)).stdout
    assert [each for each in (await audit(api.store)).damage if each.label != "Snapshot"] == []


@pytest.mark.long
async def test_a_shared_record_has_every_origins_project_and_alias_and_no_ones_name_for_a_host(api):
    for name in ("birch", "ash"):
        await send(api, None, name, *make.PARENTS, make.run(1), project=name, aliases=(f"{name}-alias",), tags=(name,))
    seen = await api.data(WORDS, {"name": "birch"})
    [run] = seen["runs"]["nodes"]
    assert run["environment"] == {"title": "NVIDIA H100"}
    assert run["implementation"]["projects"] == [{"slug": "ash"}, {"slug": "birch"}]
    operation = {"title": "birch", "aliases": ["ash", "ash-alias", "birch-alias"], "tags": ["ash", "birch"]}
    assert run["workload"]["operation"] == operation
    assert seen["project"] == seen["tag"] == {"totalCount": 1}
    assert seen["runCounts"]["projects"] == [{"value": "ash"}, {"value": "birch"}]


async def test_a_senders_export_takes_no_id_link_or_licence_from_a_source(api):
    def export(run, **described):
        file, run_id = make.snapshot(run.digest), "01a00000-0000-7000-8000-000000000001"
        origin = Origin(file.digest, "1", None, "synthetic", "7", "https://example.org/7", run_id)
        return [file, SourceFact("synthetic", **described), ManifestFact(run, origin)]

    await api.write(*export(run := make.run(10)))
    real, mallory = await api.data(SEEN), await person(api, "mallory", "publisher")
    await api.write(*sent_by(mallory.caller, export(make.run(1), license="MIT"), public=True))
    assert (await api.data(SEEN))["sources"] == real["sources"]
    for text in real["runs"]["nodes"][0]["origins"][0].values():
        named = await api.data("query($text: String!) { runsNamed(text: $text) }", {"text": text})
        assert named == {"runsNamed": [run.digest]}
