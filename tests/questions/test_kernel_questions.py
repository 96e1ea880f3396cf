"""What the comparison with brute force leaves out: names as people give them, refusals and prices."""

import pytest

from graph_api.ledger.facts import ManifestFact, Origin
from graph_api.schema.engine import Request
from tests.questions import kernels
from tests.support import records as make

VALUES = "query ($filter: RunFilter) { runs(filter: $filter) { totalCount nodes { primary { value } } } }"


@pytest.fixture
async def runs(api):
    """Their values are 1 to 5."""
    case, liger, eager = kernels.workload(4096), kernels.kernel("Liger"), kernels.kernel("Eager")
    gpus = [kernels.H100, kernels.SXM, kernels.PCIE, kernels.A100, make.environment("Ascend 910B")]
    made = [make.run(n, on=case, of=liger if n % 2 else eager, within=gpu) for n, gpu in enumerate(gpus, 1)]
    aliased = ManifestFact(
        kernels.RMS_NORM, Origin(make.snapshot().digest, "x"), aliases=("069_RMSNorm",), tags=("model:synthetic-3-1",)
    )
    await api.write(*make.facts(case, liger, eager, *gpus, *made), aliased)
    return made


async def values(api, **wanted):
    found = (await api.data(VALUES, {"filter": wanted}))["runs"]
    assert found["totalCount"] == len(found["nodes"])
    return sorted(run["primary"]["value"] for run in found["nodes"])


async def test_a_gpu_has_one_meaning_everywhere(api, runs):
    meanings = {"H100": [1, 2, 3], "NVIDIA H100": [1, 2, 3], "h100 sxm": [2], "H100 80GB HBM3": [2], "A100 SXM": [4]}
    for name, expected in (meanings | {"H100-PCIe": [3], "ascend 910b": [5], "H10": []}).items():
        assert await values(api, gpu=name) == await values(api, gpus=[name]) == expected, name
        found = await api.data("query ($name: String!) { gpu(name: $name) { name } }", {"name": name})
        assert len(found["gpu"]) == len(expected), name
    for name, expected in meanings.items():
        assert await values(api, text=f"rmsnorm {name}") == expected, name


async def test_words_name_any_part_of_a_run(api, runs):
    for text, expected in {
        "liger RMS_Norm H100 bf16": [1, 3],
        "norm a100 torch.bfloat16": [4],
        "liger h100 fp32": [],
    }.items():
        assert await values(api, text=text) == expected, text
    found = await api.data('{ search(text: "rmsnorm H100") { nodes { ... on Run { digest } } } }')
    assert {node["digest"] for node in found["search"]["nodes"]} == {run.digest for run in runs[:3]}


async def test_an_operation_goes_by_its_name_or_an_alias(api, runs):
    query = "query ($ref: String!) { operation(ref: $ref) { digest } }"
    for ref in ("rms-norm-h4096", "069_rmsnorm", kernels.RMS_NORM.digest[7:15]):
        assert (await api.data(query, {"ref": ref}))["operation"] == {"digest": kernels.RMS_NORM.digest}
    for ref in ("normalization", "", "$limit"):
        assert (await api.data(query, {"ref": ref}))["operation"] is None
    await api.write(*make.facts(kernels.operation("rms-norm-h4096", "other")))
    assert (await api.error(query, {"ref": "rms-norm-h4096"}))["code"] == "REF_AMBIGUOUS"


async def test_a_tag_finds_its_operations_runs_in_any_case_and_punctuation(api, runs):
    await api.write(*make.facts(*make.PARENTS, make.run(9)))
    for tag in ("model:synthetic-3-1", "Model:Synthetic-3.1"):
        assert await values(api, tag=tag) == [1, 2, 3, 4, 5]
    for tag in ("model:synthetic-3", "model:synthetic-31", "model:.*", "(\\", ""):
        assert await values(api, tag=tag) == []


