"""Runs Node with the packages of tests/clients."""

import os
import shutil
import subprocess
from functools import cache
from pathlib import Path

import pytest

CLIENTS = Path(__file__).parents[1] / "clients"

needs_npm = pytest.mark.skipif(not shutil.which("npm"), reason="npm is not installed")


def succeed(*command, **variables):
    env = os.environ | variables
    result = subprocess.run(command, cwd=CLIENTS, env=env, capture_output=True, text=True, timeout=600, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@cache
def install_packages():
    succeed("npm", "install", "--no-package-lock", "--no-audit", "--no-fund", "--ignore-scripts", "--prefer-offline")
