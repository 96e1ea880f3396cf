"""How much memory the built-in server may use."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from graph_api.settings import Settings


@dataclass(frozen=True)
class Memory:
    heap_mb: int
    page_cache_mb: int


def memory_for(settings: Settings, root: Path = Path("/")) -> Memory:
    """A quarter each for heap and page cache, which leaves half for Java itself, the API and the system."""
    physical = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    quarter_mb = min([physical, *_cgroup_limits(root)]) // 2**20 // 4
    return Memory(
        heap_mb=settings.neo4j_heap_mb or min(max(quarter_mb, 256), 8 * 1024),
        page_cache_mb=settings.neo4j_page_cache_mb or min(max(quarter_mb, 16), 32 * 1024),
    )


def _cgroup_limits(root: Path) -> Iterator[int]:
    """The limits, in bytes, of this process's control group and of those above it."""
    membership = root / "proc/self/cgroup"
    if not membership.exists():
        return
    for line in membership.read_text().splitlines():
        _, controllers, path = line.split(":", 2)
        if not controllers:
            mount, name = "sys/fs/cgroup", "memory.max"
        elif "memory" in controllers.split(","):
            mount, name = "sys/fs/cgroup/memory", "memory.limit_in_bytes"
        else:
            continue
        group = PurePosixPath(path.lstrip("/"))
        for folder in (group, *group.parents):
            file = root / mount / folder / name
            if file.exists() and (limit := file.read_text().strip()) != "max":
                yield int(limit)
