import json
import os
import shutil
from compression import zstd
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.released.running import Release


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    return Release(tmp_path_factory.mktemp("release"))


@pytest.fixture(scope="session")
def written(release, export_file, tmp_path_factory):
    """The data folder, backup and answers that release 0.1 makes of the export. Copy the folder before opening it."""
    percent = os.environ.get("GRAPH_API_TEST_PERCENT", "100")
    folder = Path(os.environ.get("GRAPH_API_TEST_KEEP") or tmp_path_factory.mktemp("written")).resolve() / percent
    if not (answers := folder / "answers.json.zst").exists():
        shutil.rmtree(folder / "data", ignore_errors=True)
        folder.mkdir(parents=True, exist_ok=True)
        release.script("write_export.py", folder / "data", export_file, percent, folder)
    kept = json.loads(zstd.decompress(answers.read_bytes()))
    return SimpleNamespace(data=folder / "data", backup=folder / "backup.tar.zst", **kept)
