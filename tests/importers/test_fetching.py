import json
import threading
import time
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from graph_api.errors import ExpectedError
from graph_api.importers import fetching
from graph_api.importers.options import ImportOptions
from tests.importers.reading_support import read
from tests.importers.samples import KERNEL, LIGER, submission

QUICK = fetching.Limits(first_retry_seconds=0, pause_seconds=0, attempts=3)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append((self.path, self.headers.get("Authorization")))
        replies = self.server.replies.get(self.path, [(404, {}, b"")])
        status, headers, body = replies.pop(0) if len(replies) > 1 else replies[0]
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        try:
            for chunk in [body] if isinstance(body, bytes) else body:
                self.wfile.write(chunk)
        except ConnectionError:
            pass  # the client has had enough

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.replies, server.asked, server.host = {}, [], f"127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def fetch(server, path, user="", **limits):
    return fetching.fetch(f"http://{user}{server.host}{path}", ImportOptions(), replace(QUICK, **limits))


def reply(data):
    return [(200, {}, json.dumps({"data": data}).encode())]


def endless(pause):
    while True:
        time.sleep(pause)
        yield b"x" * 1000


def test_credentials_reach_the_server_and_no_fact_or_error(server):
    server.replies = {"/a.csv?key=secret": [(302, {"Location": "/b"}, b"")], "/b": [(200, {}, LIGER.encode())]}
    outcomes = read(*fetch(server, "/a.csv?key=secret", "someone:secret@"))
    assert outcomes.runs[0].origin.url == f"http://{server.host}/a.csv"
    assert server.asked[0][1].startswith("Basic ")
    with pytest.raises(ExpectedError, match="404") as caught:
        fetch(server, "/absent?key=secret", "someone:secret@")
    assert "secret" not in outcomes.logged + caught.value.message


def test_credentials_do_not_follow_a_redirect_to_another_host(server):
    elsewhere = f"http://localhost:{server.server_port}/b"
    server.replies = {"/a": [(302, {"Location": elsewhere}, b"")], "/b": [(200, {}, b"")]}
    fetch(server, "/a", "someone:secret@")
    assert server.asked[1] == ("/b", None)


def test_retries_wait_as_long_as_the_server_asks(server, monkeypatch):
    waits = []
    monkeypatch.setattr(fetching, "time", SimpleNamespace(monotonic=time.monotonic, sleep=waits.append))
    server.replies = {"/a": [(429, {"Retry-After": "7"}, b""), (503, {}, b""), (200, {}, b"here")]}
    [file] = fetch(server, "/a", first_retry_seconds=1)
    assert (file.head(), waits) == (b"here", [7, 2])


@pytest.mark.parametrize(
    ("answer", "limits", "said"),
    [
        ((503, {}, b""), {}, "3 times in a row"),
        ((429, {"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"}, b""), {}, "Try again later"),
        ((302, {"Location": "/a"}, b""), {}, "more than 5 times"),
        ((200, {"Content-Length": str(2**40)}, b""), {}, "larger than"),
        ((200, {"Content-Length": "100"}, b"cut short"), {}, "connection failed"),
        ((200, {}, endless(0)), {"total_bytes": 50_000}, "larger than"),
        ((200, {}, endless(0.01)), {"total_seconds": 0.2}, "longer than"),
    ],
)
def test_a_download_ends_at_its_limits(server, answer, limits, said):
    server.replies = {"/a": [answer]}
    with pytest.raises(ExpectedError, match=said):
        fetch(server, "/a", **limits)


@pytest.mark.parametrize("url", ["data.csv", "https://", "http://["])
def test_only_web_addresses_are_fetched(url):
    with pytest.raises(ExpectedError, match="https://"):
        fetching.fetch(url, ImportOptions())


@pytest.mark.parametrize("path", ["/api/kernels", "/api/kernels/4", "/api/submissions?kernel_id=4"])
def test_the_leaderboard_is_fetched_whole_from_any_of_its_addresses(server, path):
    server.replies = {
        "/api/kernels": reply({"kernels": [{"id": 4, "tags": ["L1", "gemm"]}]}),
        "/api/kernels/4": reply(KERNEL | {"op_type": None}),
        "/api/submissions?kernel_id=4": reply({"submissions": [submission(1), submission(2)], "total": 3, "offset": 0}),
        "/api/submissions?kernel_id=4&offset=2": reply({"submissions": [submission(3)], "total": 3, "offset": 2}),
    }
    outcomes = read(*fetch(server, path))
    assert [run.origin.external_id for run in outcomes.runs] == ["1", "2", "3"]
    assert (outcomes.specs("OperationSpec")[0]["family"], len(server.asked)) == ("gemm", 4)
    assert outcomes.again(outcomes.runs[2]) == outcomes.digests()[2:]


def test_a_server_that_ignores_paging_is_not_asked_for_ever(server):
    page = reply({"submissions": [submission(1)], "total": 50})
    server.replies = {"/api/submissions?kernel_id=4": page, "/api/submissions?kernel_id=4&offset=1": page}
    with pytest.raises(ExpectedError, match="repeats a page"):
        fetch(server, "/api/submissions?kernel_id=4")
