import json
from compression import zstd

import pytest

from tests.importers import samples
from tests.importers.reading_support import RUN_PAGES

PAGE = RUN_PAGES / "frobenius-norm.txt"
EXTERNAL_ID = "H100_Modal/torch/level1/37_FrobeniusNorm_.py"
OBSERVED = ["--observed-at", samples.WHEN]
TABLE = ["--axis-column", "N", "--value-column", "Triton", "--value-column", "Torch", "--unit", "GB/s", "--gpu", "H100"]

# The real files hold no KernelBench problem and no plain table, so those two are made up.
NATIVE = {
    "sol-leaderboard": ("sol-execbench/api", []),
    "sol-local": ("sol-execbench/examples/cuda_cpp/rmsnorm", []),
    "flashinfer": ("flashinfer-bench/own-results-a800", []),
    "nvbench": ("nvbench/test_ref.json", OBSERVED),
    "liger": ("liger/all_benchmark_data_cutedsl.csv", []),
    "kernelbench": (samples.KERNELBENCH, OBSERVED),
    "table": ({"add.csv": samples.TABLE}, OBSERVED + TABLE),
}


async def test_a_run_is_traced_to_its_record_and_back(cli):
    await cli("import", PAGE)
    tree = (await cli("trace", "3A3D8E7F…", "--verify")).stdout
    for said in ("Licence: MIT", f"External id: {EXTERNAL_ID}", "Place: line 47", '"mean": 8530000,', "Verified: "):
        assert said in tree
    [run] = json.loads((await cli("trace", "3a3d8e7f", "--json")).stdout)["runs"]
    [origin] = run["origins"]
    assert origin["excerpt"] in PAGE.read_text()
    for ref in (EXTERNAL_ID, origin["url"], origin["snapshot"]["digest"]):
        assert json.loads((await cli("trace", ref, "--json")).stdout)["runs"] == [run]
    assert "[NOT_FOUND]" in (await cli("trace", "00000000", status=1)).stderr


@pytest.mark.parametrize(
    "stored",
    [zstd.compress(PAGE.read_bytes().replace(b"8530000", b"1530000")), b"damaged"],
    ids=["changed", "damaged"],
)
async def test_verify_fails_for_altered_snapshot_bytes(api, cli, stored):
    await cli("import", PAGE)
    await api.store.database.rows("MATCH (piece:FilePiece) SET piece.data = $data", {"data": stored})
    assert "SNAPSHOT_ALTERED" in (await cli("trace", "3a3d8e7f", "--verify", status=1)).output


@pytest.mark.parametrize(("given", "options"), NATIVE.values(), ids=NATIVE)
async def test_each_native_format_imports_and_verifies(api, cli, request, tmp_path, given, options):
    path = request.getfixturevalue("shared_data") / given if isinstance(given, str) else samples.write(tmp_path, given)
    report = json.loads((await cli("import", path, *options, "--json")).stdout)
    found = await api.data(
        "{ runs(first: 1) { nodes { origins { snapshot { digest } } } }"
        " findings(kind: REPEATED_MEASUREMENT) { totalCount } }"
    )
    snapshot = found["runs"]["nodes"][0]["origins"][0]["snapshot"]["digest"]
    trace = json.loads((await cli("trace", snapshot, "--verify", "--json", "--limit", 3)).stdout)
    assert 0 < len(trace["runs"]) <= report["byKind"]["Run"]["new"]
    assert all(origin["verified"] and origin["excerpt"] for run in trace["runs"] for origin in run["origins"])
    assert found["findings"]["totalCount"] == 0


async def test_a_file_met_again_under_another_commit_is_one_measurement(api, cli, tmp_path):
    folder = samples.write(tmp_path, samples.FLASHINFER)
    for commit in ("a" * 40, "b" * 40):
        await cli("import", folder, "--repository", "https://example.invalid/kernels", "--commit", commit)
    runs = await api.data("{ runs { nodes { digest rank repeats { digest } } } }")
    # Both were observed at one time, and the order of imports must not decide.
    first, again = sorted(runs["runs"]["nodes"], key=lambda run: run["digest"])
    assert (first["repeats"], again["repeats"]) == (None, {"digest": first["digest"]})
    assert first["rank"] == again["rank"] == 1
    assert (
        f"REPEATED_MEASUREMENT: It is the measurement of the run {first['digest']}"
        in (await cli("trace", again["digest"])).stdout
    )
