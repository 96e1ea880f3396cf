import socket
from pathlib import Path

import pytest
from click.testing import CliRunner

from graph_api.cli.main import main
from tests.support.http_server import http_server
from tests.support.records import run

ANSWER = b'{"data": {"run": {"digest": "sha256:ffffffffffff", "text": "{}"}}, "extensions": {"logSize": 1}}'


def complaint(*arguments, **env):
    result = CliRunner().invoke(main, arguments, env=env, catch_exceptions=False)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (1, "", 1), result.output
    return result.stderr


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ((404, b"<html>"), "found HTTP 404 without one. [SERVER_UNREACHABLE]"),
        ((200, b"<html>"), "found HTTP 200 without one. [SERVER_UNREACHABLE]"),
        ((404, b'{"errors": ["no"]}'), "found HTTP 404 without one."),
        ((404, b'{"errors": [{"title": "no"}]}'), "found HTTP 404 without one."),
        ((200, b'{"data": [1]}'), "found HTTP 200 without one."),
        ((429, b"<html>", {"retry-after": 7}), "Try again in 7 s. [RATE_LIMITED]"),
        (
            (503, b'{"errors": [{"message": "a\\u001b[2J\\nb", "extensions": {"code": "\\u001b"}}]}'),
            "a\\u001b[2J\\nb [\\u001b]",
        ),
        ((200, ANSWER[:20], {"content-length": 99}), "Lost the server"),
    ],
)
def test_whatever_else_answers_gets_one_line(reply, expected):
    with http_server(lambda request, body: reply) as url:
        assert expected in complaint("query", "{ __typename }", "--url", url)


def test_a_server_that_is_down_or_no_server_gets_one_line():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unheard.getsockname()[1]}"
        assert f"Cannot reach the server at {url}" in complaint("query", "{ __typename }", "--url", url)
        for wrong in (
            url[7:],
            url.replace("//", "//me:secret@"),
            f"{url}/?key=secret",
            "http://",
            "http://[",
            url + "9999",
        ):
            line = complaint("query", "{ __typename }", "--url", wrong)
            assert "[URL_INVALID]" in line and "secret" not in line


def test_a_token_follows_no_redirect_and_crosses_no_network_in_clear():
    seen = []

    def listen(request, body):
        seen.append((request.path, request.headers["authorization"]))
        return 200, ANSWER

    ask = ["query", "{ __typename }", "--token", "synthetic", "--url"]
    with http_server(listen) as other, http_server(lambda *_: (307, b"", {"location": other})) as url:
        # As a proxy, `other` gets whatever is meant for another machine.
        proxied = {"http_proxy": other, "no_proxy": "", "NO_PROXY": None}
        assert f"redirects to {other}" in complaint(*ask, url, **proxied)
        assert "[URL_INSECURE]" in complaint(*ask, "http://graph.invalid", **proxied)
        assert seen == []
        assert CliRunner().invoke(main, [*ask, "http://graph.invalid", "--allow-http"], env=proxied).exit_code == 0
    assert seen == [("http://graph.invalid/graphql", "Bearer synthetic")]


def test_a_server_cannot_answer_a_digest_with_another_run():
    with http_server(lambda request, body: (200, ANSWER)) as url:
        assert "[DIGEST_MISMATCH]" in complaint("bundle", "3a3d8e7f", "--url", url)
        assert "does not have the shape" in complaint("trace", "3a3d8e7f", "--url", url)


@pytest.mark.parametrize(
    "words",
    [
        "serve --port 0",
        "token list",
        "rebuild",
        "mirror https://graph.invalid --log-key unread",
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
