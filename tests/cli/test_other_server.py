import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from click.testing import CliRunner

from graph_api.cli.main import main


@pytest.mark.parametrize(
    "reply", [b"<html>", b'{"errors": ["no"]}', b'{"errors": [{"title": "no"}]}', b'{"data": [1]}']
)
def test_a_url_that_is_some_other_service_is_named_as_the_cause(reply, monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["content-length"]))
            self.wfile.write(b"HTTP/1.0 404 Not Found\r\n\r\n" + reply)

    monkeypatch.setenv("no_proxy", "*")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        arguments = ["key", "list", "--token", "synthetic", "--url", f"http://127.0.0.1:{server.server_port}"]
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == 1 and "found HTTP 404 without one. [SERVER_UNREACHABLE]" in result.stderr
