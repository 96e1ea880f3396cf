import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from click.testing import CliRunner

from graph_api.cli.main import main
from tests.support.records import run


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


@pytest.mark.parametrize(
    "words",
    [
        "serve --port 0",
        "import {file}",
        "query {{__typename}}",
        "trace 3a3d8e7f",
        "token list",
        "audit",
        "bundle 3a3d8e7f",
        "backup {folder}/copy",
        "restore {backup}",
        "restore --new-log-key",
    ],
)
def test_a_command_that_needs_the_store_refuses_while_a_server_is_named(words, tmp_path):
    (file := tmp_path / "run.json").write_text(run(1).text)
    backup = Path(__file__).parents[1] / "auditing" / "kept" / "backup-1.tar.zst"
    arguments = [word.format(file=file, folder=tmp_path, backup=backup) for word in words.split()]
    env = {"GRAPH_API_URL": "https://graph.invalid", "GRAPH_API_DATA_DIR": str(tmp_path / "data")}
    result = CliRunner().invoke(main, arguments, env=env, catch_exceptions=False)
    assert result.exit_code == 1 and "GRAPH_API_URL names a server" in result.stderr
    assert list(tmp_path.iterdir()) == [file]
