import pytest

from graph_api.local_neo4j.memory import Memory, memory_for
from graph_api.settings import Settings

UNSET = Settings(neo4j_heap_mb=None, neo4j_page_cache_mb=None)
LIMIT = 1600 * 2**20


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        ("0::/", {"memory.max": LIMIT}),
        ("0::/slice/unit", {"slice/memory.max": LIMIT, "slice/unit/memory.max": "max"}),
        ("5:cpu:/\n4:memory:/docker/unmounted", {"memory/memory.limit_in_bytes": LIMIT}),
    ],
)
def test_a_container_limit_bounds_heap_and_page_cache(tmp_path, membership, files):
    limits = {f"sys/fs/cgroup/{name}": limit for name, limit in files.items()}
    for name, content in {"proc/self/cgroup": membership, **limits}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{content}\n")
    assert memory_for(UNSET, tmp_path) == Memory(heap_mb=400, page_cache_mb=400)


def test_sizes_that_are_set_are_used(tmp_path):
    assert memory_for(Settings(neo4j_heap_mb=300, neo4j_page_cache_mb=20), tmp_path) == Memory(300, 20)
