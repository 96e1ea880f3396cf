import hashlib
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from graph_api.errors import ExpectedError
from graph_api.local_neo4j import download, jars
from graph_api.local_neo4j.installing import ensure_jars
from graph_api.settings import Settings

CONTENTS = {f"group{number}/same-1.0.jar": f"synthetic jar {number}".encode() for number in range(12)}


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """The folder that a Maven mirror on loopback serves, with a jar list that pins its files."""
    folder = tmp_path / "mirror"
    for path, content in CONTENTS.items():
        (folder / path).parent.mkdir(parents=True)
        (folder / path).write_bytes(content)
    pins = [f"{hashlib.sha256(content).hexdigest()} {len(content)} {path}\n" for path, content in CONTENTS.items()]
    (tmp_path / "jars.txt").write_text("".join(pins))
    monkeypatch.setattr(jars, "JAR_LIST", tmp_path / "jars.txt")
    monkeypatch.setattr(download, "RETRY_PAUSES", (0,))
    return folder


@pytest.fixture
def settings(tmp_path, mirror):
    class Server(ThreadingHTTPServer):
        request_queue_size = 2 * download.CONNECTIONS

    with Server(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=mirror)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield Settings(
            download_dir=tmp_path / "downloads", maven_url=f"http://me:secret@127.0.0.1:{server.server_port}/"
        )
        server.shutdown()


def contents_of(folder):
    return {file.read_bytes() for file in folder.rglob("*.jar*")}


def test_the_first_start_shows_progress_and_later_ones_need_no_network(settings, capsys):
    folder = ensure_jars(settings)
    first = capsys.readouterr()
    assert contents_of(folder) == set(CONTENTS.values())
    assert "Downloading Neo4j" in first.err
    assert first.out == ""
    assert ensure_jars(settings) == folder
    assert capsys.readouterr().err == ""  # the mirror logs every request there


def test_a_jar_damaged_on_disk_is_fetched_again(settings, capsys):
    folder = ensure_jars(settings)
    capsys.readouterr()
    damaged = next(folder.glob("*.jar"))
    damaged.write_bytes(damaged.read_bytes().upper())
    ensure_jars(settings)
    assert contents_of(folder) == set(CONTENTS.values())
    assert capsys.readouterr().err.count("GET") == 1


def test_a_jar_with_the_wrong_hash_is_refused_and_not_kept(settings, mirror):
    (mirror / "group3/same-1.0.jar").write_bytes(b"something else")
    with pytest.raises(ExpectedError, match="group3/same") as raised:
        ensure_jars(settings)
    assert raised.value.code == "DOWNLOAD_CORRUPT"
    assert contents_of(settings.download_dir) < set(CONTENTS.values())


def test_a_failed_download_names_the_jar_but_not_the_mirrors_password(settings, mirror):
    (mirror / "group3/same-1.0.jar").unlink()
    with pytest.raises(ExpectedError, match=r"group3/same-1\.0\.jar: HTTP 404") as raised:
        ensure_jars(settings)
    assert "secret" not in raised.value.message


def test_the_pinned_jars_are_those_of_the_stated_version():
    version = jars.NEO4J_VERSION
    assert f"org/neo4j/neo4j/{version}/neo4j-{version}.jar" in {jar.maven_path for jar in jars.pinned_jars()}
