"""Runs `graph-api` as a user would."""

import os
import re
import subprocess
import sys
from pathlib import Path

GRAPH_API = str(Path(sys.executable).with_name("graph-api"))


def environment(settings=None, **variables):
    """With the `settings` of a server fixture, commands join its Neo4j. `variables` lose their GRAPH_API_ prefix."""
    inherited = {name: value for name, value in os.environ.items() if not re.match("GRAPH_API_NEO4J_(?!JAVA)", name)}
    given = ({"data_dir": settings.data_dir} if settings else {}) | variables
    return inherited | {f"GRAPH_API_{name.upper()}": str(value) for name, value in given.items()}


def graph_api(settings, *arguments, stdin=None, **variables):
    command = [GRAPH_API, *map(str, arguments)]
    env = environment(settings, **variables)
    return subprocess.run(command, input=stdin, env=env, capture_output=True, text=True, timeout=180, check=False)