async def test_bad_filters_are_refused_by_name(api):
    for wanted, code in (
        ({"commit": "main"}, "REF_MALFORMED"),
        ({"workload": "abc"}, "REF_MALFORMED"),
        ({"gpus": ["H100"] * 33}, "LIMIT_EXCEEDED"),
        ({"text": " ".join(map(str, range(33)))}, "LIMIT_EXCEEDED"),
    ):
        error = await api.error(VALUES, {"filter": wanted})
        assert (error["code"], error["field"]) == (code, ["filter", *wanted])


async def test_compare_gives_ratios_for_times_and_rates(api):
    times = [make.run(4), make.run(2, within=kernels.A100), make.run(2, on=make.workload(2)), make.run(None)]
    rates = [make.run(4, unit="gb_s"), make.run(2, unit="gb_s"), times[0]]
    await api.write(*make.facts(*times, *rates))
    for compared, ratios in ((times, [1, 2, None, None]), (rates, [1, 0.5, None])):
        query = "query ($runs: [String!]!) { compare(runs: $runs) { ratios } }"
        assert (await api.data(query, {"runs": [run.digest for run in compared]}))["compare"]["ratios"] == ratios


async def test_a_crowded_group_gives_the_same_answers_by_other_ways(api):
    case, old, new = kernels.workload(1), kernels.kernel("Liger"), kernels.kernel("Liger", kernels.NEW)
    own = [make.run(3, on=case, of=old), make.run(2, second=1, on=case, of=new)]
    await api.write(*make.facts(case, old, new, *own, *(make.run(10 + n, on=case) for n in range(2000))))
    query = """query ($ref: String!) { run(ref: $ref) { history { nodes { digest } }
      comparisonGroup { ranking(filter: {kernel: "liger"}) { nodes { digest } } } } }"""
    found = (await api.data(query, {"ref": own[0].digest}))["run"]
    assert found["history"]["nodes"] == [{"digest": run.digest} for run in own]
    assert found["comparisonGroup"]["ranking"]["nodes"] == found["history"]["nodes"][::-1]

    await api.write(*make.facts(kernels.A100, make.run(1, on=case, within=kernels.A100)))
    await api.write(*make.facts(make.run(2, on=case, within=kernels.A100), file="other"))
    assert await values(api, snapshot=make.snapshot().digest, gpu="A100") == [1]


async def test_a_board_is_affordable_and_its_discount_does_not_multiply(api):
    row = " ".join(f"f{n}: rank" for n in range(40))
    board = f"workloads {{ nodes {{ comparisonGroups {{ nodes {{ ranking {{ nodes {{ {row} }} }} }} }} }} }}"
    assert api.engine.prepare(Request(f'{{ operation(ref: "gemm") {{ {board} }} }}')).cost < 100_000
    nested = "comparisonGroups { nodes { workload { " * 5 + "id" + " } } }" * 5
    assert (await api.error(f'{{ workload(ref: "00000000") {{ {nested} }} }}'))["code"] == "COST_EXCEEDED"


async def test_workloads_come_smallest_first_and_an_implementation_shows_its_retraction(api):
    await api.write(*make.facts(*make.PARENTS, *map(make.workload, (100, 20, 3))))
    retracted = await api.write(make.correction("retraction", "Implementation", make.IMPLEMENTATION.digest, "a bug"))
    await api.write(make.correction("reinstatement", "Implementation", make.IMPLEMENTATION.digest))
    query = """{ operations { nodes { workloadsByAxes(axes: [{name: "n", min: 2}]) { nodes { axes { value } } } } }
      implementations { nodes { retraction { reason } } } }"""
    for position, retraction in ((retracted, {"reason": "a bug"}), (None, None)):
        data = await api.data(query, as_of=position)
        [operation] = data["operations"]["nodes"]
        assert [each["axes"][0]["value"] for each in operation["workloadsByAxes"]["nodes"]] == [3, 20, 100]
        assert data["implementations"]["nodes"] == [{"retraction": retraction}]
