"""Every answer of release 0.1 on the export, with corrections and attestations, is ours too.

GRAPH_API_TEST_PERCENT takes a sample of the export, GRAPH_API_TEST_KEEP names a folder that keeps the release's side
between runs, and `-k` picks a kind of question.
"""

import pytest

from tests.released.questions import QUERIES, answer
from tests.support.api import wipe
from tests.support.commands import graph_api
from tests.support.serving import serving

pytestmark = pytest.mark.long


def went_by_arrival(answer, path):
    """The fields in which the release showed whichever origin came first."""
    if answer.get("kind") == "SHARED_SOURCE_CODE":
        return {"message", "subject"}
    return {"title"} if path.endswith(".protocol") else set()


def differences(theirs, ours, path=""):
    if isinstance(theirs, dict) and isinstance(ours, dict) and theirs.keys() == ours.keys():
        for key in theirs.keys() - went_by_arrival(theirs, path):
            yield from differences(theirs[key], ours[key], f"{path}.{key}")
    elif isinstance(theirs, list) and isinstance(ours, list) and len(theirs) == len(ours):
        for index, pair in enumerate(zip(theirs, ours, strict=True)):
            yield from differences(*pair, f"{path}[{index}]")
    elif theirs != ours:
        yield f"{path}: was {theirs!s:.300}, is {ours!s:.300}"


def search_differences(theirs, ours):
    """The release also found a run by name for ever if it had come before its parents, which shifts the pages."""
    was, now = (
        [node for page in pages for node in page["data"]["search"]["nodes"] if not node["id"].startswith("Run:")]
        for pages in (theirs, ours)
    )
    return differences(was, now[: len(was)])


@pytest.fixture(scope="module")
async def server(written, scratch_server):
    await wipe(*scratch_server)
    restored = graph_api(scratch_server[1], "restore", written.backup)
    assert restored.returncode == 0, restored.stderr
    with serving(scratch_server[1], max_cost=10**7) as server:
        yield server


@pytest.mark.parametrize("name", QUERIES)
def test_the_answers_are_the_same(written, server, name):
    asked = [(question, theirs) for question, theirs in written.answers if question[0] == name]
    pages = [page for _, theirs in asked for page in theirs]
    assert sum(bool(page["data"] and not page["errors"]) for page in pages) > len(pages) * 0.9
    assert sum(any((page["data"] or {}).values()) for page in pages) > len(pages) / 2, "the questions find nothing"
    compare = search_differences if name == "search" else differences
    wrong = [
        f"{question[1]} at {question[2]}{difference}"
        for question, theirs in asked
        if (difference := next(compare(theirs, answer(server, written.token, *question)), None))
    ]
    assert not wrong, "\n".join([f"{len(wrong)} of {len(asked)} differ:", *wrong[:10]])


def test_the_restored_store_is_intact(server, scratch_server):
    audited = graph_api(scratch_server[1], "audit")
    assert audited.returncode == 0, audited.stdout
