"""The package as users get it: installed elsewhere, with nothing of the checkout at hand."""

import re
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from graph_api.cli.demo import DEMO_QUERY
from tests.support.serving import serving

CHECKOUT = Path(__file__).parents[1]

pytestmark = pytest.mark.skipif(not shutil.which("uv"), reason="uv is not on the path")


def uv(*arguments, cwd):
    result = subprocess.run(["uv", *map(str, arguments)], cwd=cwd, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def wheel(folder):
    uv("build", "--wheel", "--out-dir", folder, CHECKOUT, cwd=folder)
    return next(folder.glob("*.whl"))


def git_url(_):
    if not (CHECKOUT / ".git").exists():
        pytest.skip("this is not a git checkout")
    return f"git+{CHECKOUT.as_uri()}"


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """One data folder, and servers that stay up, so that the second install joins the first one's Neo4j."""
    with ExitStack() as servers:
        yield tmp_path_factory.mktemp("data"), servers


@pytest.mark.parametrize("source", [wheel, git_url])
@pytest.mark.long
def test_an_install_serves_the_demo_and_the_explorer(source, demo, tmp_path, monkeypatch):
    data_dir, servers = demo
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    uv("venv", "--python", sys.executable, "installed", cwd=tmp_path)
    uv("pip", "install", "--python", "installed", source(tmp_path), cwd=tmp_path)
    monkeypatch.setattr("tests.support.serving.GRAPH_API", str(tmp_path / "installed" / "bin" / "graph-api"))
    server = servers.enter_context(serving(None, "--demo", data_dir=data_dir, neo4j_heap_mb=1024))
    assert "FrobeniusNorm" in server.data(DEMO_QUERY)["run"]["title"]
    assets = re.findall(r'"(/static/[^"]+)"', server.http.get("/").raise_for_status().text)
    assert {server.http.get(path).status_code for path in assets} == {200}
