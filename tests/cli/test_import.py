import dataclasses
import io
import json
import shlex
import subprocess
import sys
from compression import zstd

import pytest

from graph_api.importers.options import ImportOptions, flag
from tests.importers.reading_support import RUN_PAGES
from tests.support import records as make
from tests.support.commands import environment

SOL_GROUP = "sha256:512f3f5d"
PAGES = sorted(RUN_PAGES.glob("*.txt"))
# Ctrl-C comes with the third batch. A shell makes its background jobs ignore it, so that is undone.
INTERRUPTED = """
import itertools, signal, graph_api.cli.main
from graph_api.services import importing
from graph_api.store.write import queue

def write(*arguments, write=queue.write, batches=itertools.count(1), **options):
    if next(batches) == 3:
        signal.raise_signal(signal.SIGINT)
    return write(*arguments, **options)

signal.signal(signal.SIGINT, signal.default_int_handler)
importing.BATCH_FACTS, queue.write = 10, write
graph_api.cli.main.main()
"""


def totals(result):
    report = json.loads(result.stdout)
    return [report[name] for name in ("new", "known", "skipped", "refused")]


@pytest.fixture(scope="module")
def cut_export(export_file, tmp_path_factory):
    """The rows of the real export that the SOL-ExecBench page's group rests on."""
    with io.BufferedReader(zstd.open(export_file, "rb")) as file:
        lines = [(line, json.loads(line)["row"]) for line in file]
    wanted = {
        row["id"] for _, row in lines if "runDigest" in row and row.get("comparisonKey", "").startswith(SOL_GROUP)
    }
    for _, row in reversed(lines):  # parents come first
        if row.get("id") in wanted:
            wanted |= {value for key, value in row.items() if key.endswith("Id") and value}
    path = tmp_path_factory.mktemp("cut") / "export.jsonl"
    path.write_bytes(b"".join(line for line, row in lines if row.get("id") in wanted))
    return path


async def test_the_run_pages_import_alone_and_a_second_time_adds_nothing(api, cli):
    rehearsed = await cli("import", *PAGES, "--json", "--dry-run")
    assert (await api.store.view()).size == 0
    first = await cli("import", *PAGES, "--json")
    assert totals(first) == totals(rehearsed)
    assert json.loads(first.stdout)["byKind"]["Run"] == {"new": 5, "known": 0}
    assert "records" in first.stderr
    size = (await api.store.view()).size
    assert "0 new, 15 known, 0 skipped, 0 refused." in (await cli("import", *PAGES)).stdout
    assert (await api.store.view()).size == size
    assert (await api.data('{ run(ref: "3a3d8e7f") { title } }'))["run"]["title"].startswith("FrobeniusNorm")


@pytest.mark.parametrize("export", ["cut_export", pytest.param("export_file", marks=pytest.mark.long)])
@pytest.mark.parametrize("order", [1, -1], ids=["pages first", "export first"])
async def test_the_sol_page_joins_its_group_in_either_order(api, cli, request, export, order):
    for given in [RUN_PAGES, request.getfixturevalue(export)][::order]:
        await cli("import", given)
    group = await api.data(f'{{ comparisonGroup(ref: "{SOL_GROUP}") {{ ranking {{ nodes {{ rank title }} }} }} }}')
    ranking = group["comparisonGroup"]["ranking"]["nodes"]
    assert [run["rank"] for run in ranking] == [1, 2, 3]
    assert ranking[2]["title"].startswith("Hyra")


async def test_the_examples_load_and_each_invalid_one_is_refused_with_its_cause(api, cli, shared_data):
    result = await cli("import", shared_data / "kernelindex/examples", "--json", status=1)
    report = json.loads(result.stdout)
    causes = {
        "invalid/ambiguous-duration.yaml": "0.0000005 ms",
        "invalid/bad-digest.yaml": "md5:abc123",
        "invalid/duplicate-key.yaml": "duplicate key",
        "invalid/unknown-field.yaml": "popularity",
    }
    assert [refusal["file"] for refusal in report["refusals"]] == list(causes)
    assert all(each["place"] and causes[each["file"]] in each["message"] for each in report["refusals"])
    assert len(report["byKind"]) == 7
    assert (await api.data("{ runs { totalCount } }"))["runs"]["totalCount"] == report["byKind"]["Run"]["new"] > 0


async def test_good_input_loads_beside_bad_and_names_stay_text(cli, tmp_path):
    (tmp_path / "\x1b[2Jbad\n.json").write_bytes(b"")
    inputs = ["-", tmp_path / "\x1b[2Jbad\n.json", tmp_path / "absent", "ftp://someone:secret@example.invalid/runs"]
    result = await cli("import", *inputs, stdin=make.OPERATION.text, status=1)
    assert result.stdout.endswith("1 new, 0 known, 0 skipped, 3 refused.\n")
    assert "Refused \\u001b[2Jbad\\n.json: " in result.stdout
    assert "secret" not in result.output
    assert "empty argument" in (await cli("import", "", status=2)).stderr
    assert "--observed-at" in (await cli("import", "-", "--observed-at", "noon", status=1)).stderr
    text = (await cli("import", "--help")).stdout
    assert all(flag(field.name) in text for field in dataclasses.fields(ImportOptions))


async def test_an_interrupted_import_is_finished_by_running_it_again(api, cli, tmp_path):
    runs = [make.run(value, second=value) for value in range(1, 101)]
    file = tmp_path / "runs.jsonl"
    file.write_text("\n".join(each.text for each in (*make.PARENTS, *runs)))
    command = [sys.executable, "-c", INTERRUPTED, "import", file]
    cut = subprocess.run(command, env=environment(api.store.settings), capture_output=True, text=True, timeout=180)
    assert cut.returncode == 130 and cut.stderr.endswith("Run the same command again to finish.\n"), cut.stderr
    new, known, _, _ = totals(await cli("import", file, "--json"))
    assert new and known and new + known == len(runs) + len(make.PARENTS)
    last = await api.data(
        "query($ref: String!) { run(ref: $ref) { rank origins { locator } } }", {"ref": runs[-1].digest}
    )
    assert last["run"] == {"rank": 100, "origins": [{"locator": "105"}]}


async def test_a_table_is_loaded_by_the_command_that_its_refusal_proposes(api, cli, tmp_path):
    file = tmp_path / "scale.csv"
    file.write_text("n,Slow (GB/s),Fast (GB/s)\n1024,300.5,900.5\n", "utf-16")
    proposed = (await cli("import", file, "--gpu", "T4", status=1)).stdout.splitlines()[1]
    await cli(*shlex.split(proposed)[1:])
    query = "{ runs { nodes { rank implementation { name } primary { unit displayUnit } } } }"
    runs = (await api.data(query))["runs"]["nodes"]
    assert {run["implementation"]["name"]: run["rank"] for run in runs} == {"Fast": 1, "Slow": 2}
    assert runs[0]["primary"] == {"unit": "gb_s", "displayUnit": "GB/s"}
    traced = (await cli("trace", "scale/fast/n=1024", "--verify")).stdout
    assert "900.5 GB/s" in traced
    assert "1024,300.5,900.5" in traced
