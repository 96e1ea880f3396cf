import json

from tests.importers.reading_support import read
from tests.importers.tool_samples import BENCH_RECORD, COMMIT

REPOSITORY = BENCH_RECORD["project"]["repository"]


def test_a_bench_record_is_assembled_as_kernelindex_does():
    outcomes = read(json.dumps(BENCH_RECORD).encode())
    assert outcomes.specs("SoftwareProject")[0]["host"] == {"kind": "github", "id": "acme/kernels"}
    assert outcomes.specs("ImplementationRevision") == [
        {
            "projectRevision": {"repository": REPOSITORY, "commit": COMMIT},
            "operation": BENCH_RECORD["operation"],
            "callable": {"language": "triton"},
            "support": {"hardwareArchitectures": ["sm_100"], "productsTested": ["NVIDIA B200"], "dtypes": ["bf16"]},
            "buildVariants": [
                {"name": "source", "install": {"kind": "git", "repository": REPOSITORY, "commit": COMMIT}}
            ],
            "licensing": {"declared": "MIT"},
        }
    ]
    assert (outcomes.statuses, outcomes.names) == (["passed"], ["acme-scale"])
    assert outcomes.manifests("ImplementationRevision")[0].project == "acme-kernels"
    assert outcomes.titles("ExecutionEnvironment") == ["NVIDIA B200"]
    assert outcomes.again(outcomes.runs[0]) == outcomes.digests()


def test_a_fault_is_named_by_its_place_in_the_flat_record():
    wrong = BENCH_RECORD | {"workload": BENCH_RECORD["workload"] | {"axes": {"rows": "many"}}}
    outcomes = read(json.dumps([wrong, BENCH_RECORD]).encode())
    assert ([refused.field for refused in outcomes.refused], len(outcomes.runs)) == ([("workload", "axes", "rows")], 1)
