import json
import re

import pytest

from graph_api.ledger.facts import SourceFact
from tests.importers.reading_support import RUN_PAGES, excerpt, read

FROBENIUS = (RUN_PAGES / "frobenius-norm.txt").read_bytes()
QK_NORM = (RUN_PAGES / "qk-norm-attention.txt").read_bytes()
BARE = (RUN_PAGES / "matrix-scalar-multiplication.txt").read_bytes()


def test_the_five_pages_give_the_digests_that_kernelindex_shows():
    outcomes = read(RUN_PAGES)
    assert outcomes.refused == []
    digests = [fact.manifest.digest[7:15] for fact in outcomes.runs]
    assert digests == ["3a3d8e7f", "a5265ef7", "71a3a0bd", "291f58d9", "9f41183f"]


def test_a_page_gives_names_licence_and_date():
    outcomes = read(FROBENIUS)
    origin = outcomes.runs[0].origin
    assert SourceFact("kernelbench", name="KernelBench baseline timings", license="MIT") in outcomes
    assert origin.published_at == "2026-08-26T00:00:00Z"
    assert origin.claims == {
        "implementation": "PyTorch eager",
        "project": "PyTorch",
        "operation": "FrobeniusNorm",
        "workload": "dim1 = 512 · dim2 = 512 · features = 64 · batch_size = 112 · fp32",
        "license": "MIT",
        "rank": "2",
        "comparison key": "sha256:9424c363735520ae…",
    }
    assert list(json.loads(excerpt(FROBENIUS, outcomes.runs[0]))) == ["run", "protocol", "environment"]


def test_the_external_id_is_the_manifests_and_no_licence_is_guessed():
    origin = read(QK_NORM).runs[0].origin
    assert (origin.external_id, origin.claims["revision"]) == ("24802", "submission-24802")
    assert "license" not in origin.claims


def test_a_heading_names_the_implementation_only_if_the_run_agrees():
    assert read(BARE).runs[0].origin.claims == {"implementation": "PyTorch eager"}
    assert read(BARE.replace(b"PyTorch eager", b"// saved on Monday", 1)).runs[0].origin.claims is None


@pytest.mark.parametrize(
    "saved",
    [
        b"\xef\xbb\xbf" + QK_NORM.replace(b"\n", b"\r\n"),
        re.sub(rb"(?m)^ +", lambda indent: "\u00a0".encode() * len(indent[0]), QK_NORM),
        re.sub(rb"(?m)^(implementation|project|revision|workload|comparison key|source)", rb"\1\n", QK_NORM),
        b"Note: from the site\n" + QK_NORM,
    ],
    ids=["windows", "no-break spaces", "values on their own lines", "a note above"],
)
def test_a_page_reads_the_same_however_it_was_copied(saved):
    [clean], [copied] = read(QK_NORM).runs, read(saved).runs
    assert (copied.manifest, copied.origin.claims) == (clean.manifest, clean.origin.claims)
    assert excerpt(saved, copied).decode().split() == excerpt(QK_NORM, clean).decode().split()


def test_pages_pasted_into_one_file_keep_their_own_facts():
    claims = [fact.origin.claims for fact in read(FROBENIUS + b"\n" + QK_NORM).runs]
    assert claims == [read(page).runs[0].origin.claims for page in (FROBENIUS, QK_NORM)]


def test_an_edited_environment_is_refused():
    [refused] = read(FROBENIUS.replace(b'"80GB HBM3"', b'"PCIe"'))
    assert (refused.code, refused.field) == ("DIGEST_MISMATCH", ("run", "spec", "environmentDigest"))
