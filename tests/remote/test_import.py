"""`import --url` against a real server."""

import io
import json
import socket
from compression import zstd

import httpx
import psutil
import pytest

from graph_api.importers.options import ImportOptions
from graph_api.importers.report import Report
from graph_api.importers.synthetic import write_catalogue
from graph_api.importers.upload import MEDIA_TYPE, pack
from graph_api.policy.roles import Role
from graph_api.services.tokens import create_token
from tests.importers import samples
from tests.support.serving import code_of, serving
from tests.support.waiting import eventually

RUNS = "{ runs { totalCount } }"


def upload_of(path):
    return b"".join(pack([path], ImportOptions(), Report()).pieces())


def headers(token):
    return {"authorization": f"Bearer {token}", "content-type": MEDIA_TYPE}


@pytest.fixture(scope="module")
def catalogue(tmp_path_factory):
    write_catalogue(text := io.BytesIO(), runs=3000, seed=3)
    path = tmp_path_factory.mktemp("sent") / "catalogue.jsonl.zst"
    path.write_bytes(zstd.compress(text.getvalue()))
    return path


async def test_the_report_is_that_of_a_local_import_and_the_runs_verify(api, cli, remote, tmp_path):
    folder = samples.write(tmp_path / "set", samples.FLASHINFER | {"README.md": "Synthetic", "traces/b.jsonl": [{}]})
    table = samples.write(tmp_path, {"add.csv": samples.TABLE}) / "add.csv"
    words = "import", folder, table, tmp_path / "absent"
    assert (await remote(*words, "--dry-run", status=1)).stdout == (await cli(*words, "--dry-run", status=1)).stdout
    assert (await api.data(RUNS))["runs"]["totalCount"] == 0
    report = json.loads((await remote("import", folder / "traces/scale.jsonl", "--json")).stdout)
    assert report["byKind"]["Run"] == {"new": 1, "known": 0} and report["logSize"] == (await api.store.view()).size
    [run] = (await api.data("{ runs { nodes { digest } } }"))["runs"]["nodes"]
    assert "Verified: " in (await remote("trace", run["digest"], "--verify")).stdout


async def test_a_sent_file_is_its_senders_and_private_unless_they_open_it(api, remote, served, tmp_path):
    sender = await create_token(api.store, "Synthetic sender", Role.PUBLISHER)
    other = await create_token(api.store, "Synthetic other", Role.PUBLISHER)
    await remote("import", file := samples.write(tmp_path, {"data.csv": samples.LIGER}) / "data.csv", token=sender)
    query = "{ snapshots { nodes { digest downloadUrl sender { name } } } }"
    [snapshot] = served.data(query)["snapshots"]["nodes"]
    assert (snapshot["sender"], snapshot["downloadUrl"]) == ({"name": "Synthetic sender"}, None)
    download = "download", snapshot["digest"], "-o", "-"
    assert (await remote(*download, token=sender)).stdout_bytes == file.read_bytes()
    assert "[FORBIDDEN]" in (await remote(*download, token=other, status=1)).stderr
    assert "[UNAUTHENTICATED]" in (await remote(*download, token=None, status=1)).stderr
    await remote("import", file, "--public", token=sender)
    assert (await remote(*download, token=None)).stdout_bytes == file.read_bytes()


async def test_an_import_needs_a_publisher_and_stays_within_the_limits(api, remote, served, tmp_path):
    file = samples.write(tmp_path, {"data.csv": samples.LIGER + " " * 2**23}) / "data.csv"
    contributor = await create_token(api.store, "Synthetic reader", Role.CONTRIBUTOR)
    size = (await api.store.view()).size
    for token, code in ((None, "UNAUTHENTICATED"), (contributor, "FORBIDDEN"), (remote.token, "BODY_TOO_LARGE")):
        assert f"[{code}]" in (await remote("import", file, token=token, status=1)).stderr

    def post(content, token=remote.token, path="/import", **more):
        response = served.http.post(path, content=content, headers=headers(token) | more)
        return response.status_code, code_of(response)

    assert post(b"", contributor) == (403, "FORBIDDEN")
    assert post(upload_of(file)) == post(iter([upload_of(file)])) == (413, "BODY_TOO_LARGE")
    assert post(b"", **{"content-type": "text/plain"}) == (415, "UNSUPPORTED_MEDIA_TYPE")
    assert post(b"", path="/import?dryrun=1") == (400, "BAD_REQUEST")
    assert post(b"N,Triton\n") == (200, "BAD_REQUEST")
    assert (await api.store.view()).size == size


@pytest.mark.long
async def test_a_cut_connection_loses_nothing_and_sending_again_finishes(remote, served, catalogue):
    body, address, server = upload_of(catalogue), httpx.URL(served.url), psutil.Process(served.process.pid)
    with socket.create_connection((address.host, address.port)) as half:
        lines = "".join(f"{name}: {value}\r\n" for name, value in headers(remote.token).items())
        half.sendall(f"POST /import HTTP/1.1\r\n{lines}content-length: {len(body)}\r\n\r\n".encode() + body[:9999])
    with served.http.stream("POST", "/import", content=body, headers=headers(remote.token)) as response:
        assert "progress" in json.loads(next(filter(None, response.iter_lines())))
        assert served.data(RUNS)["runs"]["totalCount"] < 3000
    eventually(lambda: not server.children(recursive=True))
    runs = json.loads((await remote("import", catalogue, "--json")).stdout)["byKind"]["Run"]
    assert runs["new"] > 0 and runs["new"] + runs["known"] == served.data(RUNS)["runs"]["totalCount"] == 3000
    assert "Traceback" not in served.log()


@pytest.mark.long
async def test_an_import_ends_at_its_time_limit(api, cli, catalogue):
    token = await create_token(api.store, "Synthetic maintainer", Role.MAINTAINER)
    with serving(api.store.settings, max_import_seconds=0.5) as server:
        assert "[DEADLINE_EXCEEDED]" in (await cli("import", catalogue, url=server.url, token=token, status=1)).stderr
