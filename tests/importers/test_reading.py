import gzip
import io
from compression import zstd

import pytest

from graph_api.importers import reading
from graph_api.importers.files import UpstreamFile
from graph_api.importers.importer import Reading, SetImporter
from graph_api.importers.links import repository_url
from graph_api.importers.outcomes import Skipped
from graph_api.ledger.facts import SnapshotFact, SourceFact
from graph_api.manifests.canonical import digest_of_bytes
from tests.importers.reading_support import RUN_PAGES, excerpt, read

PAGE = (RUN_PAGES / "frobenius-norm.txt").read_bytes()


@pytest.mark.parametrize(("compression", "pack"), [(None, bytes), ("gzip", gzip.compress), ("zstd", zstd.compress)])
def test_a_stream_gives_the_file_then_its_snapshot_then_its_facts(compression, pack):
    data = pack(PAGE[:2000]) + pack(PAGE[2000:])
    outcomes = read(UpstreamFile.from_stream(io.BytesIO(data)))
    file, snapshot = outcomes[:2]
    assert (snapshot.digest, snapshot.size, snapshot.compression) == (digest_of_bytes(data), len(data), compression)
    assert file.bytes_read == len(data)
    with file.raw() as raw, file.unpacked() as unpacked:
        assert (raw.read(), unpacked.read()) == (data, PAGE)
    assert excerpt(PAGE, outcomes.runs[0]).startswith(b'{\n"run"')


@pytest.mark.parametrize(
    ("data", "code"),
    [
        (b"", "FILE_EMPTY"),
        (b"Dear diary", "FORMAT_UNKNOWN"),
        (PAGE.decode().encode("utf-16-le"), "ENCODING_INVALID"),
        (PAGE.replace("·".encode(), b"\xb7"), "ENCODING_INVALID"),
        (zstd.compress(PAGE + b"\n" * 500_000)[:-3], "FILE_DAMAGED"),
        (gzip.compress(PAGE + b"\n" * 500_000)[:-3], "FILE_DAMAGED"),
        (zstd.compress(PAGE) + zstd.compress(b"\n" * 2**20) * 70, "FILE_TOO_LARGE"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_is_refused_whole(data, code):
    [refused] = read(data)
    assert refused.code == code


def test_a_folder_is_walked_and_other_files_are_skipped(tmp_path):
    for name in ("pages/run.txt", ".git/run.txt"):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_bytes(PAGE)
    (tmp_path / "notes.md").write_text("# Notes\n\nWrite this:\n\n    apiVersion: kernelindex.dev/v1alpha1\n")
    (tmp_path / "loop").symlink_to(tmp_path)
    outcomes = read(tmp_path, tmp_path / "absent.json")
    assert [snapshot.name for snapshot in outcomes.of(SnapshotFact)] == ["pages/run.txt"]
    assert {skipped.reason for skipped in outcomes.of(Skipped)} == {"links to folders", "files in no known format"}
    assert [refused.code for refused in outcomes.refused] == ["FILE_UNREADABLE"]


def test_a_file_that_changes_while_it_is_read_is_reported(tmp_path):
    (tmp_path / "run.txt").write_bytes(PAGE)
    outcomes = reading.read_all([tmp_path], reading.ImportOptions())
    next(outcomes)
    (tmp_path / "run.txt").write_bytes(PAGE + b"more")
    assert list(outcomes)[-1].code == "FILE_CHANGED"


def test_a_snapshot_holds_no_local_path_or_secret():
    file = UpstreamFile.from_bytes(
        PAGE, "/home/someone/run.txt", url="https://someone:secret@example.invalid/run?token=1"
    )
    [snapshot] = read(file).of(SnapshotFact)
    assert (snapshot.name, snapshot.url) == ("run.txt", "https://example.invalid/run")


def test_an_importer_can_claim_several_files(monkeypatch):
    def claim(files, options):
        yield Reading([file for file in files if file.name.endswith(".part")], [SourceFact("set")])

    monkeypatch.setattr(reading, "SET_IMPORTERS", [SetImporter("parts", "1", claim, again=None)])
    outcomes = read(UpstreamFile.from_bytes(b"1", "a.part"), PAGE, UpstreamFile.from_bytes(b"2", "b.part"))
    assert [snapshot.importer for snapshot in outcomes.of(SnapshotFact)] == ["parts", "parts", "kernelindex-run-page"]
    assert (outcomes[4], outcomes.refused) == (SourceFact("set"), [])


@pytest.mark.parametrize(
    ("repository", "url"),
    [
        ("https://github.com/a/b.git", "https://github.com/a/b/blob/c0ffee/my%20kernel.py"),
        ("https://gitlab.com/a/b/", "https://gitlab.com/a/b/-/blob/c0ffee/my%20kernel.py"),
        ("https://example.invalid/a", "https://example.invalid/a"),
        ("file:///home/someone/b", None),
    ],
)
def test_links_are_pinned_where_the_host_is_known(repository, url):
    assert repository_url({"repository": repository, "commit": "c0ffee"}, "my kernel.py") == url
