import copy
import json
import re
import subprocess
import sys

import pytest
import rdflib
from prov.model import ProvDocument
from rdflib import PROV, RDFS, URIRef

from graph_api.errors import ExpectedError
from graph_api.ledger.bundle import verify_bundle
from graph_api.ledger.checkpoint import SignerKey, VerifierKey
from graph_api.services.exports.bundling import bundle_of
from graph_api.services.exports.prov import NAMESPACE
from graph_api.services.log_key import checkpoint, verifier_key
from tests.auditing.history import TITLE, write_history
from tests.auditing.remake_kept import KEPT
from tests.support import records
from tests.support.commands import graph_api


def refusal(bundle, key):
    with pytest.raises(ExpectedError) as refused:
        verify_bundle(json.dumps(bundle).encode(), key)
    return refused.value.code


def test_the_kept_bundle_verifies_with_no_database_code():
    script = (
        "import sys; from graph_api.cli.main import main; main(sys.argv[1:], standalone_mode=False);"
        "assert not [name for name in sys.modules if name.startswith(('neo4j', 'graph_api.store'))]"
    )
    arguments = ["verify", KEPT / "bundle-1.json", "--log-key", KEPT / "bundle-1.pub"]
    done = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True, check=True)
    assert done.stdout.startswith("Verified") and "left out" in done.stdout and "COMPROMISE" in done.stdout
    assert "\x1b" not in done.stdout


def test_any_altered_record_proof_checkpoint_or_key_is_refused():
    bundle = json.loads((KEPT / "bundle-1.json").read_text())
    key = VerifierKey.parse((KEPT / "bundle-1.pub").read_text())
    entries = bundle["entries"]
    for number, entry in enumerate(entries):
        other = entries[number - 1]
        for change in (
            {"leaf": entry["leaf"].replace('"time":"2', '"time":"1')},
            {"leaf": other["leaf"]},
            {"proof": other["proof"]},
            {"proof": entry["proof"][:-1]},
            {"index": entry["index"] ^ 1},
        ):
            altered = copy.deepcopy(bundle)
            altered["entries"][number] |= change
            assert refusal(altered, key) in ("BAD_PROOF", "OUT_OF_RANGE")
    assert refusal(bundle | {"checkpoint": bundle["checkpoint"].replace("\n", "\n1", 1)}, key) == "BAD_SIGNATURE"
    assert refusal(bundle, SignerKey.generate(key.origin).verifier) == "BAD_SIGNATURE"
    assert refusal(bundle | {"run": "sha256:" + "0" * 64}, key) == "BAD_BUNDLE"
    assert refusal(bundle | {"entries": entries + entries[-1:]}, key) == "BAD_BUNDLE"
    assert refusal(bundle | {"entries": [e for e in entries if '"kind":"key"' not in e["leaf"]]}, key) == "BAD_BUNDLE"
    assert refusal(bundle | {"verdict": "fine"}, key) == "BAD_BUNDLE"
    assert refusal(bundle | {"format": 2}, key) == "FORMAT_TOO_NEW"


async def test_a_bundle_holds_the_whole_lineage_and_no_other_record(api, scratch_server, tmp_path):
    history = await write_history(api)
    key = VerifierKey.parse(await verifier_key(api.store))
    bundles = {}
    for name in ("best", "second", "old", "cheated", "early"):
        text = await bundle_of(api.store, await api.store.view(), getattr(history, name))
        assert verify_bundle(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode(), key).absent == []
        assert not re.search("Synthetic maintainer|Wrong clocks|erased secret", text)
        bundles[name] = json.loads(text)
    best = bundles["best"]
    kinds = [json.loads(entry["leaf"])["kind"] for entry in best["entries"]]
    counts = {"attestation": 5, "key": 2, "key-compromise": 1, "correction": 2, "redaction": 1, "snapshot": 2}
    assert {kind: kinds.count(kind) for kind in counts} == counts

    strangers = [entry for bundle in bundles.values() for entry in bundle["entries"] if entry not in best["entries"]]
    for stranger in strangers:  # each has a proof that holds
        entries = sorted([*best["entries"], stranger], key=lambda entry: entry["index"])
        assert refusal(best | {"entries": entries}, key) == "BAD_BUNDLE"
    assert refusal(bundles["old"] | {"run": history.second}, key) == "BAD_BUNDLE"
    earlier = await checkpoint(api.store, key.open(best["checkpoint"]).size - 1)
    assert refusal(best | {"checkpoint": earlier}, key) == "BAD_PROOF"

    assert graph_api(scratch_server[1], "bundle", history.best, "-o", tmp_path / "b.json").returncode == 0
    assert json.loads((tmp_path / "b.json").read_text()) == best


async def test_other_tools_read_the_lineage_and_titles_stay_text(api):
    history = await write_history(api)

    async def lineage(digest, form):
        query = f'{{ run(ref: "{digest}") {{ lineage(format: {form}, allAttestations: true) }} }}'
        return (await api.data(query))["run"]["lineage"]

    async def triples(digest):
        return rdflib.Graph().parse(data=await lineage(digest, "TURTLE"), format="turtle")

    def iri(label, digest):
        return URIRef(f"{NAMESPACE}{label}/{digest.removeprefix('sha256:')}")

    graph, best, result = await triples(history.best), iri("Run", history.best), iri("Result", history.best)
    assert str(graph.value(best, RDFS.label)) == TITLE
    used = zip(("Workload", "Implementation", "Protocol", "Environment"), records.PARENTS[1:], strict=True)
    assert set(graph.objects(best, PROV.used)) == {iri(label, each.digest) for label, each in used}
    assert graph.value(result, PROV.wasGeneratedBy) == best
    assert (result, PROV.hadPrimarySource, iri("Snapshot", history.snapshot)) in graph
    assert graph.value(result, PROV.wasAttributedTo) == iri("Source", "synthetic")
    assert graph.value(result, PROV.wasInvalidatedBy) is None  # it was reinstated
    assert (await triples(history.cheated)).value(iri("Result", history.cheated), PROV.wasInvalidatedBy)
    assert (iri("Result", history.second), PROV.wasRevisionOf, iri("Result", history.old)) in await triples(history.old)

    document = ProvDocument.deserialize(content=await lineage(history.best, "PROV_JSON"), format="json")
    labels = {each.identifier.uri: str(each.label) for each in document.get_records() if each.is_element()}
    assert labels == {str(node): str(label) for node, label in graph.subject_objects(RDFS.label)}
    relations = [triple for triple in graph if triple[1].startswith(str(PROV))]
    assert sum(each.is_relation() for each in document.get_records()) == len(relations)

    for line in (await lineage(history.best, "MERMAID")).splitlines()[1:]:
        assert re.fullmatch(r'  n\d+(\["\w+<br>([\w .,/…-]|#\d+;)*"\]| -->\|\w+\| n\d+)', line)
    for line in (await lineage(history.best, "DOT")).splitlines()[3:-1]:
        assert re.fullmatch(r'  n\d+( -> n\d+)? \[label="\w+(\\n([^"\\&\x00-\x1f]|\\["\\]|&amp;)*)?"\];', line)
