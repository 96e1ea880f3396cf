"""What a client packs and a server unpacks. No database is needed."""

import io
import json
import shutil
import subprocess

import pytest

from graph_api.errors import ExpectedError
from graph_api.importers.files import UpstreamFile
from graph_api.importers.native import liger
from graph_api.importers.options import ImportOptions
from graph_api.importers.outcomes import Refused, Skipped
from graph_api.importers.reading import read_all
from graph_api.importers.report import Report
from graph_api.importers.upload import pack, unpack
from graph_api.ledger.leaves import body_of
from tests.importers import samples


def said(outcomes, report):
    facts = []
    for outcome in outcomes:
        if isinstance(outcome, Refused | Skipped):
            report.leave_out([outcome])
        else:
            facts.append(outcome.digest if isinstance(outcome, UpstreamFile) else body_of(outcome))
    return facts, report.skipped, sorted(report.refusals, key=lambda refusal: refusal.file)


def sent_as_read_here(tmp_path, *inputs, **options):
    """The body. By the time that it is read, the sender's files are gone."""
    here = said(read_all(inputs, ImportOptions(**options)), Report())
    upload = pack(inputs, ImportOptions(**options), report := Report())
    body = b"".join(upload.pieces())
    shutil.rmtree(tmp_path)
    tmp_path.mkdir()
    assert here[0] and said(unpack(io.BytesIO(body), tmp_path), report) == here and len(body) == upload.size
    return body


@pytest.mark.parametrize(("files", "options"), samples.FORMATS.values(), ids=samples.FORMATS)
@pytest.mark.parametrize("alone", [False, True], ids=["folder", "file"])
def test_every_format_gives_the_same_facts_and_no_other_file_leaves(tmp_path, files, options, alone):
    samples.write(tmp_path, files | {".env": "SECRET=synthetic", "notes/broken.json": '{"SECRET": '})
    last = [name for name in files if not name.endswith(".yaml")][-1]
    named = [tmp_path / name for name in files] if "kernels.json" in files else [tmp_path / last]
    body = sent_as_read_here(tmp_path, *(named if alone else [tmp_path]), **options)
    assert b"SECRET" not in body and tmp_path.name.encode() not in body


def test_what_git_says_goes_along(tmp_path):
    checkout = samples.write(tmp_path / "liger", {"data.csv": samples.LIGER})
    commit = samples.commit(checkout)
    samples.git(checkout, "remote", "add", "origin", liger.UPSTREAM.repository)
    samples.git(checkout, "update-ref", "refs/remotes/origin/main", commit)
    bench = samples.write(tmp_path / "bench", samples.KERNELBENCH)
    samples.commit(bench)
    (bench / "KernelBench/level1/2_ReLU.py").write_text("edited since")
    body = sent_as_read_here(tmp_path, checkout, bench / samples.TIMINGS, observed_at=samples.WHEN)
    assert commit.encode() in body and b"edited since" not in body


def test_a_checkout_elsewhere_and_a_missing_one_are_as_here(tmp_path):
    checkout = samples.write(tmp_path / "bench", samples.KERNELBENCH)
    results = shutil.copy(checkout / samples.TIMINGS, tmp_path / "baseline_time_torch.json")
    sent_as_read_here(tmp_path, results, checkout=str(checkout), observed_at=samples.WHEN)
    samples.write(tmp_path, {results.name: samples.KERNELBENCH[samples.TIMINGS], "data.csv": samples.LIGER})
    assert b"OPTION_MISSING" in sent_as_read_here(tmp_path, tmp_path, observed_at=samples.WHEN)


@pytest.mark.parametrize("folder", ["sol-execbench", "flashinfer-bench", "liger/all_benchmark_data_cutedsl.csv"])
def test_real_files_give_the_same_facts(shared_data, tmp_path, folder):
    sent_as_read_here(tmp_path, shared_data / folder)


def body_with(files, content=b"", **others):
    return io.BytesIO(json.dumps({"files": files, **others}).encode() + b"\n" + content)


@pytest.mark.parametrize(
    "body",
    [
        io.BytesIO(b""),
        io.BytesIO(b"N,Triton\n1,2\n"),
        body_with([{"name": "a", "size": 5}], b"four"),
        body_with([{"name": "a", "size": 3}], b"four"),
        body_with([{"name": "a", "size": -1}]),
        body_with([{"name": "a", "size": 0, "commit": "main"}]),
        body_with([{"name": "a", "size": 0, "path": "a"}]),
        body_with([{"name": "a", "size": 0, "answers": {"neighbours": {"files": [1]}}}]),
        body_with([], options={"checkout": "."}),
        body_with([], options={"gpu": ["H100"]}),
        body_with([], options={"unheard_of": "1"}),
    ],
)
def test_a_wrong_upload_is_refused(tmp_path, body):
    with pytest.raises(ExpectedError) as refused:
        unpack(body, tmp_path)
    assert refused.value.code in ("BAD_REQUEST", "OPTION_INVALID")


def test_a_server_does_not_look_around_on_its_own_disk(tmp_path, monkeypatch):
    samples.write(tmp_path, samples.FLASHINFER | samples.KERNELBENCH)
    monkeypatch.chdir(tmp_path)
    monkeypatch.delattr(subprocess, "run")
    names = ["traces/scale.jsonl", samples.TIMINGS]
    contents = [(tmp_path / name).read_bytes() for name in names]
    listed = [{"name": name, "size": len(content)} for name, content in zip(names, contents, strict=True)]
    body = body_with(listed, b"".join(contents), options={"observed_at": samples.WHEN})
    assert {each.code for each in unpack(body, tmp_path / "traces")} == {"PROBLEM_MISSING", "DEFINITION_MISSING"}
