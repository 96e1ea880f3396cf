from pathlib import Path

from graph_api.cli.demo import demo_settings
from graph_api.local_neo4j.home import Home
from graph_api.services.log_key import KeyFolder
from graph_api.settings import Settings


def test_a_tilde_that_no_shell_expanded_puts_everything_in_one_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    settings = Settings(data_dir="~/store")
    Home.of(settings.data_dir).create()
    KeyFolder(settings.data_dir, "synthetic").held_or_new()
    demo_settings(settings).data_dir.mkdir()
    assert sorted(map(str, Path().glob("*/*"))) == ["store/demo", "store/log", "store/neo4j"]
