"""Says what the figures were taken on."""

import os
import platform
import re
from pathlib import Path

import psutil

from graph_api.local_neo4j.jars import NEO4J_VERSION
from graph_api.local_neo4j.memory import memory_for
from graph_api.settings import Settings


def describe_machine() -> str:
    memory = memory_for(Settings())
    return (
        f"{os.cpu_count()} cores ({_processor()}) and {psutil.virtual_memory().total / 2**30:.0f} GB, shared by "
        f"Neo4j, the server and the load; {platform.system()}, Python {platform.python_version()}, Neo4j "
        f"{NEO4J_VERSION} with up to {memory.heap_mb:,} MB of heap and {memory.page_cache_mb:,} MB of page cache"
    )


def _processor() -> str:
    details = Path("/proc/cpuinfo")
    named = details.exists() and re.search(r"model name\s*: (.+)", details.read_text())
    return named[1] if named else platform.machine()
