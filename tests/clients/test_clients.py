"""Runs the Node tests in this folder against a real server."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.records import PARENTS, facts, run
from tests.support.serving import serving

pytestmark = pytest.mark.skipif(not shutil.which("npm"), reason="npm is not installed")


def succeed(*command, **variables):
    folder, env = Path(__file__).parent, os.environ | variables
    result = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, timeout=600, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


async def test_the_clients_that_people_use_work(api):
    succeed("npm", "install", "--no-package-lock", "--no-audit", "--no-fund", "--ignore-scripts", "--prefer-offline")
    await api.write(*facts(*PARENTS, *(run(1000 + number) for number in range(30))))
    with serving(api.store.settings) as server:
        files = "transport.test.js", "compilers.test.js"
        report = succeed("node", "--test", "--test-reporter=tap", *files, GRAPHQL_URL=f"{server.url}/graphql")
    assert "# pass 6\n" in report
