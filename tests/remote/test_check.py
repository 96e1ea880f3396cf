"""`graph-api check` on synthetic tables."""

import json

import pytest

from tests.support import records as make

OLD, NEW = "a" * 40, "b" * 40
TABLE = "--axis-column size --name-column kernel --value-column ms --status-column status --unit ms --operation add"


@pytest.fixture
def results(tmp_path):
    """The arguments that read these rows."""

    def write(*rows, commit=NEW, driver="570", day="2026-08-02"):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.csv"
        path.write_text("\n".join(["size,kernel,ms,status", *rows]))
        options = ["--gpu", "H100", "--software", f"driver={driver}", "--observed-at", day, "--commit", commit]
        return [path, *TABLE.split(), *options]

    return write


async def test_a_ci_job_checks_a_pull_request_against_main(api, cli, remote, served, results):
    await remote("import", *results("1,Triton,10,ok", "2,Triton,20,ok", "1,a|`b @c,10,ok", commit=OLD))
    size, against = (await api.store.view()).size, ["--against", OLD[:7]]
    await remote("check", *results("1,Triton,10.5,ok", "3,Triton,99,ok"), *against, token=None)

    slower = results("1,Triton,9,ok", "2,Triton,22,ok", "1,a|`b @c,,failed")
    rows = (await remote("check", *slower, *against, status=1)).stdout.splitlines()
    assert rows[0] == f"**2 of 3 results regressed** against {OLD[:7]}, with a threshold of 5%."
    assert rows[4].startswith("| **now fails** | `` a\\|`b @c `` |")
    assert rows[5].startswith("| **regression** | `Triton` |") and rows[5].endswith("| 22 ms | +10.0% |")
    assert rows[6].startswith("| improvement |")

    found = json.loads((await cli("check", *slower, *against, "--threshold", 10, "--json", status=1)).stdout)
    assert [pair["verdict"] for pair in found["pairs"]] == ["NOW_FAILS", "WITHIN_THRESHOLD", "WITHIN_THRESHOLD"]
    baseline = found["pairs"][1]["baseline"]["digest"]
    assert f"[20 ms]({served.url}/runs/{baseline})" in rows[5]
    assert served.http.get(f"/runs/{baseline}").status_code == 200
    assert (await api.store.view()).size == size


async def test_the_baseline_is_the_latest_run_that_stands(api, cli, results):
    await cli("import", *results("1,Triton,10,ok", commit=OLD, day="2026-08-01"))
    await cli("import", *results("1,Triton,20,ok", commit=OLD))
    await cli("check", *results("1,Triton,15,ok"), "--against", OLD)
    [latest] = (await api.data("{ runs(first: 1) { nodes { digest } } }"))["runs"]["nodes"]
    await api.write(make.correction("retraction", "Run", latest["digest"]))
    await cli("check", *results("1,Triton,15,ok"), "--against", OLD, status=1)


async def test_what_cannot_be_told_exits_with_2(cli, results, tmp_path):
    await cli("import", *results("1,Triton,10,ok", commit=OLD))
    await cli("import", *results("1,Triton,10,ok", commit=OLD[:-1] + "0"))
    same, against = results("1,Triton,10,ok"), ["--against", OLD]
    for arguments, said in (
        ([*results("1,Triton,10,ok", driver="580"), *against], "environment.software.driver is 580, was 570"),
        ([*results("1,Torch,10,ok"), *against], "kernel is torch, was triton"),
        ([*same, "--against", "c" * 7], "No run is held for that commit"),
        ([*same, "--against", OLD[:7]], "REF_AMBIGUOUS"),
        ([*same, "--against", "main"], "hex digits"),
        ([*same, *against, "--threshold", "nan"], "percentage"),
        ([*same, *against, "--url", "nonsense"], "URL_INVALID"),
        ([tmp_path / "absent.csv", *same, *against], "FILE_UNREADABLE"),
    ):
        assert said in (await cli("check", *arguments, status=2)).output
