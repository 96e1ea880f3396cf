import csv
import io
import json
from collections import Counter

import pytest

from graph_api.importers.outcomes import Skipped
from graph_api.importers.synthetic import write_catalogue
from graph_api.ledger.facts import CorrectionFact, SnapshotFact, SourceFact
from graph_api.policy.comparison import comparison_key, correctness_key
from graph_api.policy.evidence import evidence_level, has_raw_evidence, has_source
from graph_api.policy.gpu import gpu_of
from graph_api.policy.measurement import metric_key, primary_measurement
from tests.importers.reading_support import excerpt, read


@pytest.fixture(scope="module")
def export(shared_data):
    return read(*(shared_data / "kernelindex").glob("*.zst"))


@pytest.fixture(scope="module")
def specs(export):
    return {fact.manifest.digest: fact.manifest.spec for fact in export.manifests()}


def test_the_real_export_gives_every_record_once(export):
    assert export.refused == []
    assert Counter(fact.manifest.kind for fact in export.manifests()) == {
        "BenchmarkRun": 7857,
        "ImplementationRevision": 4250,
        "WorkloadCase": 5371,
        "WorkloadSuite": 256,
        "OperationSpec": 449,
        "SoftwareProject": 615,
        "BenchmarkProtocol": 6,
        "ExecutionEnvironment": 15,
    }
    assert [skipped.count for skipped in export.of(Skipped) if "serving_runs" in skipped.reason] == [722]


def test_every_key_and_evidence_level_equals_kernelindex(export, specs, shared_data):
    found = {}
    for fact in export.runs:
        run = fact.manifest.spec
        workload = specs[run["workloadDigest"]]
        key = comparison_key(
            operation=workload["operationSpecDigest"],
            workload=run["workloadDigest"],
            protocol=run["protocolDigest"],
            environment=run["environmentDigest"],
            correctness=correctness_key(workload),
            metric=metric_key(primary_measurement(run)),
        )
        source = has_source(specs[run["implementationDigest"]])
        level = evidence_level(source=source, raw_evidence=has_raw_evidence(run), runners=0)
        found[fact.manifest.digest] = key, ["reported", "reproducible"][level]
    with (shared_data / "kernelindex/expected-ranks.csv").open() as table:
        assert found == {
            row["runDigest"]: (row["comparisonKey"], row["evidenceLevel"]) for row in csv.DictReader(table)
        }


def test_every_spelling_of_b200_is_one_gpu(export, specs):
    names = Counter(gpu_of(specs[fact.manifest.spec["environmentDigest"]]["hardware"]).name for fact in export.runs)
    assert names["NVIDIA B200"] == 4078


def test_editorial_facts_come_with_the_manifests(export):
    assert sum(fact.name is not None for fact in export.manifests("SoftwareProject")) == 331
    assert sum(len(fact.aliases) for fact in export.manifests("OperationSpec")) == 450
    assert all(fact.project for fact in export.manifests("ImplementationRevision"))
    assert {source.slug: source.license for source in export.of(SourceFact)}["flashinfer-bench"] == "Apache-2.0"
    assert export.of(SnapshotFact)[0].publisher == "kernelindex"


def test_every_run_leads_back_to_its_row_and_upstream(export):
    with export[0].unpacked() as stream:
        data = stream.read()
    lines = data.split(b"\n")
    for fact in export.runs:
        assert excerpt(data, fact) == lines[int(fact.origin.locator) - 1]
        assert fact.origin.index_id.encode() in excerpt(data, fact)
        assert fact.origin.url.startswith("https://")
        assert ("/blob/" in fact.origin.url) == (fact.origin.source == "flashinfer-bench")
    assert sum(fact.origin.external_id is None for fact in export.runs) == 1937


@pytest.fixture
def rows():
    file = io.BytesIO()
    write_catalogue(file, runs=3, seed=1)
    return [json.loads(line) for line in file.getvalue().splitlines()]


def read_rows(rows):
    return read("\n".join(map(json.dumps, rows)).encode())


@pytest.mark.parametrize(
    "column",
    [
        "semanticDigest",
        "workloadDigest",
        "implementationDigest",
        "runDigest",
        "protocolKey",
        "environmentKey",
        "correctnessKey",
        "comparisonKey",
    ],
)
def test_a_wrong_claim_refuses_only_its_row(rows, column):
    whole = len(read_rows(rows).manifests())
    index = max(index for index, line in enumerate(rows) if column in line["row"])
    rows[index]["row"][column] = "sha256:" + "0" * 64
    outcomes = read_rows(rows)
    assert [(r.place, r.code, r.field) for r in outcomes.refused] == [
        (f"line {index + 1}", "DIGEST_MISMATCH", (column,))
    ]
    assert len(outcomes.manifests()) == whole - 1


def test_corrections_follow_the_runs_that_they_name(rows):
    first, second, third = (line["row"] for line in rows[-3:])
    first["supersedesId"] = third["id"]
    second |= {"retractedAt": "2026-08-01T00:00:00Z", "retractionReason": "Wrong clock", "supersedesId": "absent"}
    outcomes = read_rows(rows)
    retraction, supersession = outcomes.of(CorrectionFact)
    assert (retraction.kind, retraction.target, retraction.reason) == ("retraction", second["runDigest"], "Wrong clock")
    assert (supersession.target, supersession.by) == (third["runDigest"], first["runDigest"])
    assert outcomes.index(retraction) > outcomes.index(outcomes.runs[1])
    assert outcomes.index(supersession) > outcomes.index(outcomes.runs[2])
    assert [refused.code for refused in outcomes.refused] == ["RUN_UNKNOWN"]


def test_runs_cut_out_of_an_export_import_without_their_parents(rows):
    outcomes = read_rows(rows[-2:])
    assert (len(outcomes.runs), outcomes.refused) == (2, [])


def test_a_date_of_publication_may_have_any_zone(rows):
    rows[-1]["row"]["publishedAt"] = "2026-08-16 05:30:00+05:30"
    assert read_rows(rows).runs[-1].origin.published_at == "2026-08-16T00:00:00.000000Z"


def test_a_reformatted_export_gets_one_refusal(rows):
    [refused] = read(json.dumps(rows, indent=2).encode())
    assert "one whole row on each line" in refused.message
